// What the host must remember about some blocks, found by their addresses.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>

namespace gpucontainers::detail {

/// The base of a table's entries.
struct table_entry {
  void* address = nullptr;
  std::atomic<table_entry*> next{nullptr};
};

/// A hash table of entries that the caller owns. Threads seldom meet at a lock, and most misses
/// take none. Every file with a vector compiles this, and a standard map would be the slowest part
/// of that.
class address_table {
 public:
  void add(table_entry* entry) noexcept {
    const std::size_t chain = chain_of(entry->address);
    const std::scoped_lock lock(mutexes_[chain % mutex_count]);
    entry->next = chains_[chain].load();
    chains_[chain] = entry;
  }

  /// Removes the newest entry for `address` that `accepts`. Null for none.
  template <class Filter>
  table_entry* take(const void* address, const Filter& accepts) noexcept {
    const std::size_t chain = chain_of(address);
    if (chains_[chain] == nullptr) return nullptr;
    const std::scoped_lock lock(mutexes_[chain % mutex_count]);
    for (auto* link = &chains_[chain]; table_entry* const entry = *link; link = &entry->next) {
      if (entry->address != address || !accepts(*entry)) continue;
      *link = entry->next.load();
      return entry;
    }
    return nullptr;
  }

 private:
  // A prime, so that addresses spread evenly however they are aligned.
  static constexpr std::size_t chain_count = 16381;
  static constexpr std::size_t mutex_count = 256;

  static std::size_t chain_of(const void* address) noexcept {
    return reinterpret_cast<std::uintptr_t>(address) % chain_count;
  }

  std::mutex mutexes_[mutex_count];
  std::atomic<table_entry*> chains_[chain_count] = {};
};

}  // namespace gpucontainers::detail
