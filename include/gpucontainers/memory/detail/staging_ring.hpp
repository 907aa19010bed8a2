// The pinned blocks that pageable memory passes through.
#pragma once

#include <gpucontainers/runtime/detail/call.hpp>
#include <gpucontainers/runtime/detail/thresholds.hpp>

#include <atomic>
#include <cstddef>
#include <utility>

namespace gpucontainers::detail {

/// Pinned memory that is handed out from its start, and starts over once the streams that it served
/// have passed their last copies. One thread has it at a time, so a slow call holds nobody up.
class GPUCONTAINERS_DETAIL_SHARED staging_block {
 public:
  static constexpr unsigned count = 32;
  static constexpr std::size_t bytes = threshold::staging_block_bytes;
  static constexpr std::size_t alignment = 64;

  GPUCONTAINERS_DETAIL_COLD static staging_block& at(unsigned index) {
    static auto* const never_destroyed = new staging_block[count];
    return never_destroyed[index];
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

  /// Marks the end of the claimer's copies.
  event& mark() noexcept { return claimed_mark_->end; }

  void give_up() noexcept { is_claimed_.store(false, std::memory_order_release); }

  /// Waits for the copies and frees the memory, unless the block is claimed.
  void release() {
    if (is_claimed_.exchange(true, std::memory_order_acquire)) return;
    const rollback done([this] { give_up(); });
    for (stream_mark& each : marks_) std::exchange(each.end, event(no_timing)).synchronize();
    char* const memory = std::exchange(memory_, nullptr);
    if (memory != nullptr && backend::is_alive(owner_)) backend::free_pinned(memory);
  }

  [[nodiscard]] bool is_pinned() const noexcept { return memory_ != nullptr; }

 private:
  struct stream_mark {
    unsigned long long stream_id = 0;
    event end{no_timing};
  };

  GPUCONTAINERS_DETAIL_COLD char* try_place(std::size_t wanted, unsigned long long stream_id) {
    if (memory_ == nullptr || !backend::is_alive(owner_)) {
      constexpr unsigned portable = 1;
      memory_ = nullptr;
      owner_ = backend::current_context();
      memory_ = static_cast<char*>(backend::try_allocate_pinned(bytes, portable));
      if (memory_ == nullptr) return nullptr;
    }
    if (wanted > bytes - used_) {
      for (const stream_mark& each : marks_) {
        if (!each.end.is_done()) return nullptr;
      }
      used_ = 0;
    }
    claimed_mark_ = mark_for(stream_id);
    if (claimed_mark_ == nullptr) return nullptr;
    claimed_mark_->stream_id = stream_id;
    return memory_ + std::exchange(used_, round_up(used_ + wanted, alignment));
  }

  /// A stream's later copy ends after its earlier ones, so it needs only one mark.
  stream_mark* mark_for(unsigned long long stream_id) {
    for (stream_mark& each : marks_) {
      if (each.stream_id == stream_id) return &each;
    }
    for (stream_mark& each : marks_) {
      if (each.end.is_done()) return &each;
    }
    return nullptr;
  }

  std::atomic<bool> is_claimed_{false};
  char* memory_ = nullptr;
  backend::context owner_{};
  std::size_t used_ = 0;
  stream_mark marks_[16];
  stream_mark* claimed_mark_ = nullptr;
};

/// Room in a staging block for copies on one stream, which must not be in a capture.
class staging_lease {
 public:
  staging_lease() = default;
  staging_lease(const staging_lease&) = delete;
  staging_lease& operator=(const staging_lease&) = delete;
  ~staging_lease() {
    if (block_ != nullptr) block_->give_up();
  }

  /// Never waits. False if no block has room.
  GPUCONTAINERS_DETAIL_COLD bool try_take(const queue& on, std::size_t bytes) {
    const unsigned long long stream_id = backend::stream_id(on.handle);
    for (unsigned i = 0; i < staging_block::count && block_ == nullptr; ++i) {
      room_ = staging_block::at(i).try_claim(bytes, stream_id);
      if (room_ != nullptr) block_ = &staging_block::at(number_ = i);
    }
    return block_ != nullptr;
  }

  [[nodiscard]] char* room() const noexcept { return room_; }

  /// The block's place in the ring. No other lease has it meanwhile.
  [[nodiscard]] unsigned number() const noexcept { return number_; }

  /// Keeps the room from reuse until the work now in the stream is done, if need be by a wait.
  GPUCONTAINERS_DETAIL_COLD void hold_for(const queue& on) {
    if (!quietly([&] { block_->mark().record(on.stream()); })) backend::synchronize(on.handle);
  }

  /// Waits for what `hold_for` covered.
  void await() const { block_->mark().synchronize(); }

 private:
  staging_block* block_ = nullptr;
  char* room_ = nullptr;
  unsigned number_ = 0;
};

}  // namespace gpucontainers::detail
