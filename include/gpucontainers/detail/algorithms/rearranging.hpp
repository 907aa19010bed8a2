// Gathering, appending and resizing, where only the device may know the sizes.
//
// Each takes an optional stream in front and is ordered like `copy`, so with a stream-ordered
// destination none waits. A bounded destination takes on the overflow of its sources, and what does
// not fit is an overflow too.
//
// They need nvcc or the host back end. Each throws `std::invalid_argument` if a source lies in the
// destination, and `cuda_error` and `out_of_memory`.
#pragma once

#include <gpucontainers/detail/algorithms/selections.hpp>
#include <gpucontainers/detail/algorithms/sized_destination.hpp>
#include <gpucontainers/detail/structures/results/scalar_view.hpp>

#include <algorithm>
#include <cstddef>
#include <type_traits>

GPUCONTAINERS_NAMESPACE_BEGIN
namespace detail {

/// The length of one count, with the faults of another as well.
template <class Length, class Other>
struct count_with_faults : Length {
  Other other;

  [[nodiscard]] GPUCONTAINERS_DETAIL_KERNEL_CODE fault loss() const {
    return Length::loss().or_else(other.loss());
  }
};

template <class Output, class Count>
struct take_size {
  Output to;
  Count count;

  GPUCONTAINERS_DETAIL_KERNEL_CODE void operator()(std::size_t /*index*/) const {
    to.set_size(count.get());
  }
};

template <class Order, class From, class Count, class Output>
struct gather_one {
  Order order;
  From from;
  Count available;
  Output to;
  destination_faults::sink faults;

  GPUCONTAINERS_DETAIL_KERNEL_CODE void operator()(std::size_t i) const {
    // A negative index is taken for a huge one.
    const auto index = static_cast<std::size_t>(detail::value_at(order, i));
    if (index >= available.get()) return faults.raise(fault::at(fault_kind::bad_index, i));
    // As a value, so that all the columns are loaded before any is stored.
    const value_type_of<From> value = detail::value_at(from, index);
    to.put(i, value);
  }
};

struct gather_into_call : into_sized {
  template <class Order, class From, class To, if_ranges<Order, From, To> = nullptr>
  static void run(const named_stream& named, Order& order, From& from, To& to) {
    static_assert(std::is_integral_v<range_value<Order>>,
                  "gpucontainers: gather_into takes integer indices first");
    const count_with_faults<count_for<Order>, count_for<From>> count{detail::count_of(order),
                                                                     detail::count_of(from)};
    detail::check_destination(to, count, order);
    detail::check_apart(detail::first_of(to), detail::first_of(from));
    const auto work = [&](const bound_stream& on) {
      const auto gather = [&](const auto& indices, const auto& values) {
        const destination_faults faults(on, to);
        const auto output = detail::output_for(to, count);
        using output_type = remove_cvref_t<decltype(output)>;
        // The size comes first, since it ends any earlier fault.
        if constexpr (has_bounded_state<To> || is_scalar_view<To>)
          detail::for_each_index(on, 1, take_size<output_type, count_for<Order>>{output, count});
        detail::for_each_below(
            on, count,
            gather_one<remove_cvref_t<decltype(indices)>, remove_cvref_t<decltype(values)>,
                       count_for<From>, output_type>{indices, values, count.other, output,
                                                     faults.get()});
      };
      detail::check_reach_of(detail::first_of(to), detail::first_of(order), detail::first_of(from));
      detail::with_kernel_ranges(on, gather, iterator_range(detail::first_of(order), count.most),
                                 iterator_range(detail::first_of(from), count.other.most));
    };
    const bound_stream on = named
                                ? *named
                                : detail::stream_for(detail::first_of(to), detail::first_of(order),
                                                     detail::first_of(from));
    detail::run_call(
        on, [&] { work(on); }, detail::first_of(to), detail::only_read(detail::first_of(order)),
        detail::only_read(detail::first_of(from)));
  }
};

/// Writes behind the elements that are there, whose count must not change meanwhile.
template <class From, class Output>
struct append_element {
  From from;
  Output to;

