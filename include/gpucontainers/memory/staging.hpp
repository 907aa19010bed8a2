// Large pageable transfers, through pinned blocks on several threads. The driver stages them too,
// but on one thread, whose memcpy is several times slower than the link.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <exception>
#include <gpucontainers/runtime/queue.hpp>
#include <stdexcept>
#include <thread>

namespace gpucontainers {
namespace detail {

enum class direction : std::uint8_t { to_device, to_host };

/// One thread's pair of pinned blocks: the CPU works on one while the link works on the other.
class GPUCONTAINERS_DETAIL_SHARED staging_lane {
 public:
  static constexpr unsigned most_lanes = 16;
  static constexpr std::size_t block_bytes = std::size_t{2} << 20U;

  static staging_lane& at(unsigned index) noexcept {
    static staging_lane lanes[most_lanes];
    return lanes[index];
  }

  /// The most lanes for one transfer; zero for no staging.
  GPUCONTAINERS_DETAIL_COLD static std::atomic<unsigned>& wanted() noexcept {
    // Fewer than four threads do not beat the driver, and some cores are left to the program.
    static const unsigned cores = backend::device_is_host ? 0 : std::thread::hardware_concurrency();
    static std::atomic<unsigned> count{cores < 4 ? 0 : std::clamp(cores / 4 * 3, 4U, 12U)};
    return count;
  }

  /// False if another transfer has the lane, or its blocks cannot be pinned.
  GPUCONTAINERS_DETAIL_COLD bool try_claim() noexcept {
    if (is_claimed_.exchange(true, std::memory_order_acquire)) return false;
    if (blocks_ != nullptr && backend::is_alive(owner_)) return true;
    blocks_ = nullptr;
    quietly([this] {
      constexpr unsigned portable = 1;
      blocks_ = static_cast<char*>(backend::try_allocate_pinned(2 * block_bytes, portable));
      owner_ = backend::current_context();
    });
    if (blocks_ != nullptr) return true;
    give_up();
    return false;
  }

  void give_up() noexcept { is_claimed_.store(false, std::memory_order_release); }

  /// Frees the blocks, unless a transfer is using them.
  void release() {
    if (is_claimed_.exchange(true, std::memory_order_acquire)) return;
    const rollback done([this] { give_up(); });
    char* const blocks = std::exchange(blocks_, nullptr);
    if (blocks != nullptr && backend::is_alive(owner_)) backend::free_pinned(blocks);
  }

  [[nodiscard]] char* block(unsigned which) const noexcept { return blocks_ + which * block_bytes; }

 private:
  std::atomic<bool> is_claimed_{false};
  char* blocks_ = nullptr;
  backend::context owner_{};
};

/// One transfer. Its threads draw chunks from a shared counter, so a slow one holds nobody up.
class staged_transfer {
 public:
  /// Below this, starting threads costs more than they save. The driver is quicker at downloads.
  static constexpr std::size_t least_bytes(direction way) noexcept {
    return std::size_t{way == direction::to_device ? 20U : 24U} << 20U;
  }

  staged_transfer(direction way, void* to, const void* from, std::size_t bytes) noexcept
      : way_(way),
        to_(static_cast<char*>(to)),
        from_(static_cast<const char*>(from)),
        bytes_(bytes) {}

  /// Copies behind the queue's work and waits, or returns false where staging would not win.
  GPUCONTAINERS_DETAIL_COLD bool try_run(const queue& on) {
    const std::size_t wanted =
        std::min<std::size_t>(staging_lane::wanted(), bytes_ / staging_lane::block_bytes);
    if (wanted < 2 || !backend::is_pageable(way_ == direction::to_device ? from_ : to_))
      return false;
    backend::synchronize(on.handle);
    device_ = backend::current_device();

    start_.record(on.stream());

    worker workers[staging_lane::most_lanes];
    std::size_t claimed = 0;
    for (unsigned i = 0; i < staging_lane::most_lanes && claimed < wanted; ++i) {
      if (staging_lane::at(i).try_claim()) workers[claimed++].lane = &staging_lane::at(i);
    }
    if (claimed == 0) return false;
    // Several chunks a thread, so that its two blocks overlap.
    chunk_ = std::min(round_up(bytes_ / claimed / 4, 4096), staging_lane::block_bytes);

    for (worker* each = workers + 1; each != workers + claimed; ++each) {
      if (!quietly([&] { each->thread = std::thread([this, each] { work(*each); }); })) {
        each->lane->give_up();
      }
    }
    // To the caller this is one transfer, not this thread's share of the chunks.
    const activity before = counted();
    work(workers[0]);
    counted() = before;
    count_transfer(bytes_);
    for (worker& each : workers) {
      if (each.thread.joinable()) each.thread.join();
    }
    if (failure_) std::rethrow_exception(failure_);
    for (const worker& each : workers) order(each.end, on.stream());
    return true;
  }

