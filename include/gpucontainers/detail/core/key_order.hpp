// The order in which `thrust::sort` puts numbers on the device, as a comparison.
#pragma once

#include <gpucontainers/detail/core/known_operators.hpp>

#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

struct __half;         // NOLINT(bugprone-reserved-identifier)
struct __nv_bfloat16;  // NOLINT(bugprone-reserved-identifier)

GPUCONTAINERS_DETAIL_BEGIN

template <class T>
inline constexpr bool is_float_key = std::is_same_v<T, float> || std::is_same_v<T, double> ||
                                     std::is_same_v<T, __half> || std::is_same_v<T, __nv_bfloat16>;

/// Whether Thrust sorts such keys by their bits on the device.
template <class Key, class Compare>
inline constexpr bool is_radix_sorted = (std::is_arithmetic_v<Key> ||
                                         is_float_key<Key>)&&(is_less<Compare, Key> ||
                                                              is_greater<Compare, Key>);

/// A number that rises with the key. The two zeros are equal, and a NaN lies beyond the infinity of
/// its sign.
template <class Key>
GPUCONTAINERS_HOST_DEVICE auto rank_of_key(const Key& key) noexcept {
  if constexpr (is_float_key<Key>) {
    using word =
        std::conditional_t<sizeof(Key) == 2, std::uint16_t,
                           std::conditional_t<sizeof(Key) == 4, std::uint32_t, std::uint64_t>>;
    constexpr auto sign = static_cast<word>(word{1} << (8 * sizeof(word) - 1));
    word bits = 0;
    ::memcpy(&bits, &key, sizeof bits);
    return static_cast<word>(bits > sign ? ~bits + 1U : bits | sign);
  } else {
    return key;
  }
}

/// `Compare`, which is `less` or `greater`, made total. With a NaN among its keys a merge under `<`
/// loses some of them, and repeats others.
template <class Key, class Compare>
struct key_order {
  static constexpr bool is_descending = is_greater<Compare, Key>;

  /// A key that none sorts behind.
  static Key last_key() noexcept {
    if constexpr (is_float_key<Key>) {
      // A NaN with every bit of its payload set.
      using word = decltype(detail::rank_of_key(Key()));
      const auto bits = static_cast<word>(static_cast<word>(~word{0}) >> (is_descending ? 0U : 1U));
      Key key{};
      ::memcpy(static_cast<void*>(&key), &bits, sizeof key);
      return key;
    } else {
      using limits = std::numeric_limits<Key>;
      return is_descending ? limits::lowest() : (limits::max)();
    }
  }
  GPUCONTAINERS_HOST_DEVICE bool operator()(const Key& a, const Key& b) const noexcept {
    return is_descending ? detail::rank_of_key(b) < detail::rank_of_key(a)
                         : detail::rank_of_key(a) < detail::rank_of_key(b);
  }
};

GPUCONTAINERS_DETAIL_END
