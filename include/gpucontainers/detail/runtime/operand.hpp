// The memory that a call is given, which is all that the ordering rule needs to know of a
// container.
#pragma once

#include <gpucontainers/detail/runtime/memory_space.hpp>
#include <gpucontainers/detail/runtime/streams/queue.hpp>

GPUCONTAINERS_DETAIL_BEGIN

/// One piece of memory under an argument.
struct origin {
  /// Null where an adaptor hides it.
  const void* address = nullptr;
  memory_space space = memory_space::pageable;
  queue on;
  bool may_be_written = true;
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
    return static_cast<const char*>(address) - (is_reversed ? 1 : 0);
  }
};

/// The space is in the type so that a file with no host containers compiles nothing for them.
template <memory_space Space>
struct origin_in : origin {
  static constexpr bool is_used_by_cpu =
      Space == memory_space::pinned || Space == memory_space::managed;

  explicit origin_in(const queue& owner = {}) noexcept : origin{nullptr, Space, owner} {}
  template <class T>
  origin_in(T* first, const queue& owner) noexcept
      : origin{const_cast<const void*>(static_cast<const volatile void*>(first)), Space, owner} {}
};

using device_origin = origin_in<memory_space::device>;

/// Calls `visit(origin_in<Space>)` for all that an operand refers to. Iterators have their overload
/// in origins.hpp.
template <memory_space Space, class Visit>
void for_each_operand(const origin_in<Space>& operand, const Visit& visit) {
  if constexpr (Space != memory_space::pageable) visit(operand);
}

/// An operand that is written only if this says so, whether or not it is const.
template <class Operand>
struct accessed {
  Operand operand;
  bool may_be_written;
};

template <class Operand>
accessed<Operand> only_read(const Operand& operand) {
  return {operand, false};
}

template <class Operand, class Visit>
void for_each_operand(const accessed<Operand>& access, const Visit& visit) {
  for_each_operand(access.operand, [&](auto found) {
    found.may_be_written = found.may_be_written && access.may_be_written;
    visit(found);
  });
}

GPUCONTAINERS_DETAIL_END
