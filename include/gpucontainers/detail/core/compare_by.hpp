// Comparing elements by a key.
#pragma once

#include <gpucontainers/detail/core/key_order.hpp>

#include <cuda/std/functional>
#include <type_traits>

GPUCONTAINERS_NAMESPACE_BEGIN
namespace detail {

/// A pointer to a data member as a function object.
template <class Class, class Pointer>
struct member_key {
  Pointer member;

  GPUCONTAINERS_HOST_DEVICE const auto& operator()(const Class& element) const noexcept {
    return element.*member;
  }
};

/// Unlike `std::is_invocable`, this may look at a `__device__` function under every compiler.
template <class Key, class A, class B>
GPUCONTAINERS_HOST_DEVICE auto takes_both(Key& key, const A& a, const B& b, int)
    -> decltype(void(key(a)), void(key(b)), std::true_type());
template <class Key, class A, class B>
GPUCONTAINERS_HOST_DEVICE std::false_type takes_both(Key&, const A&, const B&, long);

/// What `by` returns. The sorts recognise it.
template <class Key, class Compare>
struct compare_by {
  mutable Key key;
  mutable Compare compare;

  GPUCONTAINERS_DETAIL_ANY_CALLEE
  template <class A, class B>
  GPUCONTAINERS_HOST_DEVICE bool operator()(const A& a, const B& b) const {
    constexpr bool fits = decltype(detail::takes_both(key, a, b, 0))::value;
    static_assert(fits,
                  "gpucontainers: give gc::by a member of these elements, or a function that takes "
                  "one element and returns its key");
    if constexpr (fits) {
      using value = remove_cvref_t<decltype(key(a))>;
      if constexpr (is_float_key<value> && is_radix_sorted<value, Compare> &&
                    std::is_same_v<value, remove_cvref_t<decltype(key(b))>>) {
        return key_order<value, Compare>()(key(a), key(b));
      } else {
        return compare(key(a), key(b));
      }
    } else {
      return false;
    }
  }
};

}  // namespace detail

/// Makes a comparison of elements from a comparison of their keys, for any algorithm on either
/// side. `key` is a pointer to a data member, or a function object that takes an element. If it
/// gives an integer other than `bool`, a `float`, a `double` or a tuple of integers, then under
/// `less` or `greater` the library's sorts compute it once and use a radix sort. NaNs are ordered
/// as the sorts order them. Never waits, and throws only what copying its arguments does.
///
///     thrust::sort(v.begin(), v.end(), by(&particle::cell));
template <class Key, class Compare = cuda::std::less<>>
[[nodiscard]] GPUCONTAINERS_HOST_DEVICE auto by(Key key, Compare compare = {}) {
  static_assert(!std::is_pointer_v<Key> && !std::is_member_function_pointer_v<Key> &&
                    !std::is_pointer_v<Compare>,
                "gpucontainers: a kernel cannot call a pointer to a function, so give gc::by a "
                "pointer to a data member, a lambda or a function object");
  return detail::compare_by<Key, Compare>{key, compare};
}

/// The same for a pointer to a data member.
template <class Class, class Member, class Compare = cuda::std::less<>,
          detail::require<!std::is_function_v<Member>> = 0>
[[nodiscard]] GPUCONTAINERS_HOST_DEVICE auto by(Member Class::*member, Compare compare = {}) {
  return gpucontainers::by(detail::member_key<Class, decltype(member)>{member}, compare);
}

GPUCONTAINERS_NAMESPACE_END
