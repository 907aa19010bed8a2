// The pools of pinned and of managed memory.
#pragma once

#include <gpucontainers/detail/memory/block_cache.hpp>
#include <gpucontainers/detail/runtime/os.hpp>
#include <gpucontainers/detail/runtime/retire.hpp>

#include <atomic>
#include <cstddef>

GPUCONTAINERS_RUNTIME_BEGIN

class host_allocations final : public host_memory {
 public:
  explicit host_allocations(memory_space space) : space_(space) {}

  void* allocate(std::size_t bytes, std::size_t alignment, unsigned flags) override {
    check_request(bytes, alignment);
    if (bytes == 0) return nullptr;
    const std::size_t padded = padded_bytes(bytes, alignment);
    holder* const charged = in_use_.next_holder(direct_label, unknown_device);
    block_record* block = cache_.try_reuse(padded, flags, fence::no_stream);
    if (block == nullptr) {
      block = create(padded, flags);
    } else if (source_ == block_source::managed) {
      rollback give_back([&] { cache_.destroy(block); });
      backend::advise(block->start, block->bytes, memory_advice::none, block->device);
      give_back.dismiss();
    }
    return in_use_.add(block, bytes, alignment, charged);
  }

  void deallocate(const stream_info& stream, void* address, std::size_t bytes) noexcept override {
    if (address == nullptr || backend::is_exiting()) return;
    const auto keep_after_wait = [this, address, bytes] { keep(address, bytes, nullptr); };
    quietly([&] {
      if (try_forget(address, bytes)) return;
      const device_guard guard(stream.find_device());
      if (backend::is_capturing(stream.handle))
        return detail::retire_later(every_device, keep_after_wait, stream.handle);
      stream.is_ordered ? keep(address, bytes, &stream)
                        : detail::retire(every_device, keep_after_wait);
    });
  }

  void deallocate_after_reset(void* address) override { try_forget(address, 0); }

  [[nodiscard]] pool_statistics statistics() const noexcept override {
    return in_use_.statistics(cache_.reserved_bytes());
  }
  void reset_peak() noexcept override { in_use_.reset_peak(); }
  [[nodiscard]] std::size_t limit() const noexcept override { return limit_; }

  void set_limit(std::size_t bytes) override {
    limit_ = bytes;
    cache_.trim(bytes);
  }

  void release() override {
    wait_for_device();
    cache_.trim(0);
  }

 private:
  [[nodiscard]] std::size_t keepable_bytes() const noexcept { return has_cache_ ? limit() : 0; }

  block_record* create(std::size_t bytes, unsigned flags) {
    if (auto* const block = cache_.try_create_rounded(bytes, flags, keepable_bytes())) return block;
    if (try_wait_for_device()) {
      cache_.trim(0);
      if (auto* const block = cache_.try_create(bytes, flags)) return block;
    }
    fail_for_memory(space_, bytes, os::free_bytes(), backend::current_device());
  }

  block_record* take(const void* address, std::size_t bytes, bool is_alive) noexcept {
    return in_use_.take(address, bytes, [&](const block_record& each) {
      return each.source == source_ && each.is_alive() == is_alive;
    });
  }

  /// As `device_allocations::try_forget`.
  bool try_forget(const void* address, std::size_t bytes) {
    block_record* const dead = take(address, bytes, false);
    if (dead != nullptr) cache_.destroy(dead);
    return dead != nullptr;
  }

  /// `busy_on` is null just after a wait for every device.
  void keep(const void* address, std::size_t bytes, const stream_info* busy_on) {
    block_record* const block = take(address, bytes, true);
    if (block == nullptr) return;
    rollback lost([block] { recycle(block); });
    if (busy_on != nullptr) {
      block->last_use.set(*busy_on);
      // If it is done already, the block is the next to be reused.
      static_cast<void>(block->last_use.is_done());
    }
    const bool is_kept = busy_on != nullptr || try_wait_for_owner(block->owner);
    lost.dismiss();
    is_kept ? cache_.keep(block) : cache_.destroy(block);
    cache_.trim(keepable_bytes());
  }

  const memory_space space_;
  const block_source source_ =
      space_ == memory_space::pinned ? block_source::pinned : block_source::managed;
  const bool has_cache_ = !bypasses_caches();
  std::atomic<std::size_t> limit_{std::size_t{1} << 30U};
  block_cache cache_{source_};
  blocks_in_use in_use_{space_};
};

GPUCONTAINERS_DETAIL_BODY host_memory& host_memory::of(memory_space space) {
  const bool is_pinned = space == memory_space::pinned;
  return *(is_pinned ? this_process().pinned_pool : this_process().managed_pool).get([&] {
    return new host_allocations(space);
  });
}

GPUCONTAINERS_RUNTIME_END
