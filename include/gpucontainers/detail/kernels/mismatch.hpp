// Finding where two ranges differ, wherever each of them is.
#pragma once

#include <gpucontainers/detail/core/copies/read_on_host.hpp>
#include <gpucontainers/detail/kernels/device_comparable.hpp>

#if GPUCONTAINERS_CUDA_BACKEND && defined(__CUDACC__)
#include <gpucontainers/detail/kernels/element_reads.hpp>
#include <gpucontainers/detail/kernels/search_kernel.hpp>
#endif

#include <algorithm>
#include <cstddef>
#include <type_traits>

GPUCONTAINERS_DETAIL_BEGIN
inline namespace GPUCONTAINERS_DETAIL_BUILD {

/// Whether operators on a `T` run on the device. Those of a trivially copyable class may well be
/// host-only, and there is no way to ask; any other class already needs members that run there.
template <class T>
inline constexpr bool compares_on_device =
    has_kernels && !backend::device_is_host && (is_device_comparable<T>::value || !is_bytewise<T>);

struct are_equal {
  GPUCONTAINERS_DETAIL_ANY_CALLEE
  template <class A, class B>
  GPUCONTAINERS_HOST_DEVICE bool operator()(const A& a, const B& b) const {
    return a == b;
  }
};

struct are_equivalent {
  GPUCONTAINERS_DETAIL_ANY_CALLEE
  template <class A, class B>
  GPUCONTAINERS_HOST_DEVICE bool operator()(const A& a, const B& b) const {
    return !(a < b) && !(b < a);
  }
};

/// Calls `use(a, b, length)` with the CPU's access to two ranges of at most one chunk each.
template <class A, class B, class Use>
void read_both_on_host(const A& a, const B& b, std::size_t count, const Use& use) {
  detail::read_on_host(
      a, count, [&](const auto& a_values, std::size_t /*offset*/, std::size_t /*length*/) {
        detail::read_on_host(b, count,
                             [&](const auto& b_values, std::size_t /*offset*/, std::size_t length) {
                               use(a_values, b_values, length);
                             });
      });
}

/// The first index at which `Matches` fails, or `count`. Waits for both ranges' streams.
template <class Matches, class A, class B>
std::size_t first_mismatch(const A& a, const B& b, std::size_t count) {
  using a_value = value_type_of<A>;
  using b_value = value_type_of<B>;
  if (count == 0) return 0;
#if GPUCONTAINERS_CUDA_BACKEND && defined(__CUDACC__)
  if constexpr (iterator_space<A> == memory_space::device &&
                iterator_space<B> == memory_space::device && compares_on_device<a_value> &&
                compares_on_device<b_value>) {
    const bound_stream on = detail::first_stream(a).bound();
    if (on.device == detail::first_stream(b).bound().device) {
      const operands_of operands(detail::only_read(a), detail::only_read(b));
      // The search makes its own wait.
      ordered_call call(on, call_kind::step, &operands, "comparing containers");
      backend::refuse_capture(on.handle, "comparing containers");
      using test = pair_test<decltype(detail::for_kernel(a)), decltype(detail::for_kernel(b)),
                             negated<Matches>>;
      const std::size_t index =
          detail::search_to_host(on, count, test{detail::for_kernel(a), detail::for_kernel(b), {}});
      call.finish();
      return index;
    }
  }
#endif
  constexpr std::size_t chunk = (std::min)(chunk_elements<a_value>, chunk_elements<b_value>);
  std::size_t matched = 0;
  for (std::size_t offset = 0; offset < count && matched == offset; offset += chunk) {
    detail::read_both_on_host(
        detail::advanced(a, offset), detail::advanced(b, offset), (std::min)(chunk, count - offset),
        [&](const auto& a_values, const auto& b_values, std::size_t length) {
          const auto end = detail::advanced(a_values, length);
          const auto stop = std::mismatch(a_values, end, b_values, Matches{}).first;
          matched += static_cast<std::size_t>(stop - a_values);
        });
  }
  return matched;
}

/// Waits for both ranges' streams.
template <class A, class B>
bool has_same_elements(const A& a, const B& b) {
  return a.size() == b.size() &&
         detail::first_mismatch<are_equal>(a.begin(), b.begin(), a.size()) == a.size();
}

}  // namespace GPUCONTAINERS_DETAIL_BUILD
GPUCONTAINERS_DETAIL_END