  GPUCONTAINERS_DETAIL_KERNEL_CODE void operator()(std::size_t i) const {
    to.put(to.state->size + i, detail::value_at(from, i));
  }
};

template <class Output>
struct count_appended {
  Output to;

  GPUCONTAINERS_DETAIL_KERNEL_CODE void operator()(std::size_t /*index*/) const {
    const std::size_t added = to.sources.get();
    if (added != 0) to.state->set_size(to.state->size + added, to.capacity, to.state->kept);
    to.state->sink().inherit(to.sources.loss());
  }
};

struct append_into_call : into_bounded {
  template <class From, class To, class = bounded_value<To>, if_ranges<From> = nullptr>
  static void run(const named_stream& named, From& from, To& to) {
    const auto longer = detail::as_view(to);
    const auto count = detail::count_of(from);
    detail::check_apart(longer.begin(), detail::first_of(from));
    const auto work = [&](const bound_stream& on, const auto& first) {
      const bounded_output output(longer, count);
      using output_type = remove_cvref_t<decltype(output)>;
      detail::for_each_below(
          on, count, append_element<remove_cvref_t<decltype(first)>, output_type>{first, output});
      detail::for_each_index(on, 1, count_appended<output_type>{output});
    };
    detail::run_over_sources(named, longer.begin(), count.most, work, detail::first_of(from));
  }
};

template <class Integer, class Output>
struct resize_to {
  const Integer* count;
  Output to;

  GPUCONTAINERS_DETAIL_KERNEL_CODE void operator()(std::size_t /*index*/) const {
    if constexpr (std::is_signed_v<Integer>) {
      if (*count < 0) {
        to.set_size(0);
        return to.state->sink().raise(fault::beyond(fault::most, to.capacity));
      }
    }
    to.set_size(static_cast<std::size_t>(*count));
  }
};

struct resize_into_call {
  template <bool Fits>
  static void explain() {
    static_assert(Fits,
                  "gpucontainers: write resize_into([stream,] count, to), with a gc::device_scalar "
                  "of an integer and a "
                  "bounded container; for a count on the host, call its resize");
  }

  template <
      class Count, class To, class Integer = typename Count::value_type, class = bounded_value<To>,
      require_per_compiler<std::is_integral_v<Integer> &&
                           std::is_convertible_v<Count&, scalar_view<const Integer>>> = nullptr>
  static void run(const named_stream& named, Count& count, To& to) {
    const scalar_view<const Integer> wanted = count;
    const auto resized = detail::as_view(to);
    const auto work = [&](const bound_stream& on, const Integer* number) {
      const bounded_output output(resized, detail::count_of(wanted));
      detail::for_each_index(on, 1,
                             resize_to<Integer, remove_cvref_t<decltype(output)>>{number, output});
    };
    detail::run_over_sources(named, resized.begin(), 1, work, wanted.begin());
  }
};

}  // namespace detail

/// `gather_into([stream,] order, from, to)`: `to[i] = from[order[i]]`. A bounded destination takes
/// the size of `order`, and any other must have it. An index that is out of range reads nothing,
/// and is reported as an overflow is, but as `std::out_of_range`.
inline constexpr detail::with_optional_stream<detail::gather_into_call> gather_into{
    "gc::gather_into"};

/// `append_into([stream,] from, to)` adds the elements, in their order, behind those of a bounded
/// container.
inline constexpr detail::with_optional_stream<detail::append_into_call> append_into{
    "gc::append_into"};

/// `resize_into([stream,] count, to)` gives a bounded container the size in a `device_scalar`, and
/// writes no element. A count that is negative or over the capacity is an overflow.
inline constexpr detail::with_optional_stream<detail::resize_into_call> resize_into{
    "gc::resize_into"};

GPUCONTAINERS_NAMESPACE_END
