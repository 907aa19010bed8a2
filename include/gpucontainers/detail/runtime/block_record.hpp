// The one record of a block of memory.
//
// A pool makes the record when it hands a block out, and a container then claims it. A block from
// any other allocator gets its record from the container. Whoever has only an address, as a call or
// a graph has, finds the record in the `block_table`.
#pragma once

#include <gpucontainers/detail/runtime/fence.hpp>
#include <gpucontainers/detail/runtime/memory_space.hpp>

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <type_traits>

GPUCONTAINERS_RUNTIME_BEGIN

enum class block_source : std::uint8_t {
  cached_malloc,  ///< One `cudaMalloc`, which a `block_cache` may keep.
  driver_pool,    ///< Part of a device's `cudaMemPool_t`.
  graph_node,     ///< The same in a capture, where it is the graph's and must not be kept.
  pinned,         ///< One `cudaHostAlloc`.
  managed,        ///< One `cudaMallocManaged`.
  plain_malloc,   ///< An over-aligned block of `device_malloc_allocator`.
  mapped_pages,   ///< A `mapped_range`.
  elsewhere,      ///< Any other memory that a container holds.
};

/// Counts the calls that have used a block. It is a type of its own, so that the compiler knows
/// that no store to an element changes it.
enum class use_number : std::uint64_t {};

struct holder;
struct pending_uses;

/// Records are reused and never freed, so a stale pointer to one is harmless.
struct block_record {
  struct links {
    block_record* previous = nullptr;
    block_record* next = nullptr;
  };

  /// A reset destroys all but the blocks of the driver's pool, and issues their addresses again.
  [[nodiscard]] bool is_alive() const noexcept {
    return source == block_source::driver_pool || backend::is_alive(owner);
  }

  /// Whether the CPU must wait before it uses the block. A read waits only for writes.
  [[nodiscard]] bool cpu_must_wait(bool will_write) const noexcept {
    return (will_write ? has_uses : has_writes).load(std::memory_order_acquire);
  }
  void wait(bool will_write) const {
    if (cpu_must_wait(will_write)) wait_for_uses(will_write);
  }
  void wait_for_uses(bool will_write) const;

  /// Returns `element` once the CPU may use it. A fault is left to the next call that can throw.
  /// As a pure function it does not make the compiler reload what a loop keeps in registers.
  GPUCONTAINERS_DETAIL_COLD_PURE void* when_ready(const void* element,
                                                  bool will_write) const noexcept;

  // The memory.

  /// What the caller was given, and how much it asked for.
  void* address = nullptr;
  std::size_t bytes_asked = 0;
  block_source source = block_source::elsewhere;
  int device = unknown_device;
  /// The context that the memory ends with.
  backend::context owner{};
  block_record* next_in_table = nullptr;

  // For the pool.

  /// What the source gave, and how much of that counts as in use.
  void* start = nullptr;
  std::size_t bytes = 0;
  std::size_t bytes_in_use = 0;
  /// Whom the pool counts it against. A container counts its own blocks.
  holder* charged = nullptr;
  /// Those of `cudaHostAlloc`.
  unsigned flags = 0;
  /// While the block is idle, work up to here may still use it.
  fence last_use;
  links by_age;
  links in_class;

  // For the container.

  std::atomic<bool> is_claimed{false};
  /// Whether views may refer to the block. A container keeps its claim a little longer, to free it.
  std::atomic<bool> is_visible{false};
  /// Rises whenever the block is given up or shrinks, which a graph must not survive.
  std::atomic<std::uint32_t> generation{0};
  /// Rises whenever the container changes its stream, which checked mode's views must not survive.
  std::atomic<std::uint32_t> stream_changes{0};
  /// For checked mode: see checked/checks.hpp. The number is zero once the claim has ended.
  std::atomic<std::uint32_t> life{0};
  std::uint32_t* life_word = nullptr;
  stream_info stream;
  /// The context that was current at the allocation. Only a green one differs from `owner`.
  backend::context context{};
  /// The graph capture that was in progress then, or zero.
  unsigned long long capture = 0;
  /// The elements in use.
  std::size_t size = 0;
  /// How far each axis of a matrix or the like has grown within the block.
  std::array<std::size_t, 3> shape_change{};

  // For the CPU's access to pinned and managed memory.

  bool is_used_by_cpu = false;
  /// The queued calls that use the block. Made for the first such container, and then kept.
  pending_uses* pending = nullptr;
  mutable std::atomic<bool> has_uses{false};
  mutable std::atomic<bool> has_writes{false};
  use_number newest_use{1};
  use_number newest_write{1};
  /// The uses, and the writes, up to these numbers are over.
  mutable std::atomic<use_number> ended_use{use_number{1}};
  mutable std::atomic<use_number> ended_write{use_number{1}};
};

/// The record of a container's block that `address` lies in, or null. With `is_used_by_cpu`, only
/// pinned and managed containers count.
block_record* find_block(const void* address, bool is_used_by_cpu) noexcept;

/// `address`, once the CPU may use a `T` there. `block` may be null.
template <class T>
T* when_ready(const block_record* block, T* address) noexcept {
  if (block == nullptr || !block->cpu_must_wait(!std::is_const_v<T>)) return address;
  return static_cast<T*>(block->when_ready(address, !std::is_const_v<T>));
}

/// Throws for a request that no pool can serve.
void check_request(std::size_t bytes, std::size_t alignment);

/// The size of a block that holds `bytes` at `alignment` wherever it starts.
constexpr std::size_t padded_bytes(std::size_t bytes, std::size_t alignment) noexcept {
  return alignment <= backend::allocation_alignment
             ? bytes
             : bytes + alignment - backend::allocation_alignment;
}

inline void* first_aligned(void* start, std::size_t alignment) noexcept {
  return static_cast<char*>(start) +
         ((0 - reinterpret_cast<std::uintptr_t>(start)) & (alignment - 1));
}

GPUCONTAINERS_RUNTIME_END
