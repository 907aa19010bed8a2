// The records of the blocks that are in use, found by address. Only the runtime's bodies include
// this.
#pragma once

#include <gpucontainers/detail/runtime/block_record.hpp>
#include <gpucontainers/detail/runtime/process_state.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cuda/std/bit>
#include <mutex>
#include <new>
#include <thread>
#include <utility>

GPUCONTAINERS_RUNTIME_BEGIN

/// A hash table that can find a block from any address in it. Blocks are sorted into levels by
/// size, and each level divides the address space into cells as long as its largest block. A block
/// is filed under the cell that it starts in, so it can reach only into the next. Threads seldom
/// meet at a lock, and adding cannot fail.
class block_table {
 public:
  GPUCONTAINERS_DETAIL_OUTLINED static block_table& instance() {
    return *this_process().blocks.get([] { return new block_table; });
  }

  /// A record that is in no table yet.
  GPUCONTAINERS_DETAIL_OUTLINED block_record* create(block_source source) {
    std::unique_lock<std::mutex> lock(unused_mutex_);
    block_record* block = unused_;
    if (block != nullptr) unused_ = block->next_in_table;
    lock.unlock();
    if (block == nullptr) block = new block_record;
    block->source = source;
    return block;
  }

  /// Keeps a record that is in no table for `create`.
  GPUCONTAINERS_DETAIL_OUTLINED void recycle(block_record* block) noexcept {
    block->last_use = {};
    const std::scoped_lock lock(unused_mutex_);
    block->next_in_table = std::exchange(unused_, block);
  }

  GPUCONTAINERS_DETAIL_OUTLINED void add(block_record* block) noexcept {
    note_level(levels_, block->bytes_asked);
    const std::uint64_t key = key_of(*block);
    shard& part = shard_of(key);
    const std::scoped_lock lock(part.mutex);
    if (++part.size > 2 * part.chain_count) part.try_grow();
    block->next_in_table = std::exchange(part.chain_of(key), block);
  }

  /// Lets `find_inside` pass over the levels that have no pinned or managed container.
  void note_use_by_cpu(const block_record& block) noexcept {
    note_level(cpu_levels_, block.bytes_asked);
  }

  /// A record that starts at `address` and that `accepts`, or null. After a reset there may be two.
  /// If `bytes` is what was asked for, one level is enough to look at; zero stands for any size.
  template <class Filter>
  block_record* find(const void* address, std::size_t bytes, const Filter& accepts,
                     bool removes = false) noexcept {
    bool is_in_level = false;
    const auto look_in = [&](unsigned level) {
      return search(key_of(level, address), removes, [&](block_record& each) {
        if (each.address != address) return false;
        is_in_level = is_in_level || each.bytes_asked == bytes;
        return accepts(each);
      });
    };
    block_record* const found = bytes != 0 ? look_in(level_of(bytes)) : nullptr;
    return found != nullptr || is_in_level ? found : first_among(levels_, look_in);
  }

  /// The same, and removes it.
  template <class Filter>
  block_record* take(const void* address, std::size_t bytes, const Filter& accepts) noexcept {
    return find(address, bytes, accepts, true);
  }

  void remove(const block_record* block) noexcept {
    search(key_of(*block), true, [&](const block_record& each) { return &each == block; });
  }

  /// As `find_block`, among the records that `accepts`. Containers overlap if one has adopted a
  /// part of another.
  template <class Filter>
  GPUCONTAINERS_DETAIL_COLD block_record* find_inside(const void* address, bool is_used_by_cpu,
                                                      const Filter& accepts) noexcept {
    const auto holds_address = [&](const block_record& each) {
      return number_of(address) - number_of(each.address) < each.bytes_asked && each.is_visible &&
             (each.is_used_by_cpu || !is_used_by_cpu) && each.is_alive() && accepts(each);
    };
    return first_among(is_used_by_cpu ? cpu_levels_ : levels_, [&](unsigned level) {
      block_record* const found = search(key_of(level, address), false, holds_address);
      return found != nullptr ? found : search(key_of(level, address, 1), false, holds_address);
    });
  }

