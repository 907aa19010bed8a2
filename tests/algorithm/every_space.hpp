// Running one test body over each kind of memory.
#pragma once

#include "support/test.hpp"

namespace test {

/// Calls `body` with a vector of each kind that holds `initial`.
template <class Body>
void for_each_space(const ints& initial, const Body& body) {
  const gc::stream stream(gc::non_blocking);
  const auto run = [&](auto vector) { body(vector); };
  run(gc::device_vector<int>(stream, initial));
  run(gc::pinned_vector<int>(initial));
  run(gc::universal_vector<int>(stream, initial));
  run(initial);
}

template <class Vector>
auto part(Vector& vector, std::size_t offset, std::size_t count) {
  if constexpr (gc::detail::is_own_vector<std::remove_const_t<Vector>>) {
    return vector.view().subspan(offset, count);
  } else {
    return gc::host_span<std::remove_pointer_t<decltype(vector.data())>>(vector.data() + offset,
                                                                         count);
  }
}

}  // namespace test
