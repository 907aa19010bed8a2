// Where the temporary device memory of a call comes from.
#pragma once

#include <gpucontainers/detail/memory/pools.hpp>

#include <cstddef>
#include <utility>
#include <vector>

GPUCONTAINERS_RUNTIME_BEGIN

/// An allocator of the user's that stands in for the pool, for as long as this lives. It may know
/// nothing of streams, so what `lend` gives goes back only at the end, behind any wait of the call.
class scratch_source {
 public:
  using allocate_function = void* (*)(void* allocator, std::size_t bytes);
  using deallocate_function = void (*)(void* allocator, void* block, std::size_t bytes);

  scratch_source(const stream_info& stream, void* allocator, allocate_function allocating,
                 deallocate_function deallocating) noexcept;
  scratch_source(const scratch_source&) = delete;
  scratch_source& operator=(const scratch_source&) = delete;
  ~scratch_source();

  void* allocate(std::size_t bytes);
  void deallocate(void* block, std::size_t bytes) noexcept;
  void* lend(std::size_t bytes, std::size_t alignment);
  /// Frees all that was lent, which no work may be using.
  void take_back() noexcept;

 private:
  stream_info stream_;
  void* allocator_;
  allocate_function allocate_;
  deallocate_function deallocate_;
  std::vector<std::pair<void*, std::size_t>> lent_;
  int exceptions_;
  scratch_source* outer_;
};

/// Uninitialised device memory, allocated and freed in stream order.
class scratch_block {
 public:
  scratch_block(const stream_info& on, std::size_t bytes, std::size_t alignment);
  scratch_block(const scratch_block&) = delete;
  scratch_block& operator=(const scratch_block&) = delete;
  ~scratch_block();

  [[nodiscard]] void* get() const noexcept { return address_; }

 private:
  stream_info on_;
  std::size_t bytes_;
  /// Null if the block was lent by a `scratch_source`.
  device_memory* pool_ = nullptr;
  void* address_;
};

/// Thrust's temporary buffers. Its call has made its own wait before the free if it `has_waited`.
void* allocate_for_thrust(const stream_info& on, std::size_t bytes, std::size_t alignment);
void free_for_thrust(const stream_info& on, void* block, std::size_t bytes,
                     bool has_waited) noexcept;

GPUCONTAINERS_RUNTIME_END
