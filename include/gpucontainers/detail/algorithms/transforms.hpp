// Transforms and scans whose size may be known only to the device.
//
// Each takes an optional stream in front and is ordered like `copy`, so with a stream-ordered
// destination none waits. A source is any range or a bounded vector, and may be its own
// destination. A bounded destination takes the source's size and its overflow, and what does not
// fit is an overflow too. Any other must be as long as the source, which must then not be bounded.
//
// They need nvcc or the host back end. Each throws `std::invalid_argument` if the sizes differ or
// the ranges partly overlap, and `cuda_error` and `out_of_memory`.
#pragma once

#include <gpucontainers/detail/algorithms/sized_destination.hpp>
#include <gpucontainers/detail/algorithms/zip.hpp>
#include <gpucontainers/detail/kernels/fold.hpp>
#include <gpucontainers/detail/kernels/scan.hpp>

#include <cstddef>
#include <cuda/std/functional>

GPUCONTAINERS_NAMESPACE_BEGIN
namespace detail {

/// The value of `f(element)` as a `T`, so that no reference to a temporary is left in it.
template <class T, class Function>
struct returning {
  unpacking<Function> function;

  template <class Element>
  GPUCONTAINERS_DETAIL_KERNEL_CODE T operator()(Element& element) const {
    return T(detail::argument_for<T>(function(element)));
  }
};

struct transform_into_call : into_sized {
  template <class From, class To, class Function>
  static takes_elements<Function, From> demand(From&, To&, const Function&);
  template <class A, class B, class To, class Function>
  static takes_elements<Function, A, B> demand(A&, B&, To&, const Function&);

  template <class From, class To, class Function, if_ranges<From, To> = nullptr>
  static void run(const named_stream& named, From& from, To& to, const Function& function) {
    write(named, to, function, from);
  }

  template <class A, class B, class To, class Function, if_sources<A, B> = nullptr,
            if_ranges<To> = nullptr>
  static void run(const named_stream& named, A& a, B& b, To& to, const Function& function) {
    write(named, to, function, a, b);
  }

 private:
  template <class To, class Function, class... From, class = this_build>
  static void write(const named_stream& named, To& to, const Function& function, From&... from) {
    const auto count = detail::count_of(from...);
    detail::check_destination(to, count, from...);
    const auto work = [&](const bound_stream& on, const auto&... firsts) {
      using It = decltype(side_by_side(firsts...));
      using terms = mapped_terms<It, returning<range_value<To>, Function>>;
      detail::write_below(on, count, terms{side_by_side(firsts...), {{function}}},
                          detail::output_for(to, count));
    };
    detail::run_over_stable_sources(named, detail::first_of(to), count.most, work,
                                    detail::first_of(from)...);
  }

  template <class It>
  static It side_by_side(const It& only) {
    return only;
  }
  template <class A, class B>
  static auto side_by_side(const A& a, const B& b) {
    return thrust::make_zip_iterator(a, b);
  }
};

/// The scan that writes each running total: see scan.hpp. An exclusive one has a `Start`.
template <class It, class T, class Op, class Output, class Start>
struct totals_scan {
  using storage_type = partial_storage<T>;

  It first;
  accumulator<T, Op> op;
  Output to;
  Start start;

  [[nodiscard]] GPUCONTAINERS_DETAIL_KERNEL_CODE auto read(std::size_t i) const {
    return op.total_of(detail::value_at(first, i));
  }
  template <class Total>
  [[nodiscard]] GPUCONTAINERS_DETAIL_KERNEL_CODE Total combine(const Total& a,
                                                               const Total& b) const {
    return static_cast<Total>(op(a, b));
  }
  template <class Total>
  GPUCONTAINERS_DETAIL_KERNEL_CODE void write(std::size_t i, [[maybe_unused]] const Total& before,
                                              [[maybe_unused]] const Total& so_far) const {
    if constexpr (!std::is_null_pointer_v<Start>) {
      to.put(i, i == 0 ? start : static_cast<T>(op(start, before)));
    } else {
      to.put(i, static_cast<T>(so_far));
    }
  }
  template <class Total>
  GPUCONTAINERS_DETAIL_KERNEL_CODE void finish(const Total& /*all*/, std::size_t count) const {
    to.set_size(count);
  }
};

template <class From, class To, class Start, class Op, class = this_build>
void scan_into(const named_stream& named, From& from, To& to, const Start& start, const Op& op) {
  using T = range_value<To>;
  check_total<T>();
  const auto count = detail::count_of(from);
  detail::check_destination(to, count, from);
  const auto work = [&](const bound_stream& on, const auto& first) {
    using scan = totals_scan<remove_cvref_t<decltype(first)>, T, Op,
                             decltype(detail::output_for(to, count)), Start>;
    detail::run_scan(on, count, scan{first, {op}, detail::output_for(to, count), start});
  };
  detail::run_over_stable_sources(named, detail::first_of(to), count.most, work,
                                  detail::first_of(from));
}

struct inclusive_scan_into_call : into_sized {
  template <class From, class To>
  static has_operator<sum_of, range_value<To>> demand(From&, To&);
  template <class From, class To, class Op>
  static takes_two<Op, range_value<To>> demand(From&, To&, const Op&);

  template <class From, class To, class Op = cuda::std::plus<range_value<To>>,
            if_ranges<From, To> = nullptr>
  static void run(const named_stream& named, From& from, To& to, const Op& op = {}) {
    detail::scan_into(named, from, to, nullptr, op);
  }
};

struct exclusive_scan_into_call : into_sized {
  template <class From, class To, class... Init, require<sizeof...(Init) <= 1> = 0>
  static has_operator<sum_of, range_value<To>> demand(From&, To&, const Init&...);
  template <class From, class To, class Init, class Op>
  static takes_two<Op, range_value<To>> demand(From&, To&, const Init&, const Op&);

  template <class From, class To, class Op = cuda::std::plus<range_value<To>>,
            if_ranges<From, To> = nullptr>
  static void run(const named_stream& named, From& from, To& to, const range_value<To>& init = {},
                  const Op& op = {}) {
    detail::scan_into(named, from, to, init, op);
  }
};

}  // namespace detail

/// `transform_into([stream,] from, to, f)` and `transform_into([stream,] a, b, to, f)`. `f` takes
/// the elements of a `zip` or a `soa_vector` one by one or as a tuple.
inline constexpr detail::with_optional_stream<detail::transform_into_call> transform_into{
    "gc::transform_into"};

/// `inclusive_scan_into([stream,] from, to [, op])`. `op` must be associative. A running total has
/// the type that it returns until it is written, and a floating-point one is the same on every run.
inline constexpr detail::with_optional_stream<detail::inclusive_scan_into_call> inclusive_scan_into{
    "gc::inclusive_scan_into"};

/// `exclusive_scan_into([stream,] from, to [, init, op])` writes the total before each element,
/// from `init` or zero.
inline constexpr detail::with_optional_stream<detail::exclusive_scan_into_call> exclusive_scan_into{
    "gc::exclusive_scan_into"};

GPUCONTAINERS_NAMESPACE_END
