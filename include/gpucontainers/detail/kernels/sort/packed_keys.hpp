// Sorting by a pair or a tuple of integers, as one number with their bits side by side. Only for
// nvcc.
#pragma once

#include <gpucontainers/detail/kernels/sort/number_sort.hpp>

#include <cstddef>
#include <cstdint>
#include <cuda/std/tuple>
#include <cuda/std/utility>
#include <type_traits>
#include <utility>

GPUCONTAINERS_DETAIL_BEGIN

/// Where a member's bits that may vary go in the packed key.
struct key_field {
  /// The bits that do not.
  std::uint64_t fixed;
  std::uint64_t mask;
  unsigned from;
  unsigned to;
};

template <class Key, class Indices, class... Members>
class key_packing;

template <class Key, std::size_t... Index, class... Members>
class key_packing<Key, std::index_sequence<Index...>, Members...> {
 public:
  static constexpr std::size_t members = sizeof...(Members);
  static constexpr std::size_t bytes = (sizeof(Members) + ...);
  using word = std::conditional_t<bytes <= 4, std::uint32_t, std::uint64_t>;

  /// A number for each member.
  struct ranks {
    std::uint64_t of[members];
  };

  /// Each rises with its member, from zero.
  __device__ static ranks ranks_of(const Key& key) {
    return {{static_cast<std::uint64_t>(cuda::std::get<Index>(key)) - lowest<Members>...}};
  }

  /// Of every bit.
  key_packing() : key_packing({}, {{~std::uint64_t{0} >> (64 - 8 * sizeof(Members))...}}) {}

  /// Of the bits in which keys differ from `any` of them.
  key_packing(const ranks& any, const ranks& varying) {
    for (std::size_t k = members; k-- > 0;) {
      const bit_range bits = bit_range::around(varying.of[k]);
      const std::uint64_t mask = bits.width() != 0 ? ~std::uint64_t{0} >> (64 - bits.width()) : 0;
      fields_[k] = {any.of[k] & ~(mask << bits.begin), mask, static_cast<unsigned>(bits.begin),
                    static_cast<unsigned>(width_ % 64)};
      width_ += bits.width();
    }
  }

  /// Beyond 64, the keys cannot be packed.
  [[nodiscard]] int width() const noexcept { return width_; }

  [[nodiscard]] __device__ word pack(const Key& key) const {
    const ranks all = ranks_of(key);
    return static_cast<word>((
        ((all.of[Index] >> fields_[Index].from & fields_[Index].mask) << fields_[Index].to) | ...));
  }
  [[nodiscard]] __device__ Key unpack(std::uint64_t packed) const {
    const auto rank = [&](const key_field& field) {
      return (packed >> field.to & field.mask) << field.from | field.fixed;
    };
    return Key(static_cast<Members>(rank(fields_[Index]) + lowest<Members>)...);
  }

 private:
  template <class T>
  static constexpr std::uint64_t lowest =
      std::is_signed_v<T> ? ~std::uint64_t{0} << (8 * sizeof(T) - 1) : 0;

  key_field fields_[members] = {};
  int width_ = 0;
};

/// `type` is there for a pair or a tuple of a few integers.
template <class Key, class... Members>
using packing_if_integers =
    std::enable_if<sizeof...(Members) != 0 && sizeof...(Members) <= 4 &&
                       ((std::is_integral_v<Members> && sizeof(Members) <= 8) && ...),
                   key_packing<Key, std::index_sequence_for<Members...>, Members...>>;

template <class Key>
struct packing_for {};
template <class... Members>
struct packing_for<cuda::std::tuple<Members...>>
    : packing_if_integers<cuda::std::tuple<Members...>, Members...> {};
template <class First, class Second>
struct packing_for<cuda::std::pair<First, Second>>
    : packing_if_integers<cuda::std::pair<First, Second>, First, Second> {};

template <class Key>
using packing_of = typename packing_for<Key>::type;

/// The reduction that finds the bits in which each member varies.
template <class It, class Packing = packing_of<value_type_of<It>>>
struct varying_members {
  using ranks = typename Packing::ranks;
  struct result_type {
    ranks first;
    ranks varying;
  };
  using storage_type = partial_storage<ranks>;
  static constexpr std::size_t read_bytes = Packing::bytes;

  It keys;

  [[nodiscard]] __device__ ranks read(std::size_t i) const {
    ranks own = Packing::ranks_of(detail::value_at(keys, i));
    const ranks first = Packing::ranks_of(detail::value_at(keys, 0));
    for (std::size_t k = 0; k < Packing::members; ++k) own.of[k] ^= first.of[k];
    return own;
  }
  __device__ static ranks combine(ranks a, const ranks& b) {
    for (std::size_t k = 0; k < Packing::members; ++k) a.of[k] |= b.of[k];
    return a;
  }
  [[nodiscard]] __device__ result_type finish(const ranks& all) const {
    return {Packing::ranks_of(detail::value_at(keys, 0)), all};
  }
};

// `flip` turns the order round.

template <class It, class Packing>
struct key_packer {
  static constexpr std::size_t read_bytes = Packing::bytes;

  It keys;
  Packing packing;
  typename Packing::word flip;

  __device__ auto operator()(std::size_t i) const {
    return packing.pack(detail::value_at(keys, i)) ^ flip;
  }
};

template <class Packing>
struct key_unpacker {
  static constexpr std::size_t read_bytes = Packing::bytes;

  const typename Packing::word* words;
  Packing packing;
  typename Packing::word flip;

  __device__ auto operator()(std::size_t i) const { return packing.unpack(words[i] ^ flip); }
};

/// Whether `try_sort_packed` may win, as far as can be told without a look at the keys.
template <class Key, class Packing = packing_of<Key>>
bool is_worth_packing(const bound_stream& on, std::size_t count) noexcept {
  if (count >= threshold::packed_radix_keys) return Packing::bytes <= 8 || !on.is_ordered;
  return Packing::bytes <= 8 &&
         count <= threshold::tile_sorted_keys<sizeof(typename Packing::word)>;
}

/// A step of a call on `on`. False, with nothing written, if over 64 bits of the keys vary.
template <class Keys, class Values>
bool try_sort_packed(const bound_stream& on, const Keys& keys, const Values& values,
                     std::size_t count, bool is_descending) {
  using packing_type = packing_of<value_type_of<Keys>>;
  using word = typename packing_type::word;
  packing_type packing;
  if (!on.is_ordered && count >= threshold::packed_radix_keys) {
    const auto found = detail::reduce_to_host(on, count, varying_members<Keys>{keys});
    packing = {found.first, found.varying};
  }
  if (packing.width() > 64) return false;
  if (packing.width() == 0) return true;
  const word flip = is_descending ? ~word{0} : 0;
  const device_scratch<word> words(on, count);
  detail::write_below(on, {count}, key_packer<Keys, packing_type>{keys, packing, flip},
                      range_output<word*>{words.get()});
  detail::carry_values<sizeof(word)>(on, values, count, [&](auto* along) {
    detail::sort_numbers<false>(on, words.get(), along, count, bit_range{0, packing.width()});
  });
  detail::write_below(on, {count}, key_unpacker<packing_type>{words.get(), packing, flip},
                      range_output<Keys>{keys});
  return true;
}

GPUCONTAINERS_DETAIL_END
