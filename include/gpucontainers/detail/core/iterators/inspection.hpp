// What the library can tell about a caller's iterator: how it steps and where its elements are.
#pragma once

#include <gpucontainers/detail/core/iterators/indexed_iterator.hpp>
#include <gpucontainers/detail/core/iterators/reverse_iterator.hpp>
#include <gpucontainers/detail/core/iterators/traits.hpp>
#include <gpucontainers/detail/core/iterators/vector_iterator.hpp>
#include <gpucontainers/detail/memory/element_traits.hpp>

#include <thrust/iterator/iterator_traits.h>
#include <thrust/iterator/reverse_iterator.h>
#include <thrust/type_traits/is_contiguous_iterator.h>

#include <algorithm>
#include <cuda/std/iterator>
#include <iterator>
#include <memory>
#include <type_traits>

GPUCONTAINERS_DETAIL_BEGIN

template <class It>
using category_of = typename iterator_traits<It>::iterator_category;
template <class It>
using value_type_of = std::remove_cv_t<typename iterator_traits<It>::value_type>;
template <class It>
using system_of = typename thrust::iterator_system<It>::type;

template <class It>
inline constexpr bool is_iterator = is_detected<category_of, It>;
/// Before C++20 it is an error to ask the traits about a pointer to `void`.
template <class T>
inline constexpr bool is_iterator<T*> = std::is_object_v<T>;

/// Goes ahead of any other constraint on an overload that a user's own call may find.
template <class... Its>
using if_iterators = require<(is_iterator<Its> && ...)>;

template <class It>
using random_access_concept =
    std::enable_if_t<std::is_convertible_v<concept_of<It>, std::random_access_iterator_tag>>;

/// The concept finds adaptors that return values or proxies, whose category has to say "input" or
/// "output".
template <class It>
inline constexpr bool is_random_access =
    std::is_convertible_v<category_of<It>, std::random_access_iterator_tag> ||
    is_detected<random_access_concept, It> || cuda::std::random_access_iterator<It>;

template <class It>
inline constexpr bool is_multi_pass =
    is_random_access<It> || std::is_convertible_v<category_of<It>, std::forward_iterator_tag>;

/// Computed on the fly, like a counting iterator, so either side can read it.
template <class It>
inline constexpr bool is_generated = std::is_same_v<system_of<It>, thrust::any_system_tag>;

/// Whether the elements lie side by side, and in which direction the iterator walks them.
template <class It, class = void>
struct layout_of {
  static constexpr bool is_contiguous = thrust::is_contiguous_iterator_v<It>;
  static constexpr bool is_reversed = false;
  using plain_iterator = It;

  /// The address of `*at`.
  static auto* address(const It& at) noexcept {
    if constexpr (is_detected<own_address_of, It>) {
      return detail::raw_address(at);
    } else if constexpr (std::is_pointer_v<It>) {
      return at;
    } else if constexpr (std::is_reference_v<decltype(*at)>) {
      const scoped_value no_wait(this_thread().only_takes_addresses, true);
      return std::addressof(*at);
    } else {
      return thrust::raw_pointer_cast(&*at);
    }
  }
};

template <class Base>
struct reversed_layout {
  static constexpr bool is_contiguous = false;
  static constexpr bool is_reversed = layout_of<Base>::is_contiguous;
  using plain_iterator = Base;

  template <class It>
  static auto* address(const It& at) noexcept {
    return layout_of<Base>::address(at.base() - 1);
  }
};

template <class It>
struct layout_of<It, std::void_t<reversed_base<It>>> : reversed_layout<reversed_base<It>> {};

/// Moving plain bytes is copying them.
template <class Base>
struct layout_of<std::move_iterator<Base>> {
  static constexpr bool is_contiguous =
      layout_of<Base>::is_contiguous && is_bytewise<value_type_of<Base>>;
  static constexpr bool is_reversed = false;
  using plain_iterator = Base;

  static auto* address(const std::move_iterator<Base>& at) noexcept {
    return layout_of<Base>::address(at.base());
  }
};

template <class It>
inline constexpr bool is_linear = layout_of<It>::is_contiguous || layout_of<It>::is_reversed;

/// Whether `It` walks a strided box of memory, which a flat range is too.
template <class It>
inline constexpr bool is_regional = layout_of<It>::is_contiguous || is_grid_iterator<It>;

/// Whether `count` cells from `first` are its whole grid, and so have a shape and not only a
/// length.
template <class It>
bool is_whole_grid(const It& first, std::size_t count) noexcept {
  return first.index() == 0 && first.source().shape.size() == count;
}

template <class A, class B>
bool have_same_extents(const A& a, const B& b) noexcept {
  const auto& extent = a.source().shape.extent;
  return std::equal(extent, extent + 3, b.source().shape.extent);
}

template <class T, memory_space Space>
constexpr memory_space space_of(const vector_iterator<T, Space>* /*type*/) {
  return Space;
}

/// The memory behind an iterator. A device adaptor counts as device memory whatever it wraps.
template <class It>
constexpr memory_space space_of(const It* /*type*/) {
  using plain = typename layout_of<It>::plain_iterator;
  if constexpr (!std::is_same_v<plain, It>) {
    return detail::space_of(static_cast<const plain*>(nullptr));
  } else if constexpr (is_grid_iterator<It>) {
    return detail::space_of(static_cast<decltype(&std::declval<const It&>().base())>(nullptr));
  } else if constexpr (is_generated<It> || std::is_same_v<system_of<It>, thrust::host_system_tag> ||
                       !std::is_convertible_v<system_of<It>, thrust::device_system_tag>) {
    return memory_space::pageable;
  } else {
    return is_linear<It> && std::is_reference_v<reference_of<It>> ? memory_space::managed
                                                                  : memory_space::device;
  }
}

template <class It>
inline constexpr memory_space iterator_space = detail::space_of(static_cast<const It*>(nullptr));

/// Whether `It` walks forward over `T`s that can be copied as one run of bytes.
template <class It, class T>
inline constexpr bool is_byte_run_of =
    layout_of<It>::is_contiguous&& std::is_same_v<value_type_of<It>, T>&& is_bytewise<T>;

template <class It>
It advanced(It at, std::size_t steps) {
  const auto distance = static_cast<difference_of<It>>(steps);
  if constexpr (is_random_access<It>) {
    return at + distance;
  } else {
    return std::next(at, distance);
  }
}

GPUCONTAINERS_DETAIL_END
