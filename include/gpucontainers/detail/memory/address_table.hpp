// The blocks that are in use, found by their addresses.
#pragma once

#include <gpucontainers/detail/memory/block_record.hpp>

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <new>
#include <utility>

GPUCONTAINERS_DETAIL_BEGIN

/// A hash table of records that the caller owns. Threads seldom meet at a lock, and adding cannot
/// fail. Every file with a vector compiles this, and a standard map would be the slowest part of
/// that.
class address_table {
 public:
  GPUCONTAINERS_DETAIL_OUTLINED static address_table& instance() {
    return *this_process().blocks.get([] { return new address_table; });
  }

  GPUCONTAINERS_DETAIL_OUTLINED void add(block_record* block) noexcept {
    shard& part = shard_of(block->address);
    const std::scoped_lock lock(part.mutex);
    if (++part.size > 2 * part.chain_count) part.try_grow();
    block->next_in_table = std::exchange(part.chain_of(block->address), block);
  }

  /// A record for `address` that `accepts`, or null. After a reset there may be two.
  template <class Filter>
  block_record* find(const void* address, const Filter& accepts, bool removes = false) noexcept {
    shard& part = shard_of(address);
    const std::scoped_lock lock(part.mutex);
    for (auto** link = &part.chain_of(address); block_record* const block = *link;
         link = &block->next_in_table) {
      if (block->address != address || !accepts(*block)) continue;
      if (removes) *link = block->next_in_table, --part.size;
      return block;
    }
    return nullptr;
  }

  /// The same, and removes it.
  template <class Filter>
  block_record* take(const void* address, const Filter& accepts) noexcept {
    return find(address, accepts, true);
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
  /// Its high bits are even, however the addresses are aligned.
  static std::uint64_t hash(const void* address) noexcept {
    return reinterpret_cast<std::uintptr_t>(address) / backend::allocation_alignment *
           0x9e3779b97f4a7c15U;
  }

  struct alignas(64) shard {
    block_record*& chain_of(const void* address) const noexcept {
      return chains[hash(address) >> 32U & (chain_count - 1)];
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
          block->next_in_table = std::exchange(chain_of(block->address), block);
        }
      }
      if (old != first_chains) delete[] old;
    }

    std::mutex mutex;
    std::size_t size = 0;
    std::size_t chain_count = 8;
    block_record** chains = first_chains;
    block_record* first_chains[8] = {};
  };

  shard& shard_of(const void* address) noexcept { return shards_[hash(address) >> 58U]; }

  shard shards_[64];
};

GPUCONTAINERS_DETAIL_END
