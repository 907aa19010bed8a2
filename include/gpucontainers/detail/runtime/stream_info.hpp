// A stream as the runtime knows it, whatever a file's settings.
#pragma once

#include <gpucontainers/detail/runtime/config.hpp>

#ifndef __CUDACC_RTC__
#include <gpucontainers/detail/runtime/backend.hpp>
#endif

GPUCONTAINERS_RUNTIME_BEGIN

struct block_record;

/// What travels with a stream. A container's hints reach the pool through any allocator that wraps
/// ours, and spare it calls to the driver.
struct stream_hints {
  /// A blocking container asks. Its free comes just after a wait for the device.
  bool is_blocking : 1;
  /// The caller has most likely just waited for the stream.
  bool is_likely_idle : 1;
  /// The block being freed is not from before a reset.
  bool is_block_alive : 1;
  /// The stream is not being captured. An allocator may keep the stream that it was given for a
  /// later free, so each direction has a hint of its own.
  bool allocates_uncaptured : 1;
  bool frees_uncaptured : 1;
  /// A view of device memory was converted from one of pinned or managed memory.
  bool views_host_memory : 1;
  /// An iterator or a reference is to a `device_scalar`, whose fault lies just behind its value.
  bool has_fault_behind : 1;
};

/// A stream, its device, and whether calls are queued on it or block.
struct stream_info {
  backend::native_stream handle = nullptr;
  /// The number of the `stream_record`, if the handle is a `stream`'s.
  std::uint32_t record = 0;
  /// Saves a look-up, and tells the default streams of different devices apart. It is short, so
  /// that an iterator is three words.
  std::int16_t device = unknown_device;
  bool is_ordered = false;
  stream_hints hints = {};

#ifndef __CUDACC_RTC__
  [[nodiscard]] int find_device() const {
    return device != unknown_device ? device : backend::device_of(handle);
  }

  /// As the members of `stream_ref`.
  void synchronize() const;
  [[nodiscard]] bool is_done() const;

  /// Waits until the CPU may touch, or free, what a container's work on this stream uses. That
  /// includes what a scope has taken, and what the legacy stream has been given since.
  void wait() const;

  /// The stream of the `stream_scope` that takes a blocking container's work, in the mode that
  /// `is_queued` says. Any other stream comes back as it is.
  [[nodiscard]] stream_info moved_to_scope(bool is_queued) const;

  /// Whether this is the stream of a container whose work a `stream_scope` takes. Memory that no
  /// container owns has no device, and may be of any kind.
  [[nodiscard]] bool is_taken_by_scope() const;
#endif
};

#ifndef __CUDACC_RTC__
/// A `stream_scope`, in its thread's list.
struct open_scope {
  /// `taken` is the default stream of the file that opens it.
  open_scope(const stream_info& stream, backend::native_stream taken);
  open_scope(const open_scope&) = delete;
  open_scope& operator=(const open_scope&) = delete;
  ~open_scope();

  stream_info on;
  backend::native_stream default_stream;
  open_scope* outer;
};

/// The moments at which a stream's idle memory can go back.
enum class stream_event : std::uint8_t { waited, scope_ended, destroying };

/// Tells the pool of the current device, which is the stream's.
void trim_idle_memory(stream_event what, backend::native_stream stream) noexcept;
#endif

GPUCONTAINERS_RUNTIME_END
