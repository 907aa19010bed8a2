// An allocator of the user's that stands in for the pool during one call.
#pragma once

#include <gpucontainers/detail/memory/block_record.hpp>
#include <gpucontainers/detail/runtime/streams/stream.hpp>

#include <cstddef>
#include <exception>
#include <utility>
#include <vector>

GPUCONTAINERS_DETAIL_BEGIN

/// While one lives, the thread's scratch memory comes from it. The allocator may know nothing of
/// streams, so what `lend` gives goes back only at the end, behind any wait of the call.
class scratch_source {
 public:
  using allocate_function = void* (*)(void* allocator, std::size_t bytes);
  using deallocate_function = void (*)(void* allocator, void* block, std::size_t bytes);

  scratch_source(stream_ref stream, void* allocator, allocate_function allocating,
                 deallocate_function deallocating) noexcept
      : stream_(stream), allocator_(allocator), allocate_(allocating), deallocate_(deallocating) {}
  scratch_source(const scratch_source&) = delete;
  scratch_source& operator=(const scratch_source&) = delete;
  ~scratch_source() { take_back(std::uncaught_exceptions() > exceptions_); }

  // The allocator may use the library itself.

  void* allocate(std::size_t bytes) {
    const scoped_value<scratch_source*> from_the_pool(this_thread().scratch, nullptr);
    return bytes != 0 ? allocate_(allocator_, bytes) : nullptr;
  }
  void deallocate(void* block, std::size_t bytes) noexcept {
    const scoped_value<scratch_source*> from_the_pool(this_thread().scratch, nullptr);
    if (block != nullptr) quietly([&] { deallocate_(allocator_, block, bytes); });
  }

  /// Thrust asks its allocators for no alignment. Most give it all the same, and padding could push
  /// a request into their next size class, so that is the second try.
  GPUCONTAINERS_DETAIL_OUTLINED void* lend(std::size_t bytes, std::size_t alignment) {
    auto& [block, size] = lent_.emplace_back(nullptr, bytes);
    block = allocate(size);
    if (first_aligned(block, alignment) == block) return block;
    deallocate(std::exchange(block, nullptr), size);
    size += alignment - 1;
    block = allocate(size);
    return first_aligned(block, alignment);
  }

  /// After a failure, work may still be using the blocks.
  GPUCONTAINERS_DETAIL_OUTLINED void take_back(bool has_failed) noexcept {
    if (has_failed && !lent_.empty()) quietly([this] { stream_.synchronize(); });
    for (; !lent_.empty(); lent_.pop_back()) deallocate(lent_.back().first, lent_.back().second);
  }

 private:
  stream_ref stream_;
  void* allocator_;
  allocate_function allocate_;
  deallocate_function deallocate_;
  std::vector<std::pair<void*, std::size_t>> lent_;
  int exceptions_ = std::uncaught_exceptions();
  scoped_value<scratch_source*> in_use_{this_thread().scratch, this};
};

GPUCONTAINERS_DETAIL_END
