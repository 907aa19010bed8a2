// Stable sorts whose size may be known only to the device.
//
// They take their sources, their destinations and a stream, and they throw, as `transform_into`
// does. CUB needs a count on the host, so the places behind a bounded source's elements are filled
// with a key that none sorts behind, and the time follows that source's capacity.
#pragma once

#include <gpucontainers/detail/algorithms/below.hpp>
#include <gpucontainers/detail/algorithms/sized_destination.hpp>
#include <gpucontainers/detail/kernels/fold.hpp>
#include <gpucontainers/detail/kernels/number_traits.hpp>
#include <gpucontainers/detail/kernels/reduce_kernel.hpp>
#include <gpucontainers/detail/kernels/sort/carried_values.hpp>
#include <gpucontainers/detail/structures/columns/row_reordering.hpp>

#include <cstddef>
#include <cuda/std/functional>
#include <limits>
#include <stdexcept>

GPUCONTAINERS_NAMESPACE_BEGIN
namespace detail {

/// A source's elements as the bytes of `T`s.
template <class T, class It>
struct converted_bytes {
  static constexpr std::size_t read_bytes = sizeof(T);

  It first;

  GPUCONTAINERS_DETAIL_KERNEL_CODE bytes_of<T> operator()(std::size_t i) const {
    const T value(detail::argument_for<T>(detail::value_at(first, i)));
    return reinterpret_cast<const bytes_of<T>&>(value);
  }
};

/// The reduction that finds a key which none sorts behind.
template <class Key, class It, class Compare>
struct last_of_keys {
  using result_type = bytes_of<Key>;
  using storage_type = partial_storage<Key>;
  static constexpr std::size_t read_bytes = sizeof(Key);

  converted_bytes<Key, It> read;
  mutable Compare compare;

  [[nodiscard]] GPUCONTAINERS_DETAIL_KERNEL_CODE result_type combine(const result_type& a,
                                                                     const result_type& b) const {
    return compare(reinterpret_cast<const Key&>(a), reinterpret_cast<const Key&>(b)) ? b : a;
  }
  GPUCONTAINERS_DETAIL_KERNEL_CODE static result_type finish(const result_type& last) {
    return last;
  }
  GPUCONTAINERS_DETAIL_KERNEL_CODE static result_type of_nothing() { return {}; }
};

/// With no elements, there is no real key to fill the places with.
template <class Compare, class Count>
struct unless_empty {
  mutable Compare compare;
  Count count;

  template <class Key>
  GPUCONTAINERS_DETAIL_KERNEL_CODE bool operator()(const Key& a, const Key& b) const {
    return count.get() != 0 && compare(a, b);
  }
};

/// The places that are sorted, but for those that hold their elements already.
template <class Count>
struct places_to_write {
  std::size_t most;
  Count elements;
  bool is_in_place;

  [[nodiscard]] GPUCONTAINERS_DETAIL_KERNEL_CODE std::size_t get() const {
    return is_in_place ? most - elements.get() : most;
  }
};

/// A source's elements, and behind them `*found` if there is that, or else `filler`.
template <class T, class It, class Count>
struct padded_elements {
  static constexpr std::size_t read_bytes = sizeof(T);

  converted_bytes<T, It> read;
  places_to_write<Count> places;
  bytes_of<T> filler;
  const bytes_of<T>* found;

  GPUCONTAINERS_DETAIL_KERNEL_CODE bytes_of<T> operator()(std::size_t i) const {
    if (!places.is_in_place && i < places.elements.get()) return read(i);
    return found != nullptr ? *found : filler;
  }
};

/// Fills those places, and gives the destination its size.
template <class T, class Output, class Count>
struct sorted_places {
  bytes_of<T>* first;
  places_to_write<Count> places;
  Output destination;

  GPUCONTAINERS_DETAIL_KERNEL_CODE void put(std::size_t i, const bytes_of<T>& value) const {
    first[places.is_in_place ? places.most - 1 - i : i] = value;
  }
  GPUCONTAINERS_DETAIL_KERNEL_CODE void set_size(std::size_t /*places*/) const {
    destination.set_size(places.elements.get());
  }
};

/// The keys or the values of one sort: in the destination if all the places fit it, and else in
/// scratch memory.
template <class To, class Count, class = this_build>
class sorted_column {
  using T = range_value<To>;
  using output = decltype(detail::output_for(std::declval<To&>(), Count()));

