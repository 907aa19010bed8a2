// An iterator that reads packed bits as `bool`s, and what Thrust is told of it.
#pragma once

#include <gpucontainers/iterator/detail/indexed_iterator.hpp>
#include <gpucontainers/iterator/detail/vector_iterator.hpp>

namespace gpucontainers::detail {

inline constexpr std::size_t bits_per_word = 32;

using word_iterator = vector_iterator<const std::uint32_t, memory_space::device>;

struct packed_bits {
  /// Only its traits are used.
  struct base_iterator : word_iterator {
    using value_type = bool;
    using reference = bool;
  };

  GPUCONTAINERS_HOST_DEVICE bool operator()(std::ptrdiff_t index) const {
    const auto bit = static_cast<std::size_t>(index);
    const std::uint32_t word = first[static_cast<std::ptrdiff_t>(bit / bits_per_word)];
    return (word >> (bit % bits_per_word) & 1U) != 0;
  }

  word_iterator first;
};

using bit_iterator = indexed_iterator<packed_bits>;

}  // namespace gpucontainers::detail

THRUST_NAMESPACE_BEGIN
template <>
struct iterator_system<gpucontainers::detail::packed_bits::base_iterator>
    : iterator_system<gpucontainers::detail::word_iterator> {};
THRUST_NAMESPACE_END
