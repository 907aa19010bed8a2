// Selections and keyed reductions into a bounded container or its view, whose contents they
// replace.
//
// Each takes an optional stream in front and is ordered like `copy`, so with a stream-ordered
// destination none waits. A source is any container, view, adaptor or bounded vector, and keeps its
// order. What does not fit is an overflow of the destination, and so is one of a source.
//
// They need nvcc or the host back end. Each throws `std::invalid_argument` if a source lies in a
// destination, and `cuda_error` and `out_of_memory`.
#pragma once

#include <gpucontainers/detail/algorithms/sized_destination.hpp>
#include <gpucontainers/detail/kernels/keyed_reduction.hpp>
#include <gpucontainers/detail/structures/device_call.hpp>
#include <gpucontainers/detail/structures/results/bounded_output.hpp>

#include <thrust/iterator/zip_iterator.h>

#if GPUCONTAINERS_CUDA_BACKEND && defined(__CUDACC__)
#include <gpucontainers/detail/kernels/select.hpp>
#endif

#include <cstddef>
#include <cstdint>
#include <cuda/std/functional>
#include <stdexcept>
#include <type_traits>

GPUCONTAINERS_NAMESPACE_BEGIN
namespace detail {

struct into_bounded {
  template <bool Fits>
  static void explain() {
    static_assert(Fits,
                  "gpucontainers: write ([stream,] ranges..., to, ...), where each 'to' is a "
                  "gc::bounded_vector, a gc::bounded_soa_vector or a view of one, since only the "
                  "device learns the size");
  }
};

struct copy_if_into_call : into_bounded {
  template <class From, class To, class Predicate>
  static takes_elements<Predicate, From> demand(From&, To&, const Predicate&);

  template <class From, class To, class Predicate, class = bounded_value<To>,
            if_ranges<From> = nullptr>
  static void run(const named_stream& named, From& from, To& to, const Predicate& predicate) {
    const auto kept = detail::as_view(to);
    const auto count = detail::count_of(from);
    detail::check_apart(kept.begin(), detail::first_of(from));
    const auto work = [&](const bound_stream& on, const auto& first) {
      select<is_bounded<From>>(on, first, count, bounded_output(kept, count),
                               unpacking<Predicate>{predicate});
    };
    detail::run_over_sources(named, kept.begin(), count.most, work, detail::first_of(from));
  }

 private:
  template <bool IsBounded, class It, class Count, class Output, class Predicate,
            class = this_build>
  static void select(const bound_stream& on, const It& first, const Count& count, const Output& to,
                     const Predicate& predicate) {
#if GPUCONTAINERS_CUDA_BACKEND && defined(__CUDACC__)
    if constexpr (!IsBounded && cuda::std::indirectly_readable<It>) {
      detail::select_by_value(on, first, count.most, predicate,
                              bounded_output_iterator<Output, true>{to},
                              bounded_output_iterator<Output, false>{to});
    } else
#endif
    {
      using test = element_test<It, Predicate>;
      detail::run_scan(on, count, selection_scan<It, test, Output>{first, {first, predicate}, to});
    }
  }
};

struct unique_into_call : into_bounded {
  template <class From, class To, class Equal>
  static takes_two<Equal, range_value<From>> demand(From&, To&, const Equal&);

  template <class From, class To, class Equal = cuda::std::equal_to<>, class = bounded_value<To>,
            if_ranges<From> = nullptr>
  static void run(const named_stream& named, From& from, To& to, const Equal& are_same = {}) {
    const auto kept = detail::as_view(to);
    const auto count = detail::count_of(from);
    detail::check_apart(kept.begin(), detail::first_of(from));
    const auto work = [&](const bound_stream& on, const auto& first) {
      using It = remove_cvref_t<decltype(first)>;
      detail::run_scan(
          on, count,
          selection_scan<It, starts_run<It, Equal>, decltype(bounded_output(kept, count))>{
              first, {first, are_same}, bounded_output(kept, count)});
    };
    detail::run_over_sources(named, kept.begin(), count.most, work, detail::first_of(from));
  }
};

struct reduce_by_key_into_call : into_bounded {
  template <class Keys, class Values, class KeysTo, class ValuesTo, class Op>
  static takes_two<Op, bounded_value<ValuesTo>> demand(Keys&, Values&, KeysTo&, ValuesTo&,
                                                       const Op&);

  template <class Keys, class Values, class KeysTo, class ValuesTo,
            class Op = cuda::std::plus<bounded_value<ValuesTo>>, class = bounded_value<KeysTo>,
            class Value = bounded_value<ValuesTo>, if_sources<Keys, Values> = nullptr>
  static void run(const named_stream& named, Keys& keys, Values& values, KeysTo& keys_to,
                  ValuesTo& values_to, const Op& op = {}) {
    check_total<Value>();
    const auto kept_keys = detail::as_view(keys_to);
    const auto totals = detail::as_view(values_to);
    const auto count = detail::count_of(keys, values);
    detail::check_apart(kept_keys.begin(), detail::first_of(keys), detail::first_of(values),
                        totals.begin());
    detail::check_apart(totals.begin(), detail::first_of(keys), detail::first_of(values));
    const auto work = [&](const bound_stream& on, const auto& first_key, const auto& first_value) {
      using scan =
          keyed_scan<starts_run<remove_cvref_t<decltype(first_key)>, cuda::std::equal_to<>>,
                     remove_cvref_t<decltype(first_value)>, Value, Op,
                     decltype(bounded_output(kept_keys, count)),
                     decltype(bounded_output(totals, count))>;
      detail::run_keyed_scan(on, count,
                             scan{{first_key, {}},
                                  first_value,
                                  {op},
                                  bounded_output(kept_keys, count),
                                  bounded_output(totals, count)});
    };
    detail::run_over_sources(named, thrust::make_zip_iterator(kept_keys.begin(), totals.begin()),
                             count.most, work, detail::first_of(keys), detail::first_of(values));
  }
};

}  // namespace detail

/// `copy_if_into([stream,] from, to, predicate)`. The predicate is called once for each element.
inline constexpr detail::with_optional_stream<detail::copy_if_into_call> copy_if_into{
    "gc::copy_if_into"};

/// `unique_into([stream,] from, to [, are_same])` keeps the first of each run of equal neighbours.
inline constexpr detail::with_optional_stream<detail::unique_into_call> unique_into{
    "gc::unique_into"};

/// `reduce_by_key_into([stream,] keys, values, to_keys, to_values [, op])` gives a key and a total
/// for each run of equal keys, on the stream of `to_keys`. `op` must be associative, and a total
/// has the type that it returns until it is written. Throws `std::invalid_argument` for sources
/// whose sizes differ; if either is a bounded vector, the shorter one counts. One of them may be a
/// constant or counting iterator.
inline constexpr detail::with_optional_stream<detail::reduce_by_key_into_call> reduce_by_key_into{
    "gc::reduce_by_key_into"};

GPUCONTAINERS_NAMESPACE_END
