// The memory that a call is given, which is all that the ordering rule needs to know of a
// container.
#pragma once

#include <gpucontainers/detail/runtime/memory_space.hpp>
#include <gpucontainers/detail/runtime/streams/queue.hpp>

GPUCONTAINERS_DETAIL_BEGIN

/// Whether both the CPU and queued work use memory of that space.
constexpr bool is_shared_with_cpu(memory_space space) noexcept {
  return space == memory_space::pinned || space == memory_space::managed;
}

/// One piece of memory under an argument.
struct origin {
  origin() = default;
  template <class T>
  origin(T* first, memory_space where, const queue& owner) noexcept
      : address(const_cast<const void*>(static_cast<const volatile void*>(first))),
        space(where),
        on(owner),
        may_be_written(!std::is_const_v<T>),
        is_used_by_cpu(is_shared_with_cpu(where) || owner.views_host_memory) {}
  /// For memory whose address is hidden.
  origin(memory_space where, const queue& owner) noexcept : space(where), on(owner) {}

  /// Null where an adaptor hides it.
  const void* address = nullptr;
  memory_space space = memory_space::pageable;
  queue on;
  bool may_be_written = true;
  bool is_used_by_cpu = false;
  /// Whether `address` lies just behind the elements, as that of a reverse iterator does.
  bool is_reversed = false;
  /// False where the call must leave the container's stream alone, as it would Thrust's vector's.
  bool gets_edges = true;

  /// Pageable memory never has work queued on it.
  [[nodiscard]] bool is_queued() const noexcept { return space != memory_space::pageable; }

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
origin device_origin(T* address, const queue& owner) noexcept {
  return {address, memory_space::device, owner};
}

/// Calls `visit(origin)` for all that an operand refers to and that can have work queued on it.
/// Iterators have their overload in origins.hpp.
template <class Visit>
void gpucontainers_for_each_operand(const origin& operand, const Visit& visit) {
  if (operand.is_queued()) visit(operand);
}

/// An operand that is written only if this says so, whether or not it is const.
template <class Operand>
struct accessed {
  Operand operand;
  bool may_be_written;
  /// An empty one may point into the next block.
  bool is_empty = false;
};

template <class Operand>
accessed<Operand> only_read(const Operand& operand) {
  return {operand, false};
}

template <class Operand, class Visit>
void gpucontainers_for_each_operand(const accessed<Operand>& access, const Visit& visit) {
  gpucontainers_for_each_operand(access.operand, [&](origin found) {
    if (access.is_empty) found = {found.space, found.on};
    found.may_be_written = found.may_be_written && access.may_be_written;
    visit(found);
  });
}

GPUCONTAINERS_DETAIL_END
