// One interface over all the containers that queue work, for promises that each of them makes.
#pragma once

#include "support/test.hpp"

namespace test {

using matrix = gc::pitched_matrix<int>;
using volume = gc::pitched_volume<int>;
using mirror = gc::mirrored_vector<int>;
using virtual_vector = gc::device_vector<int, gc::virtual_allocator<int>>;
using unpooled_vector = gc::device_vector<int, gc::device_malloc_allocator<int>>;

/// How many elements `filled` gives. A grid has them in one row.
inline constexpr std::size_t width = 50;

template <class Container, class... Stream>
Container filled(int value, const Stream&... stream) {
  if constexpr (std::is_same_v<Container, matrix>) {
    return {stream..., 1, width, value};
  } else if constexpr (std::is_same_v<Container, volume>) {
    return {stream..., 1, 1, width, value};
  } else {
    Container result(stream..., width, value);
    if constexpr (std::is_same_v<Container, mirror>) result.device_write();
    return result;
  }
}

/// Makes room for more behind the first `width` elements.
template <class Container>
void grow(Container& container) {
  if constexpr (std::is_same_v<Container, matrix>) {
    container.resize(3, width);
  } else if constexpr (std::is_same_v<Container, volume>) {
    container.resize(2, 2, width);
  } else {
    container.resize(3 * width);
    if constexpr (std::is_same_v<Container, mirror>) container.upload();
  }
}

/// Where a kernel would write.
template <class Container>
int* address_of(Container& container) {
  if constexpr (std::is_same_v<Container, mirror>) {
    return container.device_write().data().get();
  } else {
    return gc::detail::raw_address(container.view().data());
  }
}

/// Read as a user would, with whatever waits the library makes.
template <class Container>
ints contents(const Container& container) {
  if constexpr (std::is_same_v<Container, mirror>) {
    return gc::to_host(container.host_read());
  } else {
    return gc::to_host(container);
  }
}

template <class Container>
bool starts_with(const Container& container, int value) {
  ints all = contents(container);
  all.resize(width);
  return all == ints(width, value);
}

}  // namespace test

#define DEVICE_CONTAINERS                                                                          \
  gc::device_vector<int>, test::unpooled_vector, test::virtual_vector, test::matrix, test::volume, \
      test::mirror
#define EVERY_CONTAINER DEVICE_CONTAINERS, gc::pinned_vector<int>, gc::universal_vector<int>
