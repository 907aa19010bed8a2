// What a kernel sees of a `bit_vector`.
#pragma once

#include <gpucontainers/detail/core/span.hpp>
#include <gpucontainers/detail/structures/bits/bit_iterator.hpp>
#include <gpucontainers/detail/structures/bits/bit_reference.hpp>

GPUCONTAINERS_NAMESPACE_BEGIN
namespace detail {

GPUCONTAINERS_HOST_DEVICE constexpr std::size_t words_for_bits(std::size_t bits) noexcept {
  return bits / bits_per_word + (bits % bits_per_word != 0 ? 1 : 0);
}

/// The bits in use in the last word of `bits`.
GPUCONTAINERS_HOST_DEVICE constexpr std::uint32_t last_word_mask(std::size_t bits) noexcept {
  return ~std::uint32_t{0} >> ((0 - bits) % bits_per_word);
}

}  // namespace detail

/// A trivially copyable view of bits, over `std::uint32_t` or `const std::uint32_t`. It carries the
/// vector's stream, and stays valid until the vector's size changes. Access to a bit waits and
/// throws as `bit_reference` does, and checked mode checks its index; nothing else does either.
///
///     __global__ void visit(bit_view seen, int node) { if (!seen.set(node)) expand(node); }
template <class Word>
class basic_bit_view : public detail::policy_source<basic_bit_view<Word>> {
  static_assert(std::is_same_v<const Word, const std::uint32_t>);

 public:
  using value_type = bool;
  using size_type = std::size_t;
  /// It only reads.
  using iterator = detail::bit_iterator;
  using reference = std::conditional_t<std::is_const_v<Word>, bool, detail::bit_proxy>;

  /// Empty.
  basic_bit_view() = default;

  /// For `bit_vector`.
  GPUCONTAINERS_HOST_DEVICE basic_bit_view(const typename device_span<Word>::iterator& words,
                                           size_type count) noexcept
      : words_(words), size_(count) {}

  /// Adds const.
  template <class Other, detail::require<detail::adds_qualifiers<Other, Word>> = 0>
  GPUCONTAINERS_HOST_DEVICE basic_bit_view(const basic_bit_view<Other>& other) noexcept
      : words_(other.words_), size_(other.size_) {}

#ifndef __CUDACC_RTC__
  /// A `bit_vector`. A temporary one does not convert, since the view would dangle.
  template <class Vector,
            detail::require<std::is_convertible_v<detail::view_of<Vector>, basic_bit_view>> = 0>
  basic_bit_view(Vector& vector) noexcept : basic_bit_view(vector.view()) {}
  template <class Vector,
            detail::require<std::is_convertible_v<detail::view_of<Vector>, basic_bit_view>> = 0>
  basic_bit_view(const Vector&&) = delete;
#endif

  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE size_type size() const noexcept { return size_; }
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE bool empty() const noexcept { return size_ == 0; }
  /// Read-only, so that the bits past the end stay zero; `set_word` writes one.
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE device_span<const std::uint32_t> words() const noexcept {
    return {words_, detail::words_for_bits(size_)};
  }
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE stream_ref stream() const noexcept {
    return gpucontainers_stream_of(words_).stream();
  }

  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE iterator begin() const noexcept {
    return iterator(detail::packed_bits{words_});
  }
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE iterator end() const noexcept {
    return begin() + static_cast<std::ptrdiff_t>(size_);
  }

  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE bool test(size_type index) const {
    detail::check_access(index, size_);
    return begin()[static_cast<std::ptrdiff_t>(index)];
  }
  GPUCONTAINERS_HOST_DEVICE reference operator[](size_type index) const {
    if constexpr (std::is_const_v<Word>) {
      return test(index);
    } else {
      return bit_at(index);
    }
  }

  // Each is atomic in a kernel, and returns the old bit.
  GPUCONTAINERS_HOST_DEVICE bool set(size_type index) const { return bit_at(index).set(); }
  GPUCONTAINERS_HOST_DEVICE bool reset(size_type index) const { return bit_at(index).reset(); }
  GPUCONTAINERS_HOST_DEVICE bool flip(size_type index) const { return bit_at(index).flip(); }

  /// Writes 32 bits at once, such as a warp's ballot, and drops those past the end. Not atomic.
  GPUCONTAINERS_HOST_DEVICE void set_word(size_type index, std::uint32_t bits) const {
    detail::check_access(index, words().size());
    const bool is_last = index + 1 == words().size();
    words_[static_cast<std::ptrdiff_t>(index)] =
        is_last ? bits & detail::last_word_mask(size_) : bits;
  }

 private:
  template <class>
  friend class basic_bit_view;

  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE bit_reference bit_at(size_type index) const {
    static_assert(!std::is_const_v<Word>, "gpucontainers: a const view cannot change a bit");
    detail::check_access(index, size_);
    return {words_[static_cast<std::ptrdiff_t>(index / detail::bits_per_word)],
            std::uint32_t{1} << (index % detail::bits_per_word)};
  }

  typename device_span<Word>::iterator words_;
  size_type size_ = 0;
  GPUCONTAINERS_DETAIL_MARK(gpucontainers_stream_of(words_).mark(detail::raw_address(words_),
                                                                 detail::words_for_bits(size_)))
};

/// A view that reads and writes bits.
using bit_view = basic_bit_view<std::uint32_t>;

/// A view that reads them.
using const_bit_view = basic_bit_view<const std::uint32_t>;

GPUCONTAINERS_NAMESPACE_END
