// The pools, as the rest of the library sees them. `device_pool` and `block_pool` are the public
// faces of these, and say what each member throws and waits for.
//
// A free may name the `bytes` that were asked for, which finds the block sooner.
#pragma once

#include <gpucontainers/detail/runtime/block_record.hpp>

#include <cstddef>

namespace gpucontainers {

/// A snapshot of a pool, in bytes.
struct pool_statistics {
  std::size_t in_use = 0;    ///< Handed out and not yet given back.
  std::size_t peak = 0;      ///< The highest `in_use` since the start or `reset_peak()`.
  std::size_t reserved = 0;  ///< Taken from the system, whether in use or kept for reuse.
};

}  // namespace gpucontainers

GPUCONTAINERS_RUNTIME_BEGIN

/// The library's memory on one device. Safe to share between threads.
class GPUCONTAINERS_DETAIL_SHARED device_memory {
 public:
  device_memory(const device_memory&) = delete;
  device_memory& operator=(const device_memory&) = delete;

  static device_memory& of(int device);

  virtual void* allocate(const stream_info& stream, std::size_t bytes, std::size_t alignment) = 0;
  /// Temporary memory for one call, to be freed by the stream form.
  virtual void* allocate_scratch(const stream_info& stream, std::size_t bytes,
                                 std::size_t alignment) = 0;
  /// Frees behind the work now in `stream`.
  virtual void deallocate(const stream_info& stream, void* address, std::size_t bytes) noexcept = 0;

  /// Waits for the caller's `default_stream`.
  virtual void* allocate_sync(backend::native_stream default_stream, std::size_t bytes,
                              std::size_t alignment) = 0;
  virtual void deallocate_sync(void* address) noexcept = 0;

  /// A whole `cudaMalloc` block that no work uses. The pool forgets it, so `cudaFree` may end it.
  virtual void* allocate_detached(std::size_t bytes) = 0;
  /// Keeps a `cudaMalloc` block, whoever made it, after the wait that `cudaFree` would make. False
  /// for memory that it cannot keep, which the caller must then free.
  virtual bool try_keep_detached(void* address) = 0;

  /// For a block that cannot be freed now, or that was alive across a reset. Neither calls CUDA.
  virtual void deallocate_later(void* address) = 0;
  virtual void deallocate_after_reset(void* address) = 0;

  [[nodiscard]] virtual pool_statistics statistics() = 0;
  virtual void reset_peak() noexcept = 0;
  [[nodiscard]] virtual std::size_t limit() const noexcept = 0;
  virtual void set_limit(std::size_t bytes) = 0;
  [[nodiscard]] virtual std::size_t memory_limit() const noexcept = 0;
  virtual void set_memory_limit(std::size_t bytes) = 0;
  virtual void release() = 0;
  /// See `trim_idle_memory`.
  virtual void handle(stream_event what, backend::native_stream stream) = 0;

  virtual void note_access_from(int peer) noexcept = 0;
  [[nodiscard]] virtual bool is_accessible_from(int peer) const noexcept = 0;

  [[nodiscard]] backend::native_pool pool() const noexcept { return pool_; }
  [[nodiscard]] int device() const noexcept { return device_; }

 protected:
  explicit device_memory(int device) : device_(device), pool_(backend::create_pool(device)) {}
  ~device_memory() = default;

  const int device_;
  backend::native_pool pool_;
};

/// See `device_pool::grant_access`.
void grant_access(device_memory& owner, int peer);

/// The library's pinned or managed memory. Safe to share between threads.
class GPUCONTAINERS_DETAIL_SHARED host_memory {
 public:
  host_memory(const host_memory&) = delete;
  host_memory& operator=(const host_memory&) = delete;

  static host_memory& of(memory_space space);

  virtual void* allocate(std::size_t bytes, std::size_t alignment, unsigned flags) = 0;
  /// With a blocking `stream` it waits for every GPU.
  virtual void deallocate(const stream_info& stream, void* address, std::size_t bytes) noexcept = 0;
  /// Makes no CUDA call.
  virtual void deallocate_after_reset(void* address) = 0;

  [[nodiscard]] virtual pool_statistics statistics() const noexcept = 0;
  virtual void reset_peak() noexcept = 0;
  [[nodiscard]] virtual std::size_t limit() const noexcept = 0;
  virtual void set_limit(std::size_t bytes) = 0;
  virtual void release() = 0;

 protected:
  host_memory() = default;
  ~host_memory() = default;
};

/// Whether the environment asks that the driver see every block, at its exact size, and every free.
bool bypasses_caches() noexcept;

// Device memory from outside the pool, which is emptied once if memory has run out.

/// One `cudaMalloc`. The free waits for the device.
void* allocate_unpooled(std::size_t bytes, std::size_t alignment);
void free_unpooled(void* address, std::size_t alignment) noexcept;
/// One `cudaMallocPitch`, for `free_unpooled`.
void* allocate_pitched_unpooled(std::size_t rows, std::size_t width, std::size_t& pitch);

/// A block of `virtual_allocator`, which can grow to `reserved_bytes`, or with zero as far as the
/// addresses allow.
void* allocate_mapped(std::size_t bytes, std::size_t reserved_bytes);
void free_mapped(void* first) noexcept;
void free_mapped_after_reset(int device, void* first) noexcept;
bool try_expand_mapped(void* first, std::size_t old_bytes, std::size_t new_bytes);
void shrink_mapped(void* first, std::size_t bytes);

GPUCONTAINERS_RUNTIME_END
