// Alignments beyond what CUDA's allocations promise.
#pragma once

#include <gpucontainers/runtime/detail/backend.hpp>
#include <gpucontainers/runtime/detail/utility.hpp>

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <stdexcept>
#include <utility>

namespace gpucontainers::detail {

inline void check_request(std::size_t bytes, std::size_t alignment) {
  if (alignment == 0 || (alignment & (alignment - 1)) != 0) {
    throw_error<std::invalid_argument>("alignment %zu is not a power of two", alignment);
  }
  checked_bytes<unsigned char>(bytes);
}

/// The size of a block that holds `bytes` at `alignment` wherever it starts.
constexpr std::size_t padded_bytes(std::size_t bytes, std::size_t alignment) noexcept {
  return alignment <= backend::allocation_alignment
             ? bytes
             : bytes + alignment - backend::allocation_alignment;
}

inline void* first_aligned(void* block, std::size_t alignment) noexcept {
  const auto address = reinterpret_cast<std::uintptr_t>(block);
  return static_cast<char*>(block) + (round_up(address, alignment) - address);
}

/// The starts of over-aligned blocks. They are kept on the host, since reading a header out of
/// device memory would have to wait for the stream. Every file with a vector compiles this, and a
/// standard map would be the slowest part of that.
class GPUCONTAINERS_DETAIL_SHARED block_starts {
 public:
  /// The first address in `block` with that alignment.
  static void* align(void* block, std::size_t alignment) {
    return alignment <= backend::allocation_alignment ? block : instance().add(block, alignment);
  }

  /// Undoes `align`.
  static void* take(void* aligned, std::size_t alignment) {
    return alignment <= backend::allocation_alignment ? aligned : instance().remove(aligned);
  }

 private:
  struct entry {
    void* aligned;
    void* start;
    entry* next;
  };

  GPUCONTAINERS_DETAIL_COLD static block_starts& instance() {
    static auto* const never_destroyed = new block_starts();
    return *never_destroyed;
  }

  entry*& chain_of(const void* aligned) noexcept {
    return chains_[reinterpret_cast<std::uintptr_t>(aligned) % chain_count];
  }

  GPUCONTAINERS_DETAIL_COLD void* add(void* block, std::size_t alignment) {
    void* const aligned = first_aligned(block, alignment);
    const std::scoped_lock lock(mutex_);
    chain_of(aligned) = new entry{aligned, block, chain_of(aligned)};
    return aligned;
  }

  GPUCONTAINERS_DETAIL_COLD void* remove(void* aligned) {
    const std::scoped_lock lock(mutex_);
    for (entry** link = &chain_of(aligned); *link != nullptr; link = &(*link)->next) {
      if ((*link)->aligned != aligned) continue;
      void* const start = (*link)->start;
      delete std::exchange(*link, (*link)->next);
      return start;
    }
    throw_error<std::invalid_argument>("%p was not allocated with that alignment", aligned);
  }

  // A prime, so that addresses spread evenly however they are aligned.
  static constexpr std::size_t chain_count = 16381;

  std::mutex mutex_;
  entry* chains_[chain_count] = {};
};

}  // namespace gpucontainers::detail