 public:
  sorted_column(const bound_stream& on, To& to, const Count& count)
      : on_(on),
        count_(count),
        to_(detail::output_for(to, count)),
        first_(place_in(to, count.most)),
        spare_(on, first_ != nullptr ? 0 : count.most) {}

  [[nodiscard]] T* data() const noexcept { return first_ != nullptr ? first_ : spare_.get(); }

  template <class It>
  void read(const It& first, const bytes_of<T>& filler = {},
            const bytes_of<T>* found = nullptr) const {
    places_to_write<Count> places{count_.most, count_, false};
    if constexpr (std::is_convertible_v<It, const T*>) places.is_in_place = first == data();
    detail::write_below(
        on_, places, padded_elements<T, It, Count>{{first}, places, filler, found},
        sorted_places<T, output, Count>{reinterpret_cast<bytes_of<T>*>(data()), places, to_});
  }

  void write() const {
    if (first_ == nullptr)
      detail::write_below(on_, count_, plain_terms<const T*>{spare_.get()}, to_);
  }

 private:
  static T* place_in([[maybe_unused]] To& to, [[maybe_unused]] std::size_t places) {
    if constexpr (layout_of<iterator_of<To>>::is_contiguous) {
      if (detail::count_of(to).most >= places) return detail::for_kernel(detail::first_of(to));
    }
    return nullptr;
  }

  bound_stream on_;
  Count count_;
  output to_;
  T* first_;
  device_scratch<T> spare_;
};

/// Reads the keys, and calls `sort(comparison)` with one that their places can be sorted by.
template <bool IsBounded, class Key, class Column, class It, class Count, class Compare, class Sort>
void sort_padded(const bound_stream& on, const Column& keys, const It& first, const Count& count,
                 const Compare& compare, const Sort& sort) {
  if constexpr (!IsBounded) {
    keys.read(first);
    sort(detail::order_for<Key>(compare));
  } else if constexpr (std::is_same_v<Compare, keys_below>) {
    const Key last = (std::numeric_limits<Key>::max)();
    keys.read(first, reinterpret_cast<const bytes_of<Key>&>(last));
    sort(detail::order_for<Key>(compare));
  } else if constexpr (is_radix_sorted<Key, Compare>) {
    const Key last = key_order<Key, Compare>::last_key();
    keys.read(first, reinterpret_cast<const bytes_of<Key>&>(last));
    sort(compare);
  } else {
    const device_scratch<bytes_of<Key>> last(on, 1);
    detail::reduce_on_device(on, count, last_of_keys<Key, It, Compare>{{first}, compare},
                             scalar_output<bytes_of<Key>>{last.get()});
    keys.read(first, {}, last.get());
    if constexpr (is_made_of_numbers<Key> && (is_less<Compare, Key> || is_greater<Compare, Key>)) {
      sort(compare);
    } else {
      sort(unless_empty<Compare, Count>{compare, count});
    }
  }
}

/// Sorts a bounded column where it is, as one call, and takes the other columns along.
template <class Key, class Compare, class... Ts, class = this_build>
void sort_bounded_columns(const bounded_span<Key>& keys, const Compare& compare, Ts*... others) {
  const auto count = detail::count_of(keys);
  if (count.most == 0) return;
  const bound_stream on = detail::stream_for(keys.begin());
  const auto work = [&] {
    const sorted_column<const bounded_span<Key>, device_count<1>> column(on, keys, count);
    detail::sort_padded<true, Key>(
        on, column, column.data(), count, compare, [&](const auto& order) {
          detail::sort_columns(on, column.data(), count.most, order, others...);
        });
    detail::check_claim(on, column.data(), count, compare, keys);
  };
  detail::run_call(on, work, keys.begin());
}

struct sort_into_call : into_sized {
  template <class From, class To>
  static has_operator<less_of, range_value<To>> demand(From&, To&);
  template <class From, class To, class Compare>
  static takes_two<Compare, range_value<To>> demand(From&, To&, const Compare&);

