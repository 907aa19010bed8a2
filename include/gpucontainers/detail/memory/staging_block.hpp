// One block of the staging ring. Only the runtime's bodies include this.
#pragma once

#include <gpucontainers/detail/memory/staging.hpp>
#include <gpucontainers/detail/runtime/labels.hpp>
#include <gpucontainers/detail/runtime/process_state.hpp>

#include <atomic>
#include <cstddef>
#include <utility>

GPUCONTAINERS_RUNTIME_BEGIN

/// Pinned memory that is handed out from its start, and starts over once the streams that it served
/// have passed their last copies. One thread has it at a time, so a slow call holds nobody up.
class staging_block {
 public:
  static constexpr std::size_t bytes = threshold::staging_block_bytes;

  GPUCONTAINERS_DETAIL_COLD static staging_block& at(unsigned index) {
    return this_process().staging_blocks.get(
        [] { return new staging_block[staging_block_count]; })[index];
  }

  /// Claims the block and sets `wanted` bytes aside for copies on a stream. Null if the block is
  /// taken, is busy or cannot be pinned.
  char* try_claim(std::size_t wanted, unsigned long long stream_id) noexcept {
    if (is_claimed_.exchange(true, std::memory_order_acquire)) return nullptr;
    char* room = nullptr;
    quietly([&] { room = try_place(wanted, stream_id); });
    if (room == nullptr) give_up();
    return room;
  }

  /// For the end of the claimer's copies.
  fence& end_of_copies() noexcept { return *claimed_fence_; }

  void give_up() noexcept { is_claimed_.store(false, std::memory_order_release); }

  /// Waits for the copies and frees the memory, unless the block is claimed.
  void release() {
    if (is_claimed_.exchange(true, std::memory_order_acquire)) return;
    const rollback done([this] { give_up(); });
    for (fence& each : fences_) std::exchange(each, {}).wait();
    char* const memory = give_up_memory();
    if (memory != nullptr && backend::is_alive(owner_)) backend::free_pinned(memory);
  }

  [[nodiscard]] bool is_pinned() const noexcept { return memory_ != nullptr; }

 private:
  char* give_up_memory() noexcept {
    if (memory_ != nullptr) charged_->remove(bytes);
    return std::exchange(memory_, nullptr);
  }

  GPUCONTAINERS_DETAIL_COLD char* try_place(std::size_t wanted, unsigned long long stream_id) {
    if (memory_ == nullptr || !backend::is_alive(owner_)) {
      constexpr unsigned portable = 1;
      static default_label staging_label("(staging)");
      give_up_memory();
      owner_ = backend::owning_context();
      charged_ = &staging_label.record().holder_in(memory_space::pinned, unknown_device);
      memory_ = static_cast<char*>(backend::try_allocate_pinned(bytes, portable));
      if (memory_ == nullptr) return nullptr;
      charged_->add(bytes);
    }
    if (wanted > bytes - used_) {
      for (fence& each : fences_) {
        if (!each.is_done()) return nullptr;
      }
      used_ = 0;
    }
    claimed_fence_ = fence_for(stream_id);
    if (claimed_fence_ == nullptr) return nullptr;
    return memory_ + std::exchange(used_, round_up(used_ + wanted, staging_alignment));
  }

  /// A stream's later copy ends after its earlier ones, so it needs only one.
  fence* fence_for(unsigned long long stream_id) {
    for (fence& each : fences_) {
      if (each.is_on(stream_id)) return &each;
    }
    for (fence& each : fences_) {
      if (each.is_done()) return &each;
    }
    return nullptr;
  }

  std::atomic<bool> is_claimed_{false};
  char* memory_ = nullptr;
  holder* charged_ = nullptr;
  backend::context owner_{};
  std::size_t used_ = 0;
  fence fences_[16];
  fence* claimed_fence_ = nullptr;
};

GPUCONTAINERS_RUNTIME_END
