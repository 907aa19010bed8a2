// The bodies of scratch_block.hpp.
#pragma once

#include <gpucontainers/detail/memory/scratch_block.hpp>
#include <gpucontainers/detail/runtime/thread_state.hpp>

#include <exception>
#include <utility>

GPUCONTAINERS_RUNTIME_BEGIN

GPUCONTAINERS_DETAIL_BODY scratch_source::scratch_source(const stream_info& stream, void* allocator,
                                                         allocate_function allocating,
                                                         deallocate_function deallocating) noexcept
    : stream_(stream),
      allocator_(allocator),
      allocate_(allocating),
      deallocate_(deallocating),
      exceptions_(std::uncaught_exceptions()),
      outer_(std::exchange(this_thread().scratch, this)) {}

GPUCONTAINERS_DETAIL_BODY scratch_source::~scratch_source() {
  // After a failure, work may still be using the blocks.
  if (std::uncaught_exceptions() > exceptions_ && !lent_.empty())
    quietly([this] { stream_.synchronize(); });
  take_back();
  this_thread().scratch = outer_;
}

// The allocator may use the library itself, which then takes its scratch memory from the pool.

GPUCONTAINERS_DETAIL_BODY void* scratch_source::allocate(std::size_t bytes) {
  const scoped_value<scratch_source*> from_the_pool(this_thread().scratch, nullptr);
  return bytes != 0 ? allocate_(allocator_, bytes) : nullptr;
}

GPUCONTAINERS_DETAIL_BODY void scratch_source::deallocate(void* block, std::size_t bytes) noexcept {
  const scoped_value<scratch_source*> from_the_pool(this_thread().scratch, nullptr);
  if (block != nullptr) quietly([&] { deallocate_(allocator_, block, bytes); });
}

/// Thrust asks its allocators for no alignment. Most give it all the same, and padding could push a
/// request into their next size class, so that is the second try.
GPUCONTAINERS_DETAIL_BODY void* scratch_source::lend(std::size_t bytes, std::size_t alignment) {
  auto& [block, size] = lent_.emplace_back(nullptr, bytes);
  block = allocate(size);
  if (first_aligned(block, alignment) == block) return block;
  deallocate(std::exchange(block, nullptr), size);
  size += alignment - 1;
  block = allocate(size);
  return first_aligned(block, alignment);
}

GPUCONTAINERS_DETAIL_BODY void scratch_source::take_back() noexcept {
  for (; !lent_.empty(); lent_.pop_back()) deallocate(lent_.back().first, lent_.back().second);
}

GPUCONTAINERS_DETAIL_BODY scratch_block::scratch_block(const stream_info& on, std::size_t bytes,
                                                       std::size_t alignment)
    : on_(on), bytes_(bytes) {
  scratch_source* const source = this_thread().scratch;
  if (source == nullptr) pool_ = &device_memory::of(on.find_device());
  address_ = source != nullptr ? source->lend(bytes, alignment)
                               : pool_->allocate_scratch(on, bytes, alignment);
}

GPUCONTAINERS_DETAIL_BODY scratch_block::~scratch_block() {
  if (pool_ != nullptr) pool_->deallocate(on_, address_, bytes_);
}

GPUCONTAINERS_DETAIL_BODY void* allocate_for_thrust(const stream_info& on, std::size_t bytes,
                                                    std::size_t alignment) {
  if (scratch_source* const source = this_thread().scratch) return source->allocate(bytes);
  return device_memory::of(on.find_device()).allocate_scratch(on, bytes, alignment);
}

GPUCONTAINERS_DETAIL_BODY void free_for_thrust(const stream_info& on, void* block,
                                               std::size_t bytes, bool has_waited) noexcept {
  if (scratch_source* const source = this_thread().scratch) return source->deallocate(block, bytes);
  quietly([&] {
    stream_info hinted = on;
    hinted.hints.is_likely_idle = has_waited;
    device_memory::of(on.find_device()).deallocate(hinted, block, bytes);
    if (has_waited) detail::trim_idle_memory(stream_event::waited, on.handle);
  });
}

GPUCONTAINERS_RUNTIME_END
