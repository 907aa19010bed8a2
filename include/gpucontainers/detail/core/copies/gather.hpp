// Writing device elements from a range that device code can read.
//
// A writer is called as `write(to, argument)` in a kernel. Its `is_plain` says that copying bytes
// would have the same effect.
#pragma once

#include <gpucontainers/detail/core/iterators/iterator_operands.hpp>
#include <gpucontainers/detail/core/iterators/unwrap.hpp>
#include <gpucontainers/detail/runtime/launch_any_build.hpp>

#include <cstddef>
#include <cstdint>
#include <new>

GPUCONTAINERS_DETAIL_BEGIN

/// Constructs in uninitialised memory.
template <class T>
struct constructing_writer {
  static constexpr bool is_plain = is_bytewise<T>;

  template <class... Args>
  GPUCONTAINERS_DETAIL_KERNEL_CODE void operator()(T* to, Args&&... args) const {
    ::new (static_cast<void*>(to)) T(detail::argument_for<T>(static_cast<Args&&>(args))...);
  }
};

/// Stands in for a `T` whose own members need not be callable on the device.
template <class T>
struct alignas(T) GPUCONTAINERS_DETAIL_MAY_ALIAS bytes_of {
  using unit = std::conditional_t<alignof(T) % 4 == 0, std::uint32_t, unsigned char>;

  // NOLINTNEXTLINE(bugprone-sizeof-expression)
  static constexpr std::size_t unit_count = sizeof(T) / sizeof(unit);

  unit bytes[unit_count];
};

template <class T>
using copied_or_moved = std::conditional_t<std::is_const_v<T>, T&, T&&>;

/// Reads `from[i * Step]`, and moves from it if `Argument` is an rvalue reference.
template <class T, class Argument, int Step, class Writer>
struct write_from_pointer {
  T* to;
  std::remove_reference_t<Argument>* from;
  Writer write;

  GPUCONTAINERS_DETAIL_KERNEL_CODE void operator()(std::size_t i) const {
    write(to + i, static_cast<Argument>(from[static_cast<std::ptrdiff_t>(i) * Step]));
  }
};

template <class T, class It, class Writer>
struct write_from_iterator {
  T* to;
  It from;
  Writer write;

  GPUCONTAINERS_DETAIL_KERNEL_CODE void operator()(std::size_t i) const {
    auto&& element = *(from + static_cast<difference_of<It>>(i));
    write(to + i, detail::unwrap(element));
  }
};

template <class T>
struct destroy_element {
  T* first;

  GPUCONTAINERS_DETAIL_KERNEL_CODE void operator()(std::size_t i) const { first[i].~T(); }
};

/// What a kernel walks: a raw pointer where there is one, since host iterators are host-only.
template <class It>
auto for_kernel(const It& at) {
  constexpr bool is_pinned = iterator_space<It> == memory_space::pinned;
  if constexpr (layout_of<It>::is_contiguous) {
    auto* const address = layout_of<It>::address(at);
    return is_pinned ? static_cast<decltype(address)>(backend::device_address(address)) : address;
  } else if constexpr (is_pinned && is_grid_iterator<It>) {
    const typename remove_cvref_t<decltype(at.source())>::base_iterator first(
        at.base().kernel_address(), gpucontainers_stream_of(at.base()));
    return It(first, at.source().shape) + at.index();
  } else {
    return at;
  }
}

template <class It>
using kernel_iterator = decltype(detail::for_kernel(std::declval<const It&>()));

/// Queues one kernel, ordered both ways with the containers under `from`.
template <class T, class It, class Writer>
void gather(const bound_stream& on, T* to, const It& from, std::size_t count, const Writer& write) {
  detail::check_reach(to);
  detail::check_reach_of(from);
  const auto run = [&](const auto& body) {
    detail::run_call<call_kind::step>(
        on, [&] { detail::launch_any_build(on, count, body); }, detail::only_read(from));
  };
  using source = value_type_of<It>;
  if constexpr (is_linear<It>) {
    constexpr int step = layout_of<It>::is_reversed ? -1 : 1;
    const source* const address = layout_of<It>::address(from);
    if constexpr (Writer::is_plain && std::is_same_v<source, T>) {
      using bytes = bytes_of<T>;
      run(write_from_pointer<bytes, const bytes&, step, constructing_writer<bytes>>{
          reinterpret_cast<bytes*>(to), reinterpret_cast<const bytes*>(address), {}});
    } else {
      run(write_from_pointer<T, const source&, step, Writer>{to, address, write});
    }
  } else {
    run(write_from_iterator<T, It, Writer>{to, from, write});
  }
}

GPUCONTAINERS_DETAIL_END