 private:
  struct worker {
    staging_lane* lane = nullptr;
    std::thread thread;
    event end{no_timing};
  };

  GPUCONTAINERS_DETAIL_COLD void work(worker& self) noexcept {
    try {
      backend::set_device(device_);
      const stream link(non_blocking);
      const rollback drain([&] { backend::synchronize(link.get()); });
      // The waits on the host already order the link both ways, but compute-sanitizer sees only
      // events, and would report a race in every program that makes a large transfer.
      order(start_, link);
      pump(*self.lane, link.get());
      self.end.record(link);
    } catch (...) {
      if (!has_failed_.exchange(true)) failure_ = std::current_exception();
    }
    self.lane->give_up();
  }

  /// Only one copy is on the link at a time, so waiting for the stream is waiting for that copy.
  void pump(const staging_lane& lane, backend::native_stream link) {
    std::size_t flying_offset = 0;
    std::size_t flying_bytes = 0;
    for (unsigned turn = 0;; turn ^= 1U) {
      const std::size_t offset = std::min(next_.fetch_add(chunk_), bytes_);
      const std::size_t length = std::min(chunk_, bytes_ - offset);
      if (way_ == direction::to_device) {
        std::memcpy(lane.block(turn), from_ + offset, length);
        backend::synchronize(link);
        if (length != 0) backend::copy(to_ + offset, lane.block(turn), length, link);
      } else {
        backend::synchronize(link);
        if (length != 0) backend::copy(lane.block(turn), from_ + offset, length, link);
        std::memcpy(to_ + flying_offset, lane.block(turn ^ 1U), flying_bytes);
      }
      if (length == 0) return;
      flying_offset = offset;
      flying_bytes = length;
    }
  }

  direction way_;
  char* to_;
  const char* from_;
  std::size_t bytes_;
  std::size_t chunk_ = 0;
  int device_ = 0;
  event start_{no_timing};
  std::atomic<std::size_t> next_{0};
  std::atomic<bool> has_failed_{false};
  std::exception_ptr failure_;
};

inline bool try_staged(const queue& on, direction way, void* to, const void* from,
                       std::size_t bytes) {
  return bytes >= staged_transfer::least_bytes(way) &&
         staged_transfer(way, to, from, bytes).try_run(on);
}

}  // namespace detail

/// The most threads that one large pageable transfer uses; below two, it is left to the driver. It
/// starts at three quarters of the cores, from 4 to 12, and at 0 on a machine with fewer than four.
/// Never throws or waits.
inline unsigned transfer_threads() noexcept { return detail::staging_lane::wanted(); }

/// Sets `transfer_threads()` for the whole process. Each thread pins 4 MiB. Throws
/// `std::invalid_argument` above 16. Never waits.
inline void set_transfer_threads(unsigned count) {
  if (count > detail::staging_lane::most_lanes) {
    detail::throw_error<std::invalid_argument>("%u transfer threads exceed the limit of %u", count,
                                               detail::staging_lane::most_lanes);
  }
  detail::staging_lane::wanted() = count;
}

/// Unpins the staging blocks that no transfer is using. May wait for the device. Throws
/// `cuda_error`.
inline void release_staging_memory() {
  for (unsigned i = 0; i < detail::staging_lane::most_lanes; ++i) {
    detail::staging_lane::at(i).release();
  }
}

}  // namespace gpucontainers
