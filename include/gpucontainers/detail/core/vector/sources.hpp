// Descriptions of where new elements come from. Every operation that adds elements is written once
// over these. Those whose code differs with and without kernels have a type for each.
#pragma once

#include <gpucontainers/detail/core/iterators/iterator_operands.hpp>

#include <memory>
#include <tuple>
#include <type_traits>

GPUCONTAINERS_DETAIL_BEGIN

struct from_nothing {};

template <unsigned char Byte>
struct from_bytes {};

/// What checked mode writes where the caller asked for nothing.
using from_poison = from_bytes<poison_byte>;

using from_unwritten = std::conditional_t<is_checked, from_poison, from_nothing>;

inline namespace GPUCONTAINERS_DETAIL_BUILD {

struct from_default {};

/// Copies of one value.
template <class T>
struct from_copies {
  const T& value;
};

template <class It>
struct from_iterator {
  It first;
};

}  // namespace GPUCONTAINERS_DETAIL_BUILD

/// One value, moved from unless `T` is const.
template <class T>
struct from_value {
  T& value;
};

/// One element, built in place.
template <class... Args>
struct from_arguments {
  std::tuple<Args&...> arguments;

  /// Calls `use(arguments...)`, each with its original value category.
  template <class Use>
  decltype(auto) forward_to(Use&& use) const {
    return std::apply(
        [&](auto&... values) -> decltype(auto) { return use(std::forward<Args>(values)...); },
        arguments);
  }
};

/// Elements in the same kind of memory as the destination, which are moved from.
template <class T>
struct from_moved {
  T* first;
};

template <class T>
using from_default_init =
    std::conditional_t<std::is_trivially_default_constructible_v<T>, from_unwritten, from_default>;

template <class T>
constexpr from_unwritten from_no_init() noexcept {
  static_assert(is_bytewise<T>,
                "gpucontainers: no_init needs trivially copyable elements; use default_init");
  return {};
}

/// An iterator over what a source reads, if that could be elements of a vector in `Space`.
/// Host values cannot be device elements.
template <memory_space Space, class T, require<Space != memory_space::device> = 0>
const T* possible_alias(const from_copies<T>& source) {
  return std::addressof(source.value);
}

template <memory_space Space, class T, require<Space != memory_space::device> = 0>
const T* possible_alias(const from_value<T>& source) {
  return std::addressof(source.value);
}

/// An argument can refer to an element in ways that cannot be seen, which null stands for.
template <memory_space Space, class... Args>
const char* possible_alias(const from_arguments<Args...>& /*source*/) {
  return nullptr;
}

template <memory_space Space, class It,
          require<Space != memory_space::device || backend::device_is_host ||
                  iterator_space<It> != memory_space::pageable || !is_linear<It>> = 0>
const It& possible_alias(const from_iterator<It>& source) {
  return source.first;
}

GPUCONTAINERS_DETAIL_END
