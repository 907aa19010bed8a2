// Built once for each function of the header.
#include "linking/settings.hpp"

#include <gpucontainers/device_vector.hpp>

#include <typeinfo>

namespace gc = gpucontainers;

#ifdef GPUCONTAINERS_CHECKED
behaviour with_settings() {
#else
behaviour without_settings() {
#endif
  gc::device_vector<int> v(1, 7);
  v.clear();
  v.resize(1, gc::no_init);
  return {v[0] != 7, v.stream().get() == gc::detail::backend::legacy_stream(), typeid(v).name()};
}
