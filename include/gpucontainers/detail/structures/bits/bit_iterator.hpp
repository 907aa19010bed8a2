// An iterator that reads packed bits as `bool`s, and what Thrust is told of it.
#pragma once

#include <gpucontainers/detail/core/iterators/indexed_iterator.hpp>
#include <gpucontainers/detail/core/iterators/vector_iterator.hpp>

#ifndef __CUDACC_RTC__
#include <gpucontainers/detail/runtime/streams/run_call.hpp>
#endif

GPUCONTAINERS_DETAIL_BEGIN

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

#ifndef __CUDACC_RTC__
/// For `read_on_host`: fetches the words, and unpacks them on the CPU.
inline void gpucontainers_download_values(const bound_stream& on, const bit_iterator& from,
                                          std::size_t count, bool* to) {
  const auto first = static_cast<std::size_t>(from.index());
  const std::size_t skipped = first % bits_per_word;
  const std::size_t length = divide_up(skipped + count, bits_per_word);
  host_scratch<std::uint32_t> words(length);
  download(on, words.get(), raw_address(from.base()) + first / bits_per_word,
           length * sizeof(std::uint32_t));
  for (std::size_t i = 0, bit = skipped; i < count; ++i, ++bit) {
    to[i] = (words.get()[bit / bits_per_word] >> (bit % bits_per_word) & 1U) != 0;
  }
}
#endif

GPUCONTAINERS_DETAIL_END

THRUST_NAMESPACE_BEGIN
template <>
struct iterator_system<gpucontainers::detail::packed_bits::base_iterator>
    : iterator_system<gpucontainers::detail::word_iterator> {};
THRUST_NAMESPACE_END
