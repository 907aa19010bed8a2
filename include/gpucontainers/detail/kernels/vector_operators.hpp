// Comparing, swapping and erasing from vectors. All are found by argument-dependent look-up.
#pragma once

#include <gpucontainers/detail/core/vector/basic_vector.hpp>
#include <gpucontainers/detail/kernels/mismatch.hpp>

#include <algorithm>
#include <type_traits>
#include <vector>

#if GPUCONTAINERS_DETAIL_HAS_KERNELS
#include <thrust/remove.h>
#endif

GPUCONTAINERS_NAMESPACE_BEGIN
namespace detail {

/// One of ours and any vector, in either order and of any element types.
template <class A, class B>
using if_comparable = require_per_compiler<(is_own_vector<A> && is_any_vector<B>) ||
                                           (is_any_vector<A> && is_own_vector<B>)>;

inline namespace GPUCONTAINERS_DETAIL_BUILD {

/// Compares the first elements that are not `Matches`, or else the sizes.
template <class Matches, class Result, class A, class B, class Compare>
Result compare_lexicographically(const A& a, const B& b, const Compare& compare) {
  const std::size_t common = (std::min)(a.size(), b.size());
  const std::size_t index = detail::first_mismatch<Matches>(a.begin(), b.begin(), common);
  Result result = compare(a.size(), b.size());
  detail::read_both_on_host(detail::advanced(a.begin(), index), detail::advanced(b.begin(), index),
                            index < common ? 1 : 0,
                            [&](const auto& a_value, const auto& b_value, std::size_t /*length*/) {
                              result = compare(*a_value, *b_value);
                            });
  return result;
}

}  // namespace GPUCONTAINERS_DETAIL_BUILD

// Each comparison waits for both vectors' streams and throws `cuda_error`.

template <class A, class B, if_comparable<A, B> = nullptr>
bool operator==(const A& a, const B& b) {
  return detail::has_same_elements(a, b);
}

template <class A, class B, if_comparable<A, B> = nullptr>
bool operator!=(const A& a, const B& b) {
  return !(a == b);
}

template <class A, class B, if_comparable<A, B> = nullptr>
bool operator<(const A& a, const B& b) {
  return detail::compare_lexicographically<are_equivalent, bool>(a, b, std::less<>{});
}

template <class A, class B, if_comparable<A, B> = nullptr>
bool operator>(const A& a, const B& b) {
  return b < a;
}

template <class A, class B, if_comparable<A, B> = nullptr>
bool operator<=(const A& a, const B& b) {
  return !(b < a);
}

template <class A, class B, if_comparable<A, B> = nullptr>
bool operator>=(const A& a, const B& b) {
  return !(a < b);
}

#ifdef __cpp_lib_three_way_comparison
template <
    class A, class B, if_comparable<A, B> = nullptr,
    class Result = std::compare_three_way_result_t<typename A::value_type, typename B::value_type>>
Result operator<=>(const A& a, const B& b) {
  using matches =
      std::conditional_t<std::is_same_v<Result, std::weak_ordering>, are_equivalent, are_equal>;
  return compare_lexicographically<matches, Result>(a, b, std::compare_three_way{});
}
#endif

template <class T>
struct equals_value {
  T value;

  template <class U>
  GPUCONTAINERS_HOST_DEVICE bool operator()(const U& element) const {
    return are_equal{}(element, value);
  }
};

template <bool OnDevice, class V, class Predicate, class = this_build>
std::size_t erase_matching(V& vector, Predicate matches) {
  const std::size_t before = vector.size();
  if (before == 0) return 0;
  if constexpr (V::space != memory_space::device || backend::device_is_host) {
    vector.synchronize();
    auto* const first = detail::raw_address(vector.data());
    const auto kept = std::remove_if(first, first + before, matches) - first;
    vector.erase(vector.begin() + kept, vector.end());
#if GPUCONTAINERS_DETAIL_HAS_KERNELS
  } else if constexpr (OnDevice) {
    const device_guard guard(vector.stream().device());
    backend::refuse_capture(vector.stream().get(), "erasing by value");
    vector.erase(thrust::remove_if(vector.policy(), vector.begin(), vector.end(), matches),
                 vector.end());
#endif
  } else {
    std::vector<typename V::value_type> values = vector;
    values.erase(std::remove_if(values.begin(), values.end(), matches), values.end());
    vector.assign_range(values);
  }
  return before - vector.size();
}

}  // namespace detail

/// As the member `swap`.
template <template <class, class> class Vector, class T, class A,
          detail::require<detail::is_own_vector<Vector<T, A>>> = 0>
void swap(Vector<T, A>& a, Vector<T, A>& b) noexcept(noexcept(a.swap(b))) {
  a.swap(b);
}

/// Erases the elements that match and returns how many. For device elements under nvcc, `matches`
/// runs on the device; from a host compiler they go through the host. Waits for the stream. Throws
/// `cuda_error` and `out_of_memory`.
template <class V, class Predicate,
          detail::require_per_compiler<detail::is_own_vector<V>> = nullptr>
std::size_t erase_if(V& vector, Predicate matches) {
  return detail::erase_matching<detail::has_kernels>(vector, matches);
}

/// Erases the elements equal to `value` and returns how many. Waits and throws as `erase_if` does.
template <class V, class U = typename V::value_type,
          detail::require_per_compiler<detail::is_own_vector<V>> = nullptr>
std::size_t erase(V& vector, const U& value) {
  using plain = std::decay_t<decltype(detail::value_of(value))>;
  using T = typename V::value_type;
  // An operator between one of CCCL's classes and one of the user's may be host-only.
  constexpr bool is_mixed =
      std::is_class_v<T> && detail::is_bytewise<T> && !is_device_comparable<plain>::value;
  return detail::erase_matching<(detail::compares_on_device<T> && !is_mixed)>(
      vector, detail::equals_value<plain>{detail::value_of(value)});
}

GPUCONTAINERS_NAMESPACE_END
