// Writing device elements from any range.
#pragma once

#include <gpucontainers/detail/core/copies/gather.hpp>
#include <gpucontainers/detail/core/copies/read_on_host.hpp>
#include <gpucontainers/detail/memory/element_access.hpp>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <type_traits>

GPUCONTAINERS_DETAIL_BEGIN
inline namespace GPUCONTAINERS_DETAIL_BUILD {

/// Queues a copy of a run of plain bytes. A pageable source has been read when the call ends.
template <class It>
void copy_byte_run(const bound_stream& on, value_type_of<It>* to, const It& from,
                   std::size_t count) {
  const auto copy = [&] {
    detail::copy_flat(on, to, memory_space::device, layout_of<It>::address(from),
                      iterator_space<It>, count * sizeof(*to), source_life::until_call_ends);
  };
  if constexpr (iterator_space<It> == memory_space::pageable) {
    copy();
  } else {
    detail::run_call<call_kind::step>(on, copy, detail::only_read(from));
  }
}

/// Throws in a `no_wait_scope` for `count` values that are too many to be queued on their way from
/// pageable memory to the device. The upload itself may come too late to be refused.
template <class T, class It>
void refuse_long_upload([[maybe_unused]] std::size_t count) {
  if constexpr (iterator_space<It> == memory_space::pageable && !is_generated<It>) {
    if (count > threshold::staging_block_bytes / sizeof(T))
      detail::refuse_wait("a long upload from pageable memory", wait_reason::transfer);
  }
}

/// Builds `Staged` values on the host, a chunk at a time, and calls `send(values, offset, length)`.
template <class Staged, class It, class Send>
void stage_on_host(It from, std::size_t count, const Send& send) {
  host_scratch<Staged> chunk((std::min)(count, chunk_elements<Staged>));
  detail::for_each_chunk(
      count, chunk_elements<Staged>, [&](std::size_t offset, std::size_t length) {
        std::size_t built = 0;
        const rollback destroy_chunk([&] { std::destroy_n(chunk.get(), built); });
        for (Staged* const values = chunk.get(); built < length; ++built, ++from) {
          ::new (static_cast<void*>(values + built)) Staged(detail::argument_for<Staged>(*from));
        }
        send(chunk.get(), offset, length);
      });
}

/// Writes values that only the CPU can read, in a few large copies.
template <class T, class It, class Writer>
void write_from_host(const bound_stream& on, T* to, const It& from, std::size_t count,
                     const Writer& write) {
  if constexpr (Writer::is_plain && is_byte_run_of<It, T>) {
    detail::upload(on, to, layout_of<It>::address(from), count * sizeof(T));
  } else if constexpr (Writer::is_plain) {
    detail::stage_on_host<T>(from, count,
                             [&](const T* values, std::size_t offset, std::size_t length) {
                               detail::upload(on, to + offset, values, length * sizeof(T));
                             });
  } else {
    // Plain source values go over as they are, so that the conversion runs on the device.
    using staged = std::conditional_t<is_bytewise<value_type_of<It>>, value_type_of<It>, T>;
    using lent = std::conditional_t<std::is_copy_constructible_v<staged>, const staged, staged>;
    const auto send = [&](lent* values, std::size_t offset, std::size_t length) {
      detail::with_device_image(on, values, length, [&](lent* image) {
        detail::launch_any_build(
            on, length,
            write_from_pointer<T, copied_or_moved<lent>, 1, Writer>{to + offset, image, write});
      });
    };
    if constexpr (layout_of<It>::is_contiguous && std::is_same_v<value_type_of<It>, staged> &&
                  std::is_const_v<lent>) {
      detail::for_each_chunk(count, chunk_elements<staged>,
                             [&](std::size_t offset, std::size_t length) {
                               send(layout_of<It>::address(from) + offset, offset, length);
                             });
    } else {
      detail::stage_on_host<staged>(from, count, send);
    }
  }
}

/// Whether a kernel reads `It`, or its values go through the host.
template <class It, class Writer>
constexpr bool is_gathered() {
  if (is_generated<It> && is_random_access<It>) return has_kernels;
  if (!runs_on_device<iterator_space<It>>) return false;
  return !(is_linear<It> || is_grid_iterator<It>) || !Writer::is_plain ||
         (has_kernels && sizeof(value_type_of<It>) <= threshold::kernel_value_bytes);
}

/// Queues the writing of `count` elements at `to`, which must not overlap the source. Host values
/// have been read when this returns.
template <class T, class It, class Writer>
void write_on_device(const bound_stream& on, T* to, const It& from, std::size_t count,
                     const Writer& write) {
  if constexpr (Writer::is_plain && is_byte_run_of<It, T>) {
    detail::copy_byte_run(on, to, from, count);
  } else if constexpr (Writer::is_plain && is_grid_iterator<It> &&
                       std::is_same_v<value_type_of<It>, T>) {
    detail::run_call<call_kind::step>(
        on, [&] { gpucontainers_copy_from_cells(on, from, count, to, memory_space::device); },
        detail::only_read(from));
  } else if constexpr (is_gathered<It, Writer>()) {
    detail::gather(on, to, from, count, write);
  } else {
    detail::read_on_host(from, count,
                         [&](const auto& values, std::size_t offset, std::size_t length) {
                           detail::write_from_host(on, to + offset, values, length, write);
                         });
  }
}

}  // namespace GPUCONTAINERS_DETAIL_BUILD
GPUCONTAINERS_DETAIL_END
