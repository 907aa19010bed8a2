// Built once for each function of the header, which OBJECT names.
#include "linking/shared_object.hpp"

shared_object OBJECT() {
  const auto append = [](parcel& all, std::size_t count, int value) {
    all.pooled.insert(all.pooled.end(), count, value);
    all.mapped.insert(all.mapped.end(), count, value);
    all.pinned.insert(all.pinned.end(), count, value);
  };
  return {append, [](parcel& all) { all = {}; }};
}
