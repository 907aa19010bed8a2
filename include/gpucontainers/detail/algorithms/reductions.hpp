// Reductions into a `device_scalar` or a `scalar_view`.
//
// Each takes an optional stream in front and is ordered like `copy`, so with a stream-ordered
// destination none waits. A source is any container, view, adaptor or bounded vector. The total
// starts from `init`, or from zero, and has the type that `op` returns until it is written. `op`
// must be associative and commutative; a floating-point result is the same on every run. A
// `device_scalar` takes on the overflow of its sources.
//
// They need nvcc or the host back end. Each throws `cuda_error` and `out_of_memory`.
#pragma once

#include <gpucontainers/detail/kernels/reduce_kernel.hpp>
#include <gpucontainers/detail/structures/device_call.hpp>
#include <gpucontainers/detail/structures/results/scalar_view.hpp>

#include <cuda/std/functional>
#include <type_traits>

GPUCONTAINERS_NAMESPACE_BEGIN
namespace detail {

/// The value type of a destination that a reduction can write.
template <class To, class T = typename To::value_type>
using scalar_value = std::enable_if_t<std::is_convertible_v<To&, scalar_view<T>>, T>;

/// `make_terms(sources...)` gives what is added up.
template <class T, bool MayWriteSources = false, class Op, class MakeTerms, class... From>
void fold_into(const named_stream& named, scalar_view<T> to, const T& init, const Op& op,
               const MakeTerms& make_terms, From&... from) {
  check_total<T>();
  const auto count = detail::count_of(from...);
  const auto work = [&](const bound_stream& on, const auto&... sources) {
    using terms = decltype(make_terms(sources...));
    detail::reduce_on_device(on, count,
                             fold<terms, T, accumulator<T, Op>>{make_terms(sources...), init, {op}},
                             scalar_output<T>{to.data().get(), gpucontainers_fault_of(to)});
  };
  detail::run_over_sources<MayWriteSources>(named, to.begin(), count.most, work,
                                            detail::first_of(from)...);
}

struct into_scalar {
  template <bool Fits>
  static void explain() {
    static_assert(
        Fits,
        "gpucontainers: write ([stream,] ranges..., to, ...), where 'to' is a gc::device_scalar or "
        "its view; for an answer on the host, call Thrust's algorithm or the scalar's value()");
  }
};

struct reduce_into_call : into_scalar {
  template <class From, class To, class Init, class Op>
  static takes_two<Op, scalar_value<To>> demand(From&, To&, const Init&, const Op&);

  template <class From, class To, class Op = cuda::std::plus<scalar_value<To>>,
            if_ranges<From> = nullptr>
  static void run(const named_stream& named, From& from, To& to, const scalar_value<To>& init = {},
                  const Op& op = {}) {
    const auto terms = [](auto first) { return plain_terms<decltype(first)>{first}; };
    detail::fold_into<scalar_value<To>>(named, to, init, op, terms, from);
  }
};

template <bool MayWriteSources>
struct transform_reduce_into_call : into_scalar {
  template <class From, class To, class Function, class... Init, require<sizeof...(Init) <= 1> = 0>
  static takes_elements<Function, From> demand(From&, To&, const Function&, const Init&...);
  template <class From, class To, class Function, class Init, class Op>
  static std::conjunction<takes_elements<Function, From>, takes_two<Op, scalar_value<To>>> demand(
      From&, To&, const Function&, const Init&, const Op&);

  template <class From, class To, class Function, class Op = cuda::std::plus<scalar_value<To>>,
            if_ranges<From> = nullptr>
  static void run(const named_stream& named, From& from, To& to, const Function& function,
                  const scalar_value<To>& init = {}, const Op& op = {}) {
    const auto terms = [&](auto first) {
      return mapped_terms<decltype(first), unpacking<Function>>{first, {function}};
    };
    detail::fold_into<scalar_value<To>, MayWriteSources>(named, to, init, op, terms, from);
  }
};

template <class T>
struct product_in {
  template <class A, class B>
  GPUCONTAINERS_DETAIL_KERNEL_CODE T operator()(const A& a, const B& b) const {
    if constexpr (std::is_arithmetic_v<A> && std::is_arithmetic_v<B> && std::is_arithmetic_v<T>) {
      // Wide enough for the factors and for the total.
      using wide = std::common_type_t<A, B, T>;
      return static_cast<T>(static_cast<wide>(a) * static_cast<wide>(b));
    } else {
      return static_cast<T>(a) * static_cast<T>(b);
    }
  }
};

template <class T, class Element>
inline constexpr bool is_cheap_function<product_in<T>, Element> = true;

struct inner_product_into_call : into_scalar {
  template <class A, class B, class To, class T = scalar_value<To>, if_sources<A, B> = nullptr>
  static void run(const named_stream& named, A& a, B& b, To& to) {
    const auto terms = [](auto left, auto right) {
      return paired_terms<decltype(left), decltype(right), product_in<T>>{left, right, {}};
    };
    detail::fold_into<T>(named, to, T{}, cuda::std::plus<T>(), terms, a, b);
  }
};

struct count_if_into_call : into_scalar {
  template <class From, class To, class Predicate>
  static takes_elements<Predicate, From> demand(From&, To&, const Predicate&);

  template <class From, class To, class Predicate, class = scalar_value<To>,
            if_ranges<From> = nullptr>
  static void run(const named_stream& named, From& from, To& to, const Predicate& predicate) {
    transform_reduce_into_call<false>::run(named, from, to,
                                           one_if<unpacking<Predicate>>{{predicate}});
  }
};

}  // namespace detail

/// `reduce_into([stream,] from, to [, init, op])`.
inline constexpr detail::with_optional_stream<detail::reduce_into_call> reduce_into{
    "gc::reduce_into"};

/// `transform_reduce_into([stream,] from, to, f [, init, op])` reduces `f(element)`. It calls `f`
/// once for each, with a plain reference, so one pass can update a `zip` and add up its change.
inline constexpr detail::with_optional_stream<detail::transform_reduce_into_call<true>>
    transform_reduce_into{"gc::transform_reduce_into"};

/// `inner_product_into([stream,] a, b, to)`. Throws `std::invalid_argument` for sizes that differ;
/// if either is a bounded vector, the shorter one counts.
inline constexpr detail::with_optional_stream<detail::inner_product_into_call> inner_product_into{
    "gc::inner_product_into"};

/// `count_if_into([stream,] from, to, predicate)`. Into a `bool` it tells whether there is any.
inline constexpr detail::with_optional_stream<detail::count_if_into_call> count_if_into{
    "gc::count_if_into"};

GPUCONTAINERS_NAMESPACE_END
