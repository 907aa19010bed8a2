// Large pageable transfers, through the staging ring on several threads. The driver stages them
// too, but on one thread, whose memcpy is several times slower than the link.
#pragma once

#include <gpucontainers/detail/memory/staging_block.hpp>
#include <gpucontainers/detail/memory/staging_team.ipp>
#include <gpucontainers/detail/runtime/os.hpp>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <exception>
#include <thread>

GPUCONTAINERS_RUNTIME_BEGIN

/// One transfer, a chunk to a block. The calling thread makes every CUDA call, on the caller's own
/// stream and context. The workers only copy between the blocks and the pageable memory.
class staged_transfer {
 public:
  staged_transfer(direction way, void* to, const void* from, std::size_t bytes,
                  const chunk_unpacker& unpacker) noexcept
      : is_upload_(way == direction::to_device),
        to_(static_cast<char*>(to)),
        from_(static_cast<const char*>(from)),
        bytes_(bytes),
        unpacker_(unpacker) {}

  /// Copies behind the stream's work and waits, or returns false where staging would not win.
  GPUCONTAINERS_DETAIL_COLD bool try_run(const stream_info& on) {
    // The caller spins too, and a worker without a core holds up every chunk behind its own.
    const unsigned spare_cores = (std::max)(os::usable_cores(), 5U) - 1;
    const auto wanted =
        std::min<std::size_t>({staging_threads(), spare_cores, bytes_ / staging_block::bytes});
    if (wanted < 2 || unpacker_.unit_bytes > staging_block::bytes ||
        !backend::is_pageable(is_upload_ ? from_ : to_)) {
      return false;
    }
    // The workers spin, so they do not start before the link is theirs.
    on.wait();
    while (slot_count_ < 2 * wanted && slots_[slot_count_].lease.try_take(on, staging_block::bytes))
      ++slot_count_;
    if (slot_count_ < 2) return false;
    // Several chunks a block, so that the CPU and the link overlap.
    chunk_ = (std::min)(round_up(bytes_ / slot_count_ / 2, 4096), staging_block::bytes);
    chunk_ = (std::max)(chunk_ - chunk_ % unpacker_.unit_bytes, unpacker_.unit_bytes);
    chunk_count_ = divide_up(bytes_, chunk_);
    open_chunks_ = is_upload_ ? slot_count_ : 0;
    const bool has_run = try_run_with_workers(on);
    if (unpack_error_) std::rethrow_exception(unpack_error_);
    return has_run;
  }

 private:
  bool try_run_with_workers(const stream_info& on) {
    staging_team workers([](void* self) noexcept { static_cast<staged_transfer*>(self)->work(); },
                         this);
    rollback stop([&] {
      has_failed_ = true;
      backend::synchronize(on.handle);
    });
    if (!workers.try_start(slot_count_ / 2)) return false;
    // To the caller this is one transfer, however many chunks it has.
    const activity before = this_thread().counts;
    pump(on);
    this_thread().counts = before;
    count_transfer(bytes_);
    stop.dismiss();
    return true;
  }

  struct slot {
    staging_lease lease;
    /// One past the last chunk that a worker has finished with here.
    std::atomic<std::size_t> copied{0};
  };

  slot& slot_of(std::size_t chunk) noexcept { return slots_[chunk % slot_count_]; }
  [[nodiscard]] std::size_t length_of(std::size_t chunk) const noexcept {
    return (std::min)(chunk_, bytes_ - chunk * chunk_);
  }

  /// Queues each chunk's copy once its block is ready, and opens blocks as their copies end.
  GPUCONTAINERS_DETAIL_COLD void pump(const stream_info& on) {
    // An upload follows the worker that fills its block, a download the one that empties it.
    const std::size_t lag = is_upload_ ? 0 : slot_count_;
    for (std::size_t queued = 0, ended = 0; ended < chunk_count_;) {
      if (queued < chunk_count_ && slot_of(queued).copied + lag > queued) {
        staging_lease& lease = slot_of(queued).lease;
        const std::size_t offset = queued * chunk_;
        backend::copy(is_upload_ ? to_ + offset : lease.data(),
                      is_upload_ ? lease.data() : from_ + offset, length_of(queued), on.handle);
        lease.hold_for(on);
        ++queued;
      } else if (ended < queued) {
        slot_of(ended++).lease.wait();
        ++open_chunks_;
      } else {
        std::this_thread::yield();
      }
    }
  }

