// Idle blocks by size: the size rule and the trimming rule of every cache.
#pragma once

#include <gpucontainers/detail/runtime/block_record.hpp>

#include <algorithm>
#include <cstddef>
#include <cuda/std/bit>

GPUCONTAINERS_RUNTIME_BEGIN

/// Eight sizes to each doubling, and none finer than the driver's 512 bytes.
struct size_class {
  static constexpr unsigned count = 8 * 56;

  /// For at least one byte.
  explicit constexpr size_class(std::size_t wanted) noexcept {
    const auto shift = static_cast<unsigned>(::cuda::std::bit_width((wanted - 1) | 0x1fffU)) - 4;
    const std::size_t steps = ((wanted - 1) >> shift) + 1;
    bytes = (std::max)(steps << shift, wanted);  // The last class would wrap round.
    number = 8 * (shift - 9) + static_cast<unsigned>(steps);
  }

  std::size_t bytes = 0;
  unsigned number = 0;
};

/// No member's time depends on the number of blocks. The caller locks.
class idle_blocks {
 public:
  /// One that needs no query goes first, and is also the likeliest to be in a hardware cache.
  GPUCONTAINERS_DETAIL_OUTLINED void keep(block_record* block) noexcept {
    add_last(oldest_, block, &block_record::by_age);
    block_record*& first = classes_[size_class(block->bytes).number];
    add_last(first, block, &block_record::in_class);
    if (!block->last_use.is_set()) first = block;
    bytes_ += block->bytes;
    ++size_;
  }

  /// A block of at least `bytes`, in their class, that `is_usable`; or null. It tries the last to
  /// be kept busy, which is most often the caller's own, and then only a few from the front. Those
  /// go to the back, so that many blocks behind a slow stream cost little and hide no others.
  template <class Test>
  block_record* take(std::size_t bytes, const Test& is_usable) {
    constexpr int most_tries = 8;
    block_record*& first = classes_[size_class(bytes).number];
    if (first == nullptr) return nullptr;
    const auto fits = [&](block_record* block) {
      return block->bytes >= bytes && is_usable(*block);
    };
    block_record* const last = first->in_class.previous;
    if (last->last_use.is_set() && fits(last)) return remove(last);
    for (int tries = 0; tries < most_tries; ++tries) {
      if (fits(first)) return remove(first);
      const bool was_last = first == last;
      first = first->in_class.next;
      if (was_last) break;
    }
    return nullptr;
  }

  /// The next block to free so that at most `keep_bytes` are left, or null. That is the oldest, but
  /// one that cannot stay in any case must not push the others out first.
  [[nodiscard]] block_record* excess(std::size_t keep_bytes) const noexcept {
    if (bytes_ <= keep_bytes) return nullptr;
    block_record* const newest = oldest_->by_age.previous;
    return newest->bytes > keep_bytes ? newest : oldest_;
  }

  GPUCONTAINERS_DETAIL_OUTLINED block_record* remove(block_record* block) noexcept {
    unlink(oldest_, block, &block_record::by_age);
    unlink(classes_[size_class(block->bytes).number], block, &block_record::in_class);
    bytes_ -= block->bytes;
    --size_;
    return block;
  }

  [[nodiscard]] block_record* oldest() const noexcept { return oldest_; }
  [[nodiscard]] std::size_t bytes() const noexcept { return bytes_; }
  [[nodiscard]] std::size_t size() const noexcept { return size_; }

 private:
  // Each list is a ring.
  using ring = block_record::links block_record::*;

  static void add_last(block_record*& first, block_record* block, ring links) noexcept {
    if (first == nullptr) {
      first = block;
      block->*links = {block, block};
    }
    block->*links = {(first->*links).previous, first};
    ((block->*links).previous->*links).next = block;
    (first->*links).previous = block;
  }

  static void unlink(block_record*& first, const block_record* block, ring links) noexcept {
    const auto [previous, next] = block->*links;
    (previous->*links).next = next;
    (next->*links).previous = previous;
    if (first == block) first = next != block ? next : nullptr;
  }

  block_record* oldest_ = nullptr;
  block_record* classes_[size_class::count] = {};
  std::size_t bytes_ = 0;
  std::size_t size_ = 0;
};

GPUCONTAINERS_RUNTIME_END
