// Writing and reading the words of a `bit_vector`, from either compiler.
#pragma once

#include <gpucontainers/detail/core/copies/fill_bytes.hpp>
#include <gpucontainers/detail/core/copies/read_on_host.hpp>
#include <gpucontainers/detail/structures/bits/bit_view.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

GPUCONTAINERS_DETAIL_BEGIN
inline namespace GPUCONTAINERS_DETAIL_BUILD {

struct change_word {
  std::uint32_t* word;
  bit_change change;
  std::uint32_t mask;

  GPUCONTAINERS_DETAIL_KERNEL_CODE void operator()(std::size_t /*index*/) const {
    change_bits(word, change, mask);
  }
};

/// Queues the change. Without kernels the word goes by way of the host, which waits.
template <class Change = change_word>
void change_on_device(const bound_stream& on, const Change& body) {
  if constexpr (has_kernels) {
    detail::for_each_index(on, 1, body);
  } else {
    std::uint32_t word = 0;
    detail::download_value(on, &word, body.word, sizeof word);
    detail::change_bits(&word, body.change, body.mask);
    detail::upload_value(on, body.word, &word, sizeof word);
  }
}

/// Queues the zeroing of what follows `count` bits in their last word.
template <class Word>
void clear_past_end(const bound_stream& on, Word* words, std::size_t count) {
  if (count % bits_per_word == 0) return;
  detail::change_on_device(
      on, {words + count / bits_per_word, bit_change::reset, ~last_word_mask(count)});
}

/// Queues the writing of the bits from `old_count` up to `count`. The word that holds old bits is
/// written last, so that a failure leaves it alone.
template <class Word>
void append_bits(const bound_stream& on, Word* words, std::size_t old_count, std::size_t count,
                 bool value) {
  const std::size_t old_words = words_for_bits(old_count);
  const std::size_t all_words = words_for_bits(count);
  const std::uint32_t pattern = value ? ~std::uint32_t{0} : 0;
  const std::uint32_t last = pattern & last_word_mask(count);
  const std::size_t whole_words = last == pattern ? all_words : all_words - 1;
  if (whole_words > old_words) {
    detail::fill_values(on, words + old_words, pattern, whole_words - old_words);
  }
  if (all_words > old_words && last != pattern) {
    detail::upload_value(on, words + whole_words, &last, sizeof last);
  }
  if (!value || old_count % bits_per_word == 0) return;
  const std::uint32_t added = ~last_word_mask(old_count) & (all_words > old_words ? pattern : last);
  detail::change_on_device(on, {words + old_words - 1, bit_change::set, added});
}

/// Waits for the range's streams.
template <class It>
std::vector<std::uint32_t> pack_on_host(const It& first, std::size_t count) {
  std::vector<std::uint32_t> words(words_for_bits(count));
  detail::for_each_on_host(first, count, [&](std::size_t i, const auto& value) {
    words[i / bits_per_word] |= std::uint32_t{static_cast<bool>(value)} << (i % bits_per_word);
  });
  return words;
}

}  // namespace GPUCONTAINERS_DETAIL_BUILD
GPUCONTAINERS_DETAIL_END
