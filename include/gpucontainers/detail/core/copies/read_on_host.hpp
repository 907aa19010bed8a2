// Giving the CPU the values of any range.
#pragma once

#include <gpucontainers/detail/core/copies/gather.hpp>
#include <gpucontainers/detail/memory/scratch.hpp>
#include <gpucontainers/detail/runtime/streams/run_call.hpp>

#include <algorithm>
#include <cstddef>
#include <cstring>

GPUCONTAINERS_DETAIL_BEGIN
inline namespace GPUCONTAINERS_DETAIL_BUILD {

/// Whether the CPU reads `It` in place. On the host back end it could read anything, but plain
/// bytes go the same way as on a GPU so that it is tested.
template <class It>
inline constexpr bool is_read_in_place = iterator_space<It> != memory_space::device ||
                                         (backend::device_is_host &&
                                          !is_bytewise<value_type_of<It>>);

/// An iterator over packed values may have a way to fetch them that needs no kernel.
template <class It>
using own_download = decltype(gpucontainers_download_values(
    bound_stream(), std::declval<const It&>(), std::size_t{}, std::declval<value_type_of<It>*>()));

/// Calls `use(image)` with the bytes of `count` device values in `image`.
template <class It, class Use>
void with_host_image(const It& from, std::size_t count, value_type_of<It>* image, const Use& use) {
  using T = value_type_of<It>;
  const bound_stream on = detail::first_stream(from);
  const device_guard guard(on.device);
  const default_stream_use turn(on.handle);
  if constexpr (layout_of<It>::is_contiguous) {
    if constexpr (is_detected<carried_stream_of, It>) {
      if (gpucontainers_stream_of(from).hints.has_fault_behind) {
        detail::download_element(gpucontainers_stream_of(from), image, layout_of<It>::address(from),
                                 sizeof(T));
        return use(image);
      }
    }
    detail::download(on, image, layout_of<It>::address(from), count * sizeof(T));
    use(image);
  } else if constexpr (is_grid_iterator<It>) {
    gpucontainers_copy_from_cells(on, from, count, image, memory_space::pageable);
    use(image);
  } else if constexpr (layout_of<It>::is_reversed) {
    detail::download(on, image, layout_of<It>::address(from) - (count - 1), count * sizeof(T));
    auto* const bytes = reinterpret_cast<unsigned char*>(image);
    for (std::size_t low = 0, high = count - 1; low < high; ++low, --high) {
      std::swap_ranges(bytes + low * sizeof(T), bytes + (low + 1) * sizeof(T),
                       bytes + high * sizeof(T));
    }
    use(image);
  } else if constexpr (is_detected<own_download, It>) {
    gpucontainers_download_values(on, from, count, image);
    use(image);
  } else {
    check_host_may_fetch(on);
    const device_scratch<T> values(on, count);
    detail::gather(on, values.get(), from, count, constructing_writer<T>{});
    const rollback destroy_values([&] {
      if constexpr (!std::is_trivially_destructible_v<T>) {
        detail::launch_any_build(on, count, destroy_element<T>{values.get()});
      }
    });
    detail::download(on, image, values.get(), count * sizeof(T));
    use(image);
  }
}

/// Calls `use(first, offset, length)` over successive pieces of a range, where `first` is an
/// iterator that the CPU can read until `use` returns. Waits for the range's streams.
template <class It, class Use>
void read_on_host(const It& from, std::size_t count, const Use& use) {
  using T = value_type_of<It>;
  if (count == 0) return;
  if constexpr (is_read_in_place<It>) {
    detail::wait_for_operands({}, detail::only_read(from));
    if constexpr (layout_of<It>::is_contiguous) {
      use(layout_of<It>::address(from), std::size_t{0}, count);
    } else {
      use(from, std::size_t{0}, count);
    }
  } else {
    host_scratch<T> image((std::min)(count, chunk_elements<T>));
    detail::for_each_chunk(count, chunk_elements<T>, [&](std::size_t offset, std::size_t length) {
      detail::with_host_image(detail::advanced(from, offset), length, image.get(),
                              [&](const T* values) { use(values, offset, length); });
    });
  }
}

/// The same for work that writes pageable memory at `to`. A large run of device elements that own
/// nothing is handed to the staging threads, which call `use` side by side.
template <class It, class Use>
void read_on_host_in_any_order(const It& from, std::size_t count, [[maybe_unused]] void* to,
                               const Use& use) {
  using T = value_type_of<It>;
  if constexpr (!is_read_in_place<It> && layout_of<It>::is_contiguous &&
                std::is_trivially_destructible_v<T> && alignof(T) <= staging_alignment) {
    if (count >= threshold::staged_assignment_bytes / sizeof(T)) {
      const bound_stream on = detail::first_stream(from);
      const device_guard guard(on.device);
      const default_stream_use turn(on.handle);
      check_host_may_fetch(on);
      const auto unpack = [&](const char* chunk, std::size_t offset, std::size_t bytes) {
        use(reinterpret_cast<const T*>(chunk), offset / sizeof(T), bytes / sizeof(T));
      };
      if (detail::try_staged_transfer(on, direction::to_host, to, layout_of<It>::address(from),
                                      count * sizeof(T), chunk_unpacker::of(sizeof(T), unpack)))
        return;
    }
  }
  detail::read_on_host(from, count, use);
}

/// Assigns the values of a range to elements of the same type on the host. Waits for its streams.
template <class It>
void assign_to_host(value_type_of<It>* to, const It& from, std::size_t count) {
  detail::read_on_host_in_any_order(
      from, count, to, [&](const auto& values, std::size_t offset, std::size_t length) {
        std::copy_n(values, length, to + offset);
      });
}

/// Calls `use(index, value)` for each element in turn. Waits for the range's streams.
template <class It, class Use>
void for_each_on_host(const It& from, std::size_t count, const Use& use) {
  detail::read_on_host(from, count, [&](auto value, std::size_t offset, std::size_t length) {
    for (std::size_t i = offset; i < offset + length; ++i, ++value) use(i, *value);
  });
}

/// Copies a run of plain bytes, or a device grid of them, into pageable memory. Waits for the
/// range's stream.
template <class It>
void copy_to_pageable(value_type_of<It>* to, const It& from, std::size_t count) {
  if constexpr (is_read_in_place<It>) {
    detail::wait_for_operands({}, detail::only_read(from));
    std::memmove(static_cast<void*>(to), layout_of<It>::address(from), count * sizeof(*to));
  } else {
    detail::with_host_image(from, count, to, [](const auto* /*values*/) {});
  }
}

}  // namespace GPUCONTAINERS_DETAIL_BUILD
GPUCONTAINERS_DETAIL_END