  /// No block is removed while `visit(block)` runs.
  template <class Visit>
  void for_each(const Visit& visit) {
    for (shard& part : shards_) {
      const std::scoped_lock lock(part.mutex);
      for (std::size_t chain = 0; chain < part.chain_count; ++chain) {
        for (auto* each = part.chains[chain]; each != nullptr; each = each->next_in_table)
          visit(*each);
      }
    }
  }

 private:
  /// A bit for each level that has ever had a block.
  using level_set = std::atomic<std::uint32_t>;

  /// The first level's cells have 512 bytes, and each next level's four times as many.
  static constexpr unsigned cell_bits(unsigned level) noexcept { return 9 + 2 * level; }

  /// For at least one byte.
  static unsigned level_of(std::size_t bytes) noexcept {
    return (static_cast<unsigned>(::cuda::std::bit_width((bytes - 1) | 0x1ffU)) - 8) / 2;
  }

  static std::uintptr_t number_of(const void* address) noexcept {
    return reinterpret_cast<std::uintptr_t>(address);
  }

  /// The hash of a cell. Its high bits are even, however the addresses are aligned.
  static std::uint64_t key_of(unsigned level, const void* address,
                              unsigned cells_back = 0) noexcept {
    return (((number_of(address) >> cell_bits(level)) - cells_back) ^ std::uint64_t{level} << 48U) *
           0x9e3779b97f4a7c15U;
  }
  static std::uint64_t key_of(const block_record& block) noexcept {
    return key_of(level_of(block.bytes_asked), block.address);
  }

  static void note_level(level_set& levels, std::size_t bytes) noexcept {
    const std::uint32_t bit = 1U << level_of(bytes);
    if ((levels.load(std::memory_order_relaxed) & bit) == 0) levels |= bit;
  }

  template <class Look>
  static block_record* first_among(const level_set& levels, const Look& look_in) noexcept {
    block_record* found = nullptr;
    for (std::uint32_t level = 0, left = levels; left != 0 && found == nullptr;
         ++level, left >>= 1U) {
      if ((left & 1U) != 0) found = look_in(level);
    }
    return found;
  }

  template <class Filter>
  block_record* search(std::uint64_t key, bool removes, const Filter& accepts) noexcept {
    shard& part = shard_of(key);
    const std::scoped_lock lock(part.mutex);
    for (auto** link = &part.chain_of(key); block_record* const block = *link;
         link = &block->next_in_table) {
      if (!accepts(*block)) continue;
      if (removes) *link = block->next_in_table, --part.size;
      return block;
    }
    return nullptr;
  }

  /// It is held for a few nanoseconds, and a mutex would be a fifth of a small allocation.
  class spin_lock {
   public:
    void lock() noexcept {
      while (is_held_.exchange(true, std::memory_order_acquire)) std::this_thread::yield();
    }
    void unlock() noexcept { is_held_.store(false, std::memory_order_release); }

   private:
    std::atomic<bool> is_held_{false};
  };

  struct alignas(64) shard {
    [[nodiscard]] block_record*& chain_of(std::uint64_t key) const noexcept {
      return chains[key >> 32U & (chain_count - 1)];
    }

    /// Without the memory, chains only get longer.
    GPUCONTAINERS_DETAIL_COLD void try_grow() noexcept {
      auto** const more = new (std::nothrow) block_record* [4 * chain_count] {};
      if (more == nullptr) return;
      block_record** const old = std::exchange(chains, more);
      for (std::size_t left = std::exchange(chain_count, 4 * chain_count); left-- > 0;) {
        for (block_record* next = old[left]; next != nullptr;) {
          block_record* const block = next;
          next = block->next_in_table;
          block->next_in_table = std::exchange(chain_of(key_of(*block)), block);
        }
      }
      if (old != first_chains) delete[] old;
    }

    spin_lock mutex;
    std::size_t size = 0;
    std::size_t chain_count = 8;
    block_record** chains = first_chains;
    block_record* first_chains[8] = {};
  };

  shard& shard_of(std::uint64_t key) noexcept { return shards_[key >> 58U]; }

  shard shards_[64];
  level_set levels_{0};
  level_set cpu_levels_{0};
  alignas(64) std::mutex unused_mutex_;
  block_record* unused_ = nullptr;
};

inline void recycle(block_record* block) noexcept { block_table::instance().recycle(block); }

GPUCONTAINERS_RUNTIME_END
