// Copying and filling runs of bytes, whatever their type. The stream's device must be current.
#pragma once

#include <gpucontainers/detail/runtime/stream_info.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>

GPUCONTAINERS_RUNTIME_BEGIN

/// How long the source of an upload stays as it is. One that lasts the whole of a blocking call is
/// left to that call's own wait.
enum class source_life : std::uint8_t { until_return, until_call_ends };

inline std::uint32_t word_at(const void* from, std::size_t width) noexcept {
  std::uint32_t word = 0;
  std::memcpy(&word, from, width);
  return word;
}

/// Copies the source into the staging ring and queues the upload from there. No CUDA call can be
/// trusted to have read its source on return: `cudaMemcpyBatchAsync` says so and does not.
bool try_queue_upload(const stream_info& on, void* to, const void* from, std::size_t bytes);

/// Throws where the host may not fetch device memory now: in a capture or a `no_wait_scope`.
void check_host_may_fetch(const stream_info& on);

/// Copies from the device behind the stream's work. `to` has been written when this returns.
void download_value(const stream_info& on, void* to, const void* from, std::size_t bytes);

/// The same for one element, on its container's stream. If it `has_fault_behind`, this throws that.
void download_element(const stream_info& own, void* to, const void* from, std::size_t bytes);

/// Queues `count` copies of a value as one memset, if its bytes repeat every 1, 2 or 4.
bool try_fill_by_words(const stream_info& on, void* to, const void* value, std::size_t size,
                       std::size_t count);

/// Queues the write of one value. A memset carries its word with it, so unlike an upload it can be
/// captured in a graph, and for a word or two it is the quicker of the two.
void upload_value(const stream_info& on, void* to, const void* value, std::size_t size,
                  source_life life = source_life::until_return);

/// Writes one value and copies what is filled so far. Doubling stops at a length that stays in the
/// L2 cache, so that the rest costs writes only.
void fill_by_copies(const stream_info& on, void* to, const void* value, std::size_t size,
                    std::size_t count);

/// A raw pointer says nothing of its memory, and the CPU may not be able to read it.
bool is_host_readable(const void* address);

/// Queues a copy of one run. Pageable memory has been read or written when this returns.
void copy_flat(const stream_info& on, void* to, memory_space to_space, const void* from,
               memory_space from_space, std::size_t bytes,
               source_life life = source_life::until_return);

inline void download(const stream_info& on, void* to, const void* from, std::size_t bytes) {
  copy_flat(on, to, memory_space::pageable, from, memory_space::device, bytes);
}

inline void upload(const stream_info& on, void* to, const void* from, std::size_t bytes) {
  copy_flat(on, to, memory_space::device, from, memory_space::pageable, bytes);
}

GPUCONTAINERS_RUNTIME_END
