// The bodies of transfer.hpp.
#pragma once

#include <gpucontainers/detail/memory/copy_method.hpp>
#include <gpucontainers/detail/memory/staging.hpp>
#include <gpucontainers/detail/memory/transfer.hpp>
#include <gpucontainers/detail/runtime/default_stream_use.hpp>
#include <gpucontainers/detail/runtime/recording.hpp>
#include <gpucontainers/detail/runtime/stream_faults.hpp>
#include <gpucontainers/detail/runtime/trace.hpp>

#include <algorithm>
#include <memory>

GPUCONTAINERS_RUNTIME_BEGIN

GPUCONTAINERS_DETAIL_BODY bool try_queue_upload(const stream_info& on, void* to, const void* from,
                                                std::size_t bytes) {
  staging_lease lease;
  if (backend::device_is_host || bytes > threshold::staging_block_bytes ||
      !lease.try_take(on, bytes)) {
    return false;
  }
  std::memcpy(lease.data(), from, bytes);
  backend::copy(to, lease.data(), bytes, on.handle);
  lease.hold_for(on);
  return true;
}

GPUCONTAINERS_DETAIL_BODY void check_host_may_fetch(const stream_info& on) {
  backend::refuse_capture(on.handle, "reading device memory on the host");
  recording::refuse("reading device memory on the host");
  refuse_wait("reading device memory on the host", wait_reason::transfer);
}

GPUCONTAINERS_DETAIL_BODY void download_value(const stream_info& on, void* to, const void* from,
                                              std::size_t bytes) {
  const default_stream_use turn(on.handle);
  check_host_may_fetch(on);
  backend::copy(to, from, bytes, on.handle);
  backend::synchronize(on.handle);
  hear_faults(on);
}

GPUCONTAINERS_DETAIL_BODY void download_element(const stream_info& own, void* to, const void* from,
                                                std::size_t bytes) {
  if (!own.hints.has_fault_behind)
    return download_value(own.moved_to_scope(false), to, from, bytes);
  const auto cell = std::make_unique<char[]>(bytes + sizeof(fault));
  download_value(own.moved_to_scope(false), cell.get(), from, bytes + sizeof(fault));
  std::memcpy(to, cell.get(), bytes);
  if (this_thread().call != nullptr && !this_thread().call->hears_faults()) return;
  fault found{};
  std::memcpy(&found, cell.get() + bytes, sizeof found);
  check_fault(found);
}

inline bool fits_words(const void* to, std::size_t bytes, std::size_t width) noexcept {
  return (reinterpret_cast<std::uintptr_t>(to) | bytes) % width == 0;
}

GPUCONTAINERS_DETAIL_BODY bool try_fill_by_words(const stream_info& on, void* to, const void* value,
                                                 std::size_t size, std::size_t count) {
  const auto* const bytes = static_cast<const unsigned char*>(value);
  for (const std::size_t width : {1U, 2U, 4U}) {
    if (fits_words(to, size, width) && std::memcmp(bytes, bytes + width, size - width) == 0) {
      backend::set_words(to, word_at(value, width), width, size / width * count, on.handle);
      return true;
    }
  }
  return false;
}

GPUCONTAINERS_DETAIL_BODY void upload_value(const stream_info& on, void* to, const void* value,
                                            std::size_t size, source_life life) {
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

GPUCONTAINERS_DETAIL_BODY void fill_by_copies(const stream_info& on, void* to, const void* value,
                                              std::size_t size, std::size_t count) {
  const std::size_t total = size * count;
  // The CPU makes the first copies sooner than the driver would start them.
  const std::size_t seeded =
      on.is_ordered && backend::is_capturing(on.handle)
          ? size
          : std::clamp(threshold::fill_seed_bytes / size * size, size, total);
  const std::unique_ptr<char[]> seed(new char[seeded]);
  std::memcpy(seed.get(), value, size);
  for (std::size_t filled = size; filled < seeded; filled *= 2) {
    std::memcpy(seed.get() + filled, seed.get(), (std::min)(filled, seeded - filled));
  }
  // Even a blocking call queues it, so that the copies do not start on an idle stream.
  if (seeded == size || seeded == total || !try_queue_upload(on, to, seed.get(), seeded)) {
    upload_value(on, to, seed.get(), seeded);
  }
  for (std::size_t filled = seeded, stride = seeded; filled < total;) {
    const std::size_t length = (std::min)(stride, total - filled);
    backend::copy(static_cast<char*>(to) + filled, to, length, on.handle);
    filled += length;
    if (stride < threshold::fill_source_bytes) stride = filled;
  }
}

GPUCONTAINERS_DETAIL_BODY bool is_host_readable(const void* address) {
  const memory_space space = backend::space_of_address(address);
  return space == memory_space::pageable || space == memory_space::pinned;
}

GPUCONTAINERS_DETAIL_BODY void copy_flat(const stream_info& on, void* to, memory_space to_space,
                                         const void* from, memory_space from_space,
                                         std::size_t bytes, source_life life) {
  const bool is_upload = from_space == memory_space::pageable;
  const bool is_download = to_space == memory_space::pageable;
  if (is_download) check_host_may_fetch(on);
  if (is_upload && on.is_ordered) {
    backend::refuse_capture(on.handle, "an upload from pageable memory");
  }
  const copy_method way = choose_flat_method(to_space, from_space, bytes, on.is_ordered);
  if (way == copy_method::queued_staging && is_host_readable(from) &&
      try_queue_upload(on, to, from, bytes)) {
    return;
  }
  if (way == copy_method::threaded_staging &&
      try_staged_transfer(on, is_upload ? direction::to_device : direction::to_host, to, from,
                          bytes)) {
    return;
  }
  backend::copy(to, from, bytes, on.handle);
  if (is_download || (is_upload && (on.is_ordered || life == source_life::until_return))) {
    backend::synchronize(on.handle);
    hear_faults(on);
  }
}

GPUCONTAINERS_RUNTIME_END