  /// Draws chunks from a shared counter, so that a slow thread does less.
  void work() noexcept {
    for (std::size_t chunk = next_chunk_++; chunk < chunk_count_; chunk = next_chunk_++) {
      while (chunk >= open_chunks_) {
        if (has_failed_) return;
        std::this_thread::yield();
      }
      char* const block = slot_of(chunk).lease.data();
      const std::size_t offset = chunk * chunk_;
      if (unpacker_.unpack != nullptr) {
        unpack(block, offset, length_of(chunk));
      } else {
        std::memcpy(is_upload_ ? block : to_ + offset, is_upload_ ? from_ + offset : block,
                    length_of(chunk));
      }
      slot_of(chunk).copied = chunk + 1;
    }
  }

  void unpack(const char* block, std::size_t offset, std::size_t bytes) noexcept {
    try {
      unpacker_.unpack(unpacker_.context, block, offset, bytes);
    } catch (...) {
      if (!has_thrown_.exchange(true)) unpack_error_ = std::current_exception();
    }
  }

  bool is_upload_;
  char* to_;
  const char* from_;
  std::size_t bytes_;
  std::size_t chunk_ = 0;
  std::size_t chunk_count_ = 0;
  slot slots_[staging_block_count];
  std::size_t slot_count_ = 0;
  /// The workers may copy the chunks below this.
  std::atomic<std::size_t> open_chunks_{0};
  std::atomic<std::size_t> next_chunk_{0};
  std::atomic<bool> has_failed_{false};
  chunk_unpacker unpacker_;
  std::atomic<bool> has_thrown_{false};
  std::exception_ptr unpack_error_;
};

GPUCONTAINERS_DETAIL_COLD_BODY bool try_staged_transfer(const stream_info& on, direction way,
                                                        void* to, const void* from,
                                                        std::size_t bytes,
                                                        const chunk_unpacker& unpacker) {
  return staged_transfer(way, to, from, bytes, unpacker).try_run(on);
}

/// A process may be pinned to its cores at any time, so they are counted anew.
GPUCONTAINERS_DETAIL_COLD_BODY unsigned staging_threads() noexcept {
  const int requested = this_process().transfer_threads;
  if (requested >= 0) return static_cast<unsigned>(requested);
  // Fewer than four threads do not beat the driver, and some cores are left to the program.
  const unsigned cores = backend::device_is_host ? 0 : os::usable_cores();
  return cores < 4 ? 0 : std::clamp(cores / 4 * 3, 4U, 12U);
}

GPUCONTAINERS_DETAIL_BODY void set_staging_threads(unsigned count) {
  // Each thread has two blocks: the CPU works on one while the link works on the other.
  static_assert(2 * staging_worker::count == staging_block_count);
  if (count > staging_worker::count) {
    throw_error<std::invalid_argument>("%u transfer threads exceed the limit of %u", count,
                                       staging_worker::count);
  }
  this_process().transfer_threads = static_cast<int>(count);
}

GPUCONTAINERS_DETAIL_COLD_BODY void release_staging_blocks() {
  refuse_wait("release_staging_memory", wait_reason::request);
  for (unsigned i = 0; i < staging_block_count; ++i) staging_block::at(i).release();
}

GPUCONTAINERS_DETAIL_COLD_BODY bool staging_lease::try_take(const stream_info& on,
                                                            std::size_t bytes) {
  stream_id_ = backend::stream_id(on.handle);
  for (number_ = 0; number_ < staging_block_count; ++number_) {
    staging_block& each = staging_block::at(number_);
    data_ = each.try_claim(bytes, stream_id_);
    if (data_ == nullptr) continue;
    block_ = &each;
    end_of_copies_ = &each.end_of_copies();
    return true;
  }
  return false;
}

GPUCONTAINERS_DETAIL_BODY staging_lease::~staging_lease() {
  if (block_ != nullptr) block_->give_up();
}

GPUCONTAINERS_RUNTIME_END
