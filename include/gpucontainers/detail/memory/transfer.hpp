// Moving one value between ordinary host memory and the device. The queue's device must be current.
#pragma once

#include <gpucontainers/detail/memory/staging_ring.hpp>
#include <gpucontainers/detail/runtime/call.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>

GPUCONTAINERS_DETAIL_BEGIN

/// How long the source of an upload stays as it is. One that lasts the whole of a blocking call is
/// left to that call's own wait.
enum class source_life : std::uint8_t { until_return, until_call_ends };

/// Copies the source into the staging ring and queues the upload from there. No CUDA call can be
/// trusted to have read its source on return: `cudaMemcpyBatchAsync` says so and does not.
GPUCONTAINERS_DETAIL_OUTLINED inline bool try_queue_upload(const queue& on, void* to,
                                                           const void* from, std::size_t bytes) {
  staging_lease lease;
  if (backend::device_is_host || bytes > staging_block::bytes || !lease.try_take(on, bytes)) {
    return false;
  }
  std::memcpy(lease.data(), from, bytes);
  backend::copy(to, lease.data(), bytes, on.handle);
  lease.hold_for(on);
  return true;
}

GPUCONTAINERS_DETAIL_OUTLINED inline void refuse_captured_read(const queue& on) {
  backend::refuse_capture(on.handle, "reading device memory on the host");
  recording::refuse("reading device memory on the host");
}

/// Copies from the device behind the queue's work. `to` has been written when this returns.
GPUCONTAINERS_DETAIL_OUTLINED inline void download_value(const queue& on, void* to,
                                                         const void* from, std::size_t bytes) {
  const default_stream_use turn(on.handle);
  refuse_captured_read(on);
  backend::copy(to, from, bytes, on.handle);
  backend::synchronize(on.handle);
}

inline bool fits_words(const void* to, std::size_t bytes, std::size_t width) noexcept {
  return (reinterpret_cast<std::uintptr_t>(to) | bytes) % width == 0;
}

inline std::uint32_t word_at(const void* from, std::size_t width) noexcept {
  std::uint32_t word = 0;
  std::memcpy(&word, from, width);
  return word;
}

/// Queues `count` copies of a value as one memset, if its bytes repeat every 1, 2 or 4.
GPUCONTAINERS_DETAIL_OUTLINED inline bool try_fill_by_words(const queue& on, void* to,
                                                            const void* value, std::size_t size,
                                                            std::size_t count) {
  const auto* const bytes = static_cast<const unsigned char*>(value);
  for (const std::size_t width : {1U, 2U, 4U}) {
    if (fits_words(to, size, width) && std::memcmp(bytes, bytes + width, size - width) == 0) {
      backend::set_words(to, word_at(value, width), width, size / width * count, on.handle);
      return true;
    }
  }
  return false;
}

/// Queues the write of one value. A memset carries its word with it, so unlike an upload it can be
/// captured in a graph, and for a word or two it is the quicker of the two.
GPUCONTAINERS_DETAIL_OUTLINED inline void upload_value(
    const queue& on, void* to, const void* value, std::size_t size,
    source_life life = source_life::until_return) {
  if (try_fill_by_words(on, to, value, size, 1)) return;
  const std::size_t width = fits_words(to, size, 4) ? 4 : 1;
  const bool is_few_words = width == 4 && size <= threshold::memset_value_bytes;
  if (!on.is_ordered || (!is_few_words && !backend::is_capturing(on.handle))) {
    if (on.is_ordered && try_queue_upload(on, to, value, size)) return;
    backend::copy(to, value, size, on.handle);
    if (on.is_ordered || life == source_life::until_return) backend::synchronize(on.handle);
    return;
  }
  if (size > threshold::captured_value_bytes) {
    backend::fail_in_capture("an upload from pageable memory");
  }
  for (std::size_t offset = 0; offset < size; offset += width) {
    backend::set_words(static_cast<char*>(to) + offset,
                       word_at(static_cast<const char*>(value) + offset, width), width, 1,
                       on.handle);
  }
}

GPUCONTAINERS_DETAIL_END
