// Copying one run of bytes by the method that the table names. The queue's device must be current.
#pragma once

#include <gpucontainers/detail/core/copies/copy_method.hpp>
#include <gpucontainers/detail/memory/scratch.hpp>
#include <gpucontainers/detail/memory/staged_transfer.hpp>
#include <gpucontainers/detail/memory/transfer.hpp>

#include <cstddef>

GPUCONTAINERS_DETAIL_BEGIN

/// A raw pointer says nothing of its memory, and the CPU may not be able to read it.
inline bool is_host_readable(const void* address) {
  const memory_space space = backend::space_of_address(address);
  return space == memory_space::pageable || space == memory_space::pinned;
}

/// Queues a copy of one run. Pageable memory has been read or written when this returns.
GPUCONTAINERS_DETAIL_OUTLINED inline void copy_flat(const queue& on, void* to,
                                                    memory_space to_space, const void* from,
                                                    memory_space from_space, std::size_t bytes,
                                                    source_life life = source_life::until_return) {
  const bool is_upload = from_space == memory_space::pageable;
  const bool is_download = to_space == memory_space::pageable;
  if (is_download) refuse_captured_read(on);
  if (is_upload && on.is_ordered) {
    backend::refuse_capture(on.handle, "an upload from pageable memory");
  }
  const copy_method way = choose_flat_method(to_space, from_space, bytes, on.is_ordered);
  if (way == copy_method::queued_staging && is_host_readable(from) &&
      try_queue_upload(on, to, from, bytes)) {
    return;
  }
  if (way == copy_method::threaded_staging &&
      staged_transfer(is_upload ? direction::to_device : direction::to_host, to, from, bytes)
          .try_run(on)) {
    return;
  }
  backend::copy(to, from, bytes, on.handle);
  if (is_download || (is_upload && (on.is_ordered || life == source_life::until_return))) {
    backend::synchronize(on.handle);
  }
}

inline void download(const queue& on, void* to, const void* from, std::size_t bytes) {
  copy_flat(on, to, memory_space::pageable, from, memory_space::device, bytes);
}

inline void upload(const queue& on, void* to, const void* from, std::size_t bytes) {
  copy_flat(on, to, memory_space::device, from, memory_space::pageable, bytes);
}

GPUCONTAINERS_DETAIL_END
