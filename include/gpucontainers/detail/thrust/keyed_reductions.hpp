// Thrust's `reduce_by_key`, with the count written straight to the host: see routing.hpp.
#pragma once

#include <gpucontainers/detail/core/copies/gather.hpp>
#include <gpucontainers/detail/core/known_operators.hpp>
#include <gpucontainers/detail/kernels/keyed_reduction.hpp>
#include <gpucontainers/detail/kernels/number_traits.hpp>
#include <gpucontainers/detail/thrust/selections.hpp>

#include <thrust/iterator/discard_iterator.h>
#include <thrust/pair.h>

#include <cstdint>
#include <type_traits>

GPUCONTAINERS_DETAIL_BEGIN
namespace overloads {
inline namespace GPUCONTAINERS_DETAIL_BUILD {

template <class To>
inline constexpr bool discards = std::is_same_v<To, thrust::discard_iterator<>>;
#if THRUST_VERSION >= 300100
template <>
inline constexpr bool discards<cuda::discard_iterator> = true;
#endif

template <class To, class T>
inline constexpr bool takes_as_is = is_random_access<To> &&
                                    (std::is_same_v<value_type_of<To>, T> || discards<To>);

/// Thrust's kernel writes the last key of each run, where Thrust documents the first. This is
/// whether that could show.
template <class Key, class KeysTo, class Equal>
inline constexpr bool shows_which_key =
    !discards<KeysTo> && !(is_made_of_integers<Key> && is_equality<Equal, Key>);

enum class keyed_way : std::uint8_t {
  by_thrust,
  /// It gives the operators only values from the input, which Thrust's kernel does not.
  by_scan,
  keys_apart,
};

template <class Keys, class Values, class KeysTo, class ValuesTo,
          class Equal = cuda::std::equal_to<value_type_of<Keys>>,
          class Op = cuda::std::plus<value_type_of<Values>>>
constexpr keyed_way choose_keyed_way() {
  using key = value_type_of<Keys>;
  using value = value_type_of<Values>;
  // Thrust has rules of its own for mixed types.
  if constexpr (takes_as_is<KeysTo, key> && takes_as_is<ValuesTo, value> && is_simple_value<key> &&
                is_simple_value<value> && std::is_default_constructible_v<value> &&
                std::is_copy_assignable_v<value> &&
                sizeof(value) <= threshold::kernel_value_bytes) {
    return keyed_way::by_scan;
  } else {
    return shows_which_key<key, KeysTo, Equal> ? keyed_way::keys_apart : keyed_way::by_thrust;
  }
}

/// As in Thrust, a running total has the values' type, whatever the operator returns.
template <class T, class Op>
struct narrowed_to {
  mutable Op op;

  __device__ T operator()(T a, T b) const { return static_cast<T>(op(a, b)); }
};

/// One of Thrust's outputs as `keyed_scan` writes it: directly, or to `staged` if there is that.
template <class To, class T>
struct scanned_output {
  To first;
  T* staged;
  std::size_t* size;

  __device__ void put(std::size_t index, const T& value) const {
    if (staged != nullptr) {
      ::new (static_cast<void*>(staged + index)) T(value);
    } else {
      write(index, value);
    }
  }
  __device__ void set_size(std::size_t count) const { *size = count; }

  /// Moves one staged element on.
  __device__ void operator()(std::size_t index) const { write(index, staged[index]); }

 private:
  __device__ void write(std::size_t index, const T& value) const {
    *(first + static_cast<difference_of<To>>(index)) = value;
  }
};

template <class Keys, class Values, class KeysTo, class ValuesTo>
struct keyed_reduction {
  using ends = thrust::pair<KeysTo, ValuesTo>;
  using key = value_type_of<Keys>;
  using value = value_type_of<Values>;
  using usual_equal = cuda::std::equal_to<key>;

  const routed_policy& policy;
  Keys first;
  Keys last;
  Values values;
  KeysTo keys_to;
  ValuesTo values_to;

  template <class Equal = usual_equal, class Op = cuda::std::plus<value>>
  ends by_scan(Equal are_same = {}, Op op = {}) const {
    const bound_stream on = gpucontainers_stream_of(policy);
    const std::size_t count = detail::length_between(first, last);
    // Thrust forbids writing over the input, but its single pass lets programs get away with it.
    const auto may_overlap = [&] {
      return hides_allocations::of<Keys>() || hides_allocations::of<Values>() ||
             (!discards<KeysTo> && hides_allocations::of<KeysTo>()) ||
             (!discards<ValuesTo> && hides_allocations::of<ValuesTo>()) ||
             operands_of(first, values)
                 .may_share_allocation_with(operands_of(keys_to, values_to), true);
    };
    const bool is_staged = !has_keyed_tiles<key, value> && may_overlap();
    result_slot<std::size_t> slot(on);
    const device_scratch<key> staged_keys(on, is_staged ? count : 0);
    const device_scratch<value> staged_values(on, is_staged ? count : 0);
    const scanned_output<KeysTo, key> kept{keys_to, staged_keys.get(), slot.get()};
    const scanned_output<ValuesTo, value> totals{values_to, staged_values.get(), slot.get()};
    using combine =
        std::conditional_t<is_plus<Op, value> && is_float_key<value>, Op, narrowed_to<value, Op>>;
    using scan = keyed_scan<starts_run<Keys, Equal>, Values, value, combine,
                            scanned_output<KeysTo, key>, scanned_output<ValuesTo, value>>;
    detail::run_keyed_scan(
        on, {count}, scan{{first, are_same}, values, {combine{op}}, kept, totals}, may_overlap);
    const std::size_t runs = slot.read();
    if constexpr (!has_keyed_tiles<key, value>) {
      if (is_staged) {
        detail::for_each_index(on, runs, kept);
        detail::for_each_index(on, runs, totals);
        backend::synchronize(on.handle);
      }
    }
    return after(runs);
  }

  /// The keys come second, in case they are written over the input. They are read from a copy if
  /// the totals may be written over what they are computed from.
  template <class Equal = usual_equal, class... Op>
  ends keys_apart(Equal are_same = {}, Op... op) const {
    const std::size_t count = detail::length_between(first, last);
    const auto reduce_then_select = [&](const auto& keys) -> ends {
      const auto totals = reduce_by_key_algorithm::run(
          policy, first, last, values, thrust::discard_iterator<>(), values_to, are_same, op...);
      return {overloads::select_run_starts(policy, keys, count, are_same, keys_to), totals.second};
    };
    if (detail::may_share_allocation(first, values_to, true) ||
        (hides_reads::of<Keys>() && detail::may_share_allocation(values, values_to, true))) {
      const bound_stream on = gpucontainers_stream_of(policy);
      const device_scratch<key> keys(on, count);
      detail::for_each_index(
          on, count,
          write_from_iterator<key, Keys, constructing_writer<key>>{keys.get(), first, {}});
      const rollback end_keys([&] {
        if constexpr (!std::is_trivially_destructible_v<key>)
          detail::for_each_index(on, count, destroy_element<key>{keys.get()});
      });
      return reduce_then_select(keys.get());
    }
    return reduce_then_select(first);
  }

 private:
  [[nodiscard]] ends after(std::size_t runs) const {
    return {detail::advanced(keys_to, runs), detail::advanced(values_to, runs)};
  }
};

template <class Keys, class Values, class KeysTo, class ValuesTo, class... Operators,
          if_selectable<Keys, Values, KeysTo> = 0,
          keyed_way Way = choose_keyed_way<Keys, Values, KeysTo, ValuesTo, Operators...>(),
          require<Way != keyed_way::by_thrust> = 0>
thrust::pair<KeysTo, ValuesTo> reduce_by_key(const routed_policy& policy, Keys first, Keys last,
                                             Values values, KeysTo keys_to, ValuesTo values_to,
                                             Operators... operators) {
  if (detail::length_between(first, last) == 0) return {keys_to, values_to};
  const keyed_reduction<Keys, Values, KeysTo, ValuesTo> call{policy, first,   last,
                                                             values, keys_to, values_to};
  if constexpr (Way == keyed_way::by_scan) {
    return call.by_scan(operators...);
  } else {
    return call.keys_apart(operators...);
  }
}

}  // namespace GPUCONTAINERS_DETAIL_BUILD
}  // namespace overloads
GPUCONTAINERS_DETAIL_END
