// The memory that a call is given, which is all that the ordering rule needs to know of a
// container.
#pragma once

#include <gpucontainers/detail/runtime/memory_space.hpp>
#include <gpucontainers/detail/runtime/stream_info.hpp>

#include <cstddef>
#include <type_traits>

GPUCONTAINERS_RUNTIME_BEGIN

/// Whether both the CPU and queued work use memory of that space.
constexpr bool is_shared_with_cpu(memory_space space) noexcept {
  return space == memory_space::pinned || space == memory_space::managed;
}

/// One piece of memory under an argument, with the stream of its container.
struct operand {
  template <class T>
  operand(T* first, memory_space where, const stream_info& owner) noexcept
      : address(const_cast<const void*>(static_cast<const volatile void*>(first))),
        on(owner),
        space(where),
        may_be_written(!std::is_const_v<T>),
        is_used_by_cpu(is_shared_with_cpu(where) || owner.hints.views_host_memory) {
    on.hints.has_fault_behind = false;
  }
  /// For memory whose address is hidden.
  operand(memory_space where, const stream_info& owner) noexcept : on(owner), space(where) {}

  /// Null where an adaptor hides it.
  const void* address = nullptr;
  stream_info on;
  memory_space space;
  bool may_be_written = true;
  bool is_used_by_cpu = false;
  /// Whether `address` lies just behind the elements, as that of a reverse iterator does.
  bool is_reversed = false;
  /// False where the call must leave the container's stream alone, as it would Thrust's vector's.
  bool gets_edges = true;

  /// Pageable memory never has work queued on it.
  [[nodiscard]] bool is_gpu_accessible() const noexcept { return space != memory_space::pageable; }

  /// A bare pointer has neither a stream nor a device.
  [[nodiscard]] bool has_owner() const noexcept {
    return on.is_ordered || on.device != unknown_device;
  }

  /// An address that is in the block, and not in the one next to it.
  [[nodiscard]] const char* inside() const noexcept {
    return static_cast<const char*>(address) - (is_reversed && address != nullptr ? 1 : 0);
  }
};

template <class T>
operand device_operand(T* address, const stream_info& owner) noexcept {
  return {address, memory_space::device, owner};
}

/// The operands of one call. Templates only fill such a list, and all that is asked of it is
/// compiled once. The first few operands need no allocation.
class operand_list {
 public:
  operand_list() noexcept {}  // NOLINT(modernize-use-equals-default): leaves `local_` unwritten
  operand_list(const operand_list&) = delete;
  operand_list& operator=(const operand_list&) = delete;
  ~operand_list();

  void push_back(const operand& next);

  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  [[nodiscard]] operand* begin() const noexcept { return first_; }
  [[nodiscard]] operand* end() const noexcept { return first_ + size_; }

  // These three change the operands from `first` on, which are those of one argument.

  void mark_read_only(std::size_t first) noexcept;
  /// An empty range may point into the next block.
  void hide_addresses(std::size_t first) noexcept;
  /// Under a policy that is not ours, a blocking container gets no edges unless a scope has its
  /// work. So a program that changed only the type keeps the concurrency that it had.
  void mark_for_thrust(std::size_t first, bool is_policy_ours);

  /// The first operand that can have work queued on it, or null.
  [[nodiscard]] const operand* first_queued() const noexcept;

  /// Whether all are containers on the current device whose work a `stream_scope` takes.
  [[nodiscard]] bool are_taken_by_scope() const;

  /// Whether any starts in `[first, last)`.
  [[nodiscard]] bool any_starts_among(const void* first, const void* last) const noexcept;
  /// Whether any is hidden or lies in `[first, last]`. A reverse iterator starts at the end.
  [[nodiscard]] bool any_may_touch(const void* first, const void* last) const noexcept;
  [[nodiscard]] bool shares_a_start_with(const operand_list& others) const noexcept;
  [[nodiscard]] bool shares_a_block_with(const operand_list& others) const noexcept;
  /// In a call that runs `on_device`, a raw pointer is to memory that the driver knows.
  [[nodiscard]] bool may_share_allocation_with(const operand_list& others, bool on_device) const;

  /// Tells the thread's `capture` that recorded work depends on the sizes of their containers.
  void note_size_use() const;

  /// Throws unless a kernel on the current device can use them all.
  void check_reach() const;

  /// Waits until the CPU may touch them all.
  void wait_for_cpu_access() const;

 private:
  static constexpr std::size_t local_count = 6;

  union {
    operand local_[local_count];  // NOLINT(readability-identifier-naming)
  };
  operand* first_ = local_;
  std::size_t size_ = 0;
  std::size_t capacity_ = local_count;
};

/// The GPU that holds `address` if it is out of the current one's reach, or `unknown_device`.
int unreachable_owner(const void* address);

/// Throws where a kernel on the current device would fault, which no program can recover from.
void check_reach(const void* address);

GPUCONTAINERS_RUNTIME_END