  template <class From, class To, class Compare = cuda::std::less<range_value<To>>,
            if_ranges<From, To> = nullptr>
  static void run(const named_stream& named, From& from, To& to, const Compare& compare = {}) {
    const auto count = detail::count_of(from);
    detail::check_destination(to, count, from);
    const auto work = [&](const bound_stream& on, const auto& first) {
      const sorted_column<To, count_for<From>> keys(on, to, count);
      detail::sort_padded<is_bounded<From>, range_value<To>>(
          on, keys, first, count, compare,
          [&](const auto& order) { detail::sort_keys(on, keys.data(), count.most, order); });
      keys.write();
      detail::check_claim(on, keys.data(), count, compare, to);
    };
    detail::run_over_stable_sources(named, detail::first_of(to), count.most, work,
                                    detail::first_of(from));
  }
};

struct sort_by_key_into_call : into_sized {
  template <class Keys, class Values, class KeysTo, class ValuesTo>
  static has_operator<less_of, range_value<KeysTo>> demand(Keys&, Values&, KeysTo&, ValuesTo&);
  template <class Keys, class Values, class KeysTo, class ValuesTo, class Compare>
  static takes_two<Compare, range_value<KeysTo>> demand(Keys&, Values&, KeysTo&, ValuesTo&,
                                                        const Compare&);

  template <class Keys, class Values, class KeysTo, class ValuesTo,
            class Compare = cuda::std::less<range_value<KeysTo>>,
            if_sources<Keys, Values> = nullptr, if_ranges<KeysTo, ValuesTo> = nullptr>
  static void run(const named_stream& named, Keys& keys, Values& values, KeysTo& keys_to,
                  ValuesTo& values_to, const Compare& compare = {}) {
    const auto count = detail::count_of(keys, values);
    detail::check_destination(keys_to, count, keys, values);
    detail::check_destination(values_to, count, keys, values);
    const std::size_t written =
        (std::min)(detail::count_of(keys_to).most, detail::count_of(values_to).most);
    if (written != 0 &&
        (detail::check_overlap(detail::first_of(keys_to), detail::first_of(values_to), written) ||
         detail::share_a_start(detail::first_of(values), detail::first_of(keys_to)) ||
         detail::share_a_start(detail::first_of(keys), detail::first_of(values_to)))) {
      throw_error<std::invalid_argument>(
          "the keys and the values of a sort cannot be written over each other");
    }
    const auto work = [&](const bound_stream& on, const auto& first_key, const auto& first_value) {
      const sorted_column<KeysTo, count_for<Keys, Values>> sorted(on, keys_to, count);
      const sorted_column<ValuesTo, count_for<Keys, Values>> along(on, values_to, count);
      along.read(first_value);
      detail::sort_padded<is_bounded<Keys> || is_bounded<Values>, range_value<KeysTo>>(
          on, sorted, first_key, count, compare, [&](const auto& order) {
            detail::sort_pairs(on, sorted.data(), along.data(), count.most, order);
          });
      sorted.write();
      along.write();
      detail::check_claim(on, sorted.data(), count, compare, keys_to,
                          detail::state_if_bounded(values_to));
    };
    detail::run_over_stable_sources(
        named, thrust::make_zip_iterator(detail::first_of(keys_to), detail::first_of(values_to)),
        count.most, work, detail::first_of(keys), detail::first_of(values));
  }
};

}  // namespace detail

/// `sort_into([stream,] from, to [, compare])`. It compares the elements as the destination's type.
inline constexpr detail::with_optional_stream<detail::sort_into_call> sort_into{"gc::sort_into"};

/// `sort_by_key_into([stream,] keys, values, to_keys, to_values [, compare])`, on the stream of
/// `to_keys`. Beside a bounded vector the shorter source counts, and one may be a constant or
/// counting iterator.
inline constexpr detail::with_optional_stream<detail::sort_by_key_into_call> sort_by_key_into{
    "gc::sort_by_key_into"};

GPUCONTAINERS_NAMESPACE_END
