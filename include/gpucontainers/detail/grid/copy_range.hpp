// Copying and filling ranges, wherever each of them is.
#pragma once

#include <gpucontainers/detail/grid/fill_cells.hpp>
#include <gpucontainers/detail/grid/transform_range.hpp>

#include <algorithm>
#include <cstddef>

GPUCONTAINERS_DETAIL_BEGIN
inline namespace GPUCONTAINERS_DETAIL_BUILD {

/// Assigns to existing elements; see gather.hpp.
template <class T>
struct assigning_writer {
  static constexpr bool is_plain = is_bytewise<T>;

  template <class Value>
  GPUCONTAINERS_DETAIL_KERNEL_CODE void operator()(T* to, Value&& value) const {
    *to = detail::argument_for<T>(static_cast<Value&&>(value));
  }
};

/// Gives the value at an address, whatever it is asked.
template <class T>
struct always {
  const T* value;

  GPUCONTAINERS_HOST_DEVICE const T& operator()() const noexcept { return *value; }
};

/// Whether the CPU assigns to `To`. On the host back end it can, and assignments may throw.
template <class To>
inline constexpr bool is_written_on_host = is_read_in_place<To>;

/// As in Thrust, an output iterator that either side can write is written where the source is.
template <class To, class From>
inline constexpr bool is_written_by_source =
    has_kernels&& is_generated<To>&& iterator_space<From> == memory_space::device;

/// Copies plain bytes to a grid that is not pageable, or from one to any regional range.
template <class From, class To>
void copy_cells(const bound_stream& on, std::size_t count, const From& from, const To& to) {
  using T = value_type_of<To>;
  if constexpr (is_regional<From> && std::is_same_v<value_type_of<From>, T>) {
    if (const auto both = detail::regions_of(count, to, from)) {
      return detail::copy_region(on, (*both)[0], (*both)[1], copy_kernel_for<T>());
    }
  }
  const device_scratch<T> packed(on, count);
  detail::write_on_device(on, packed.get(), from, count, constructing_writer<T>{});
  if constexpr (is_grid_iterator<To>) {
    gpucontainers_copy_to_cells(on, to, count, packed.get(), memory_space::device);
  } else {
    detail::copy_flat(on, layout_of<To>::address(to), iterator_space<To>, packed.get(),
                      memory_space::device, count * sizeof(T));
  }
}

/// `to[i] = from[i]` as one call on `on`.
template <class From, class To>
void copy_range(const bound_stream& on, std::size_t count, const From& from, const To& to) {
  using T = value_type_of<To>;
  constexpr bool is_flat = layout_of<To>::is_contiguous;
  static constexpr bool is_stream_copy = is_flat && is_byte_run_of<From, T> &&
                                         iterator_space<From> != memory_space::pageable &&
                                         iterator_space<To> != memory_space::pageable;
  constexpr bool is_same_bytes = is_regional<From> && std::is_same_v<value_type_of<From>, T>;
  // Between host-side ranges the stream is used only if neither is pageable.
  constexpr bool is_grid_copy =
      is_bytewise<T> && is_regional<To> &&
      (is_grid_iterator<To> || (is_grid_iterator<From> && is_same_bytes)) &&
      (!is_written_on_host<To> ||
       (is_same_bytes &&
        (!is_read_in_place<From> || (iterator_space<From> != memory_space::pageable &&
                                     iterator_space<To> != memory_space::pageable))));
  if constexpr (is_grid_copy) {
    detail::run_call(
        on, [&] { detail::copy_cells(on, count, from, to); }, to, detail::only_read(from));
  } else if constexpr (is_stream_copy || (is_flat && !is_written_on_host<To>)) {
    T* const target = layout_of<To>::address(to);
    const auto work = [&] {
      if constexpr (!is_stream_copy) detail::check_reach(target);
      detail::write_on_device(on, target, from, count, assigning_writer<T>{});
    };
    detail::run_call(on, work, to);
  } else if constexpr (is_written_on_host<To> && !is_written_by_source<To, From>) {
    detail::wait_for_operands(on, to);
    detail::assign_on_host(from, count, to);
  } else {
    detail::transform_range(on, count, pass_on{}, to, from);
  }
}

/// `to[i] = value` as one call on `on`.
template <class To>
void fill_range(const bound_stream& on, std::size_t count, const To& to,
                const value_type_of<To>& value) {
  using T = value_type_of<To>;
  constexpr bool takes_bytes = is_bytewise<T> && (is_linear<To> || is_grid_iterator<To>);
  if constexpr (takes_bytes && iterator_space<To> != memory_space::pageable) {
    // With a stream the GPU fills host-accessible memory too, so that the call can be queued.
    if (on.is_ordered || iterator_space<To> == memory_space::device) {
      const auto work = [&] {
        detail::check_reach_of(to);
        if constexpr (is_grid_iterator<To>) {
          detail::fill_cells(on, count, detail::for_kernel(to), value);
        } else {
          const To lowest = detail::advanced(to, layout_of<To>::is_reversed ? count - 1 : 0);
          const vector_iterator<T, iterator_space<To>> first(layout_of<To>::address(lowest), on);
          detail::fill_values(on, first.kernel_address(), value, count);
        }
      };
      return detail::run_call(on, work, to);
    }
  }
  if constexpr (is_written_on_host<To>) {
    detail::wait_for_operands(on, to);
    std::fill_n(to, count, value);
  } else if constexpr (!takes_bytes) {
    const auto assign_each = [&](const T* image) {
      detail::check_reach_of(to);
      detail::launch_transform(on, count, always<T>{image}, detail::for_kernel(to));
    };
    detail::run_call(
        on, [&] { detail::with_device_image(on, std::addressof(value), 1, assign_each); }, to);
  }
}

}  // namespace GPUCONTAINERS_DETAIL_BUILD
GPUCONTAINERS_DETAIL_END
