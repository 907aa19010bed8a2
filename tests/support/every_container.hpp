// One interface over all the containers that queue work, for promises that each of them makes.
#pragma once

#include "support/test.hpp"

namespace test {

using matrix = gc::pitched_matrix<int>;
using volume = gc::pitched_volume<int>;
using mirror = gc::mirrored_vector<int>;
using columns = gc::soa_vector<char, int>;
using ragged = gc::ragged_vector<int>;
using column_major = gc::column_major_matrix<int>;
using virtual_vector = gc::device_vector<int, gc::virtual_allocator<int>>;
using unpooled_vector = gc::device_vector<int, gc::device_malloc_allocator<int>>;

struct short_range_allocator : gc::virtual_allocator<int> {
  short_range_allocator() : virtual_allocator(std::size_t{1} << 20U) {}
};
using short_range_vector = gc::device_vector<int, short_range_allocator>;

// qemu keeps a record of every page that was ever reserved, so thousands of whole ranges use up the
// host's memory.
#ifdef ON_EMULATOR
using often_made_virtual_vector = short_range_vector;
#else
using often_made_virtual_vector = virtual_vector;
#endif

/// How many elements `filled` gives. A grid has them side by side, and bits as their words.
inline constexpr std::size_t width = 50;

template <class Container, class... Stream>
Container filled(int value, const Stream&... stream) {
  if constexpr (std::is_same_v<Container, matrix>) {
    return {stream..., 1, width, value};
  } else if constexpr (std::is_same_v<Container, volume>) {
    return {stream..., 1, 1, width, value};
  } else if constexpr (std::is_same_v<Container, column_major>) {
    return {stream..., width, 1, value};
  } else if constexpr (std::is_same_v<Container, columns>) {
    columns result(stream...);
    result.resize(width, 'a', value);
    return result;
  } else if constexpr (std::is_same_v<Container, ragged>) {
    return ragged(stream..., std::vector<ints>{ints(width, value)});
  } else if constexpr (std::is_same_v<Container, gc::bit_vector>) {
    gc::bit_vector result(stream...);
    result.assign_words(ints(width, value), 32 * width);
    return result;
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
  } else if constexpr (std::is_same_v<Container, column_major>) {
    container.resize(3 * width, 1);
  } else if constexpr (std::is_same_v<Container, ragged>) {
    container.push_back(ints(2 * width));
  } else if constexpr (std::is_same_v<Container, gc::bit_vector>) {
    container.resize(3 * width * 32);
  } else {
    container.resize(3 * width);
    if constexpr (std::is_same_v<Container, mirror>) container.upload();
  }
}

/// The range that has the ints.
template <class Container>
decltype(auto) ints_in(const Container& container) {
  if constexpr (std::is_same_v<Container, mirror>) {
    return container.host_read();
  } else if constexpr (std::is_same_v<Container, columns>) {
    return container.template column<1>();
  } else if constexpr (std::is_same_v<Container, ragged>) {
    return container.values();
  } else if constexpr (std::is_same_v<Container, gc::bit_vector>) {
    return container.words();
  } else {
    return container;
  }
}

/// Where a kernel would write.
template <class Container>
int* address_of(Container& container) {
  if constexpr (std::is_same_v<Container, mirror>) {
    return container.device_write().data().get();
  } else {
    const void* const first = gc::detail::raw_address(ints_in(container).data());
    return static_cast<int*>(const_cast<void*>(first));
  }
}

/// Read as a user would, with whatever waits the library makes.
template <class Container>
ints contents(const Container& container) {
  const auto all = gc::to_host(ints_in(container));
  return {all.begin(), all.end()};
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
      test::mirror, test::columns, test::ragged, test::column_major, gc::bit_vector
#define EVERY_CONTAINER DEVICE_CONTAINERS, gc::pinned_vector<int>, gc::universal_vector<int>
