// Reads the optional extras of an allocator.
#pragma once

#include <gpucontainers/detail/runtime/memory_space.hpp>
#include <gpucontainers/detail/runtime/streams/bound_stream.hpp>

#include <thrust/iterator/iterator_traits.h>

#include <cstddef>
#include <iterator>
#include <memory>
#include <type_traits>

GPUCONTAINERS_NAMESPACE_BEGIN
namespace detail {

template <class A>
using declared_space =
    std::enable_if_t<std::is_same_v<std::remove_cv_t<decltype(A::space)>, memory_space>>;

template <class A>
using declared_system = typename A::system_type;

template <class Pointer>
using pointer_system = typename thrust::iterator_system<Pointer>::type;

template <class A>
using stream_forms = decltype(std::declval<A&>().deallocate(
    std::declval<stream_ref>(),
    std::declval<A&>().allocate(std::declval<stream_ref>(), std::size_t{}), std::size_t{}));

/// The base of an allocator whose `allocate(stream, n)` may give a block that is still in use.
struct allocates_in_stream_order {};

template <class A>
using expand_form = decltype(std::declval<A&>().try_expand(
    std::declval<typename std::allocator_traits<A>::pointer>(), std::size_t{}, std::size_t{}));

template <class A>
using shrink_form = decltype(std::declval<A&>().try_shrink(
    std::declval<typename std::allocator_traits<A>::pointer>(), std::size_t{}, std::size_t{}));

template <class A, class... Stream>
using pitched_form = decltype(std::declval<A&>().allocate_pitched(std::declval<Stream>()...,
                                                                  std::size_t{}, std::size_t{}));

template <class System, class Pointer>
constexpr memory_space space_of_system() {
  using reference = typename std::iterator_traits<Pointer>::reference;
  if (!std::is_convertible_v<System, thrust::device_system_tag>) return memory_space::pageable;
  // Thrust's universal pointers are the device-side ones that give real references.
  return std::is_class_v<Pointer> && std::is_reference_v<reference> ? memory_space::managed
                                                                    : memory_space::device;
}

template <class A, memory_space PlainSpace>
constexpr memory_space space_of_allocator() {
  using pointer = typename std::allocator_traits<A>::pointer;
  if constexpr (is_detected<declared_space, A>) {
    return A::space;
  } else if constexpr (std::is_same_v<A, std::allocator<typename A::value_type>>) {
    return memory_space::pageable;
  } else if constexpr (is_detected<declared_system, A>) {
    return space_of_system<typename A::system_type, pointer>();
  } else if constexpr (std::is_class_v<pointer> && is_detected<pointer_system, pointer>) {
    return space_of_system<pointer_system<pointer>, pointer>();
  } else {
    return PlainSpace;
  }
}

}  // namespace detail

/// `std::allocator_traits`, plus the extras that a GPU container looks for in an allocator.
/// `PlainSpace` is where the memory of an allocator that gives no hint is taken to be; each
/// container passes its own kind.
///
///     auto block = allocator_traits<A>::allocate(allocator, stream, n);
template <class A, memory_space PlainSpace = memory_space::pageable>
struct allocator_traits : std::allocator_traits<A> {
  using typename std::allocator_traits<A>::pointer;
  using std::allocator_traits<A>::allocate;
  using std::allocator_traits<A>::deallocate;

  /// `A::space`; else what the Thrust system of `A` or of its pointer implies; else `PlainSpace`.
  static constexpr memory_space space = detail::space_of_allocator<A, PlainSpace>();

  /// Whether `A` has both `allocate(stream, n)` and `deallocate(stream, p, n)`.
  static constexpr bool is_stream_ordered = detail::is_detected<detail::stream_forms, A>;

  /// Memory for work queued on `stream` from now on. Waits and throws as the allocator does.
  [[nodiscard]] static pointer allocate(A& allocator, stream_ref stream, std::size_t count) {
    if constexpr (is_stream_ordered) {
      return allocator.allocate(stream, count);
    } else {
      return allocator.allocate(count);
    }
  }

  /// Whether `A` has `try_expand(p, old_n, new_n)`.
  static constexpr bool can_expand = detail::is_detected<detail::expand_form, A>;

  /// Whether `A` has `try_shrink(p, old_n, new_n)`.
  static constexpr bool can_shrink = detail::is_detected<detail::shrink_form, A>;

  /// Grows a block where it is, or returns false. Waits and throws as the allocator does.
  static bool try_expand([[maybe_unused]] A& allocator, [[maybe_unused]] pointer block,
                         [[maybe_unused]] std::size_t old_count,
                         [[maybe_unused]] std::size_t new_count) {
    if constexpr (can_expand)
      return allocator.try_expand(block, old_count, new_count);
    else
      return false;
  }

  /// Shrinks a block where it is, or returns false. No work may still use the part that goes. Waits
  /// and throws as the allocator does.
  static bool try_shrink([[maybe_unused]] A& allocator, [[maybe_unused]] pointer block,
                         [[maybe_unused]] std::size_t old_count,
                         [[maybe_unused]] std::size_t new_count) {
    if constexpr (can_shrink)
      return allocator.try_shrink(block, old_count, new_count);
    else
      return false;
  }

  /// Whether `A` has `allocate_pitched(rows, cols)`.
  static constexpr bool is_pitched = detail::is_detected<detail::pitched_form, A>;

  /// A `pitched_ptr`, to be freed as `rows * pitch / sizeof(T)` elements. Waits and
  /// throws as the allocator does.
  [[nodiscard]] static auto allocate_pitched(A& allocator, std::size_t rows, std::size_t cols) {
    return allocator.allocate_pitched(rows, cols);
  }

  /// The same, for work queued on `stream` from now on.
  [[nodiscard]] static auto allocate_pitched(A& allocator, stream_ref stream, std::size_t rows,
                                             std::size_t cols) {
    if constexpr (is_stream_ordered && detail::is_detected<detail::pitched_form, A, stream_ref>) {
      return allocator.allocate_pitched(stream, rows, cols);
    } else {
      return allocator.allocate_pitched(rows, cols);
    }
  }

  /// Frees behind the work now in `stream`. For an allocator without the stream forms that means
  /// waiting for the stream, which throws `cuda_error`.
  static void deallocate(A& allocator, stream_ref stream, pointer block, std::size_t count) {
    if constexpr (is_stream_ordered) {
      allocator.deallocate(stream, block, count);
    } else {
      detail::bound_stream::ordered_on(stream).wait();
      allocator.deallocate(block, count);
    }
  }
};

GPUCONTAINERS_NAMESPACE_END
