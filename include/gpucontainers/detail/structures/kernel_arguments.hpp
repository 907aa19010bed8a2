// Turning the arguments of `launch` into the parameters of a kernel.
#pragma once

#include <gpucontainers/detail/core/copies/gather.hpp>
#include <gpucontainers/detail/grid/grid_view.hpp>
#include <gpucontainers/detail/structures/results/scalar_view.hpp>
#include <gpucontainers/detail/structures/view_operand.hpp>

#include <cstddef>
#include <stdexcept>
#include <type_traits>
#include <utility>

GPUCONTAINERS_DETAIL_BEGIN

template <class Parameter>
using element_of = typename Parameter::element_type;

/// Whether the kernel may write through a parameter, as far as its type tells.
template <class Parameter>
constexpr bool may_write_through() {
  if constexpr (std::is_pointer_v<Parameter>) {
    return !std::is_const_v<std::remove_pointer_t<Parameter>>;
  } else if constexpr (is_detected<element_of, Parameter>) {
    return !std::is_const_v<element_of<Parameter>>;
  } else {
    return true;
  }
}

template <class Mirror>
using mirror_read = decltype(std::declval<Mirror&>().device_read());

/// A container's view, a mirror's access, or any other argument as it is.
template <bool MayWrite, class Argument, class = this_build>
decltype(auto) viewed(Argument& argument) {
  if constexpr (!is_detected<mirror_read, Argument>) {
    if constexpr (is_detected<view_of, Argument>) {
      return argument.view();
    } else {
      return std::as_const(argument);
    }
  } else if constexpr (MayWrite && !std::is_const_v<Argument>) {
    return argument.device_write();
  } else {
    return argument.device_read();
  }
}

// `plain_form(view)` is a view with no stream, as a kernel reaches it. Pageable memory has none.

template <class T, memory_space Space, require<Space != memory_space::pageable> = 0>
cuda::std::span<T> plain_form(const basic_span<T, Space>& view) {
  return device_span<T>(view).raw();
}

template <class T, int Rank, memory_space Space, bool DenseRows,
          require<Space != memory_space::pageable> = 0>
raw_grid_view<T, Rank, DenseRows> plain_form(const grid_view<T, Rank, Space, DenseRows>& view) {
  return grid_view<T, Rank, memory_space::device, DenseRows>(view).raw();
}

// `pointer_form(view)` is its first element, where the others follow that side by side.

template <class T, memory_space Space, require<Space != memory_space::pageable> = 0>
T* pointer_form(const vector_iterator<T, Space>& first) {
  return first.kernel_address();
}

template <class T, memory_space Space>
auto pointer_form(const basic_span<T, Space>& view)
    -> decltype(detail::pointer_form(view.begin())) {
  return detail::pointer_form(view.begin());
}

template <class T>
T* pointer_form(const scalar_view<T>& view) {
  return view.data().get();
}

template <class T, int Rank, memory_space Space, require<Space != memory_space::pageable> = 0>
T* pointer_form(const grid_view<T, Rank, Space, true>& view) {
  const std::size_t row_bytes = view.cols() * sizeof(T);
  if ((view.rows() > 1 && view.pitch() != row_bytes) ||
      (view.planes() > 1 && view.stride(0) != view.rows() * row_bytes)) {
    throw_error<std::invalid_argument>(
        "a matrix or volume with padding cannot be a kernel's pointer; make the parameter a raw "
        "view, or pass its first row and its pitch");
  }
  return detail::plain_form(view).data();
}

template <template <class> class Pointer, class T, class Reference>
T* pointer_form(const fancy_pointer<Pointer, T, Reference>& address) {
  return address.get();
}

template <class View, class Parameter>
using converts_as_plain = require<
    std::is_convertible_v<decltype(detail::plain_form(std::declval<const View&>())), Parameter>>;
template <class View, class Parameter>
using converts_as_pointer = require<
    std::is_convertible_v<decltype(detail::pointer_form(std::declval<const View&>())), Parameter>>;

template <class Parameter, class Argument>
using view_for =
    decltype(detail::viewed<may_write_through<Parameter>()>(std::declval<Argument&>()));

/// A plain view would take any contiguous range, whatever its memory.
template <class View, class Parameter>
inline constexpr bool converts_as_it_is = std::is_convertible_v<const View&, Parameter>;
template <class T, memory_space Space, class U, std::size_t Extent>
inline constexpr bool converts_as_it_is<basic_span<T, Space>, cuda::std::span<U, Extent>> = false;

template <class Parameter, class Argument, class View = std::decay_t<view_for<Parameter, Argument>>>
inline constexpr bool fits_parameter =
    converts_as_it_is<View, Parameter> || is_detected<converts_as_plain, View, Parameter> ||
    is_detected<converts_as_pointer, View, Parameter>;

template <class View>
bool is_empty_span(const View& /*view*/) noexcept {
  return false;
}
template <class T, memory_space Space>
bool is_empty_span(const basic_span<T, Space>& view) noexcept {
  return view.empty();
}

/// One argument, ready for the launch.
template <class Parameter, class Operand>
struct kernel_argument {
  Parameter parameter;
  accessed<Operand> access;
};

template <class Parameter, class View>
Parameter converted(const View& view) {
  if constexpr (is_detected<converts_as_plain, View, Parameter>) {
    return detail::plain_form(view);
  } else if constexpr (converts_as_it_is<std::decay_t<const View>, Parameter>) {
    return static_cast<Parameter>(view);
  } else {
    return detail::pointer_form(view);
  }
}

template <class Parameter, class Argument, class = this_build>
auto prepare_argument(Argument& argument) {
  const auto& view = detail::viewed<may_write_through<Parameter>()>(argument);
  kernel_argument<Parameter, decltype(detail::operand_of(view))> ready{
      detail::converted<Parameter>(view),
      {detail::operand_of(view), may_write_through<Parameter>()}};
  ready.access.is_empty = detail::is_empty_span(view);
  if constexpr (!std::is_pointer_v<Parameter>)
    detail::note_size_use(argument, ready.access.argument);
  // A view of columns or of rows tells by its iterators.
  const operands_of shown(detail::operand_of(ready.parameter));
  if (shown.first_queued() != nullptr) {
    ready.access.may_be_written = false;
    for (const operand& each : shown) ready.access.may_be_written |= each.may_be_written;
  }
  return ready;
}

GPUCONTAINERS_DETAIL_END
