// How kernels raise a fault, and how it stays with the contents that it has damaged.
#pragma once

#include <gpucontainers/detail/kernels/counters.hpp>
#include <gpucontainers/detail/runtime.hpp>

#ifndef __CUDACC_RTC__
#include <cstddef>
#include <cstring>
#endif

GPUCONTAINERS_DETAIL_BEGIN

/// Any thread may call it. False if `held` was as high already.
GPUCONTAINERS_HOST_DEVICE inline bool raise_fault(fault& held, const fault& found) noexcept {
  if (found.word <= detail::load_counter(&held.word)) return false;
  detail::raise_to(&held.word, found.word);
  if (found.kind() == fault_kind::overflow) detail::store_counter(&held.capacity, found.capacity);
  return true;
}

/// Tells the host, through one of the two faults of a slot.
GPUCONTAINERS_HOST_DEVICE inline void tell_host(fault_slot& slot, fault& which,
                                                const fault& found) noexcept {
  if (!detail::raise_fault(which, found)) return;
#ifdef __CUDA_ARCH__
  __threadfence_system();
#endif
  detail::store_counter(slot.flag, 1U);
}

/// Where the faults of one destination go. Either part may be null.
struct fault_sink {
  /// Stays with the contents.
  fault* kept = nullptr;
  fault_slot* slot = nullptr;

  /// `found` may be none, as in the next.
  GPUCONTAINERS_HOST_DEVICE void raise(const fault& found) const noexcept {
    if (!found || (kept != nullptr && !detail::raise_fault(*kept, found))) return;
    if (slot == nullptr) return;
    detail::tell_host(*slot, slot->raised, found);
    // Work that uses the contents notices an overflow by the size, and no other fault.
    if (found.kind() != fault_kind::overflow) detail::tell_host(*slot, slot->spread, found);
  }
  /// The fault of a source, whose own stream reports it.
  GPUCONTAINERS_HOST_DEVICE void inherit(const fault& found) const noexcept {
    if (found && kept != nullptr) detail::raise_fault(*kept, found);
  }
};

/// A `fault` at any alignment, as behind a scalar's value.
struct fault_bytes {
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE fault get() const noexcept {
    fault held{};
    memcpy(&held, bytes, sizeof held);
    return held;
  }
  GPUCONTAINERS_HOST_DEVICE void set(const fault& found) noexcept {
    memcpy(bytes, &found, sizeof found);
  }

  char bytes[sizeof(fault)];
};

/// What is replaced together with a bounded container's elements.
struct bounded_contents {
  /// Beyond the capacity after an overflow.
  unsigned long long size;
  /// Any other fault, or that of a source which the elements were computed from.
  fault kept;

  /// Why elements are missing or wrong, if any are.
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE fault damage(std::size_t capacity) const noexcept {
    return fault::beyond(size, capacity).or_else(kept);
  }
};

/// The part of a bounded container that lives on the device beside its elements.
struct bounded_state : bounded_contents {
  /// Null if overflows are allowed, or if the host is waiting for the size.
  fault_slot* slot;

  /// The damage, unless that is allowed.
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE fault loss(std::size_t capacity) const noexcept {
    return slot != nullptr ? damage(capacity) : fault{};
  }
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE fault_sink sink() noexcept { return {&kept, slot}; }

  /// How many elements there are, for work that is about to use them.
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE std::size_t count(std::size_t capacity) const noexcept {
    const unsigned long long counted = size;
    if (counted <= capacity) return counted;
    if (slot != nullptr && detail::load_counter(&slot->raised.word) != 0)
      detail::tell_host(*slot, slot->spread, fault::beyond(counted, capacity));
    return capacity;
  }

  GPUCONTAINERS_HOST_DEVICE void set_size(unsigned long long wanted, std::size_t capacity,
                                          const fault& of_sources) noexcept {
    size = wanted;
    kept = of_sources;
    fault_sink{nullptr, slot}.raise(fault::beyond(wanted, capacity));
  }

  /// A place for one more element, or else the capacity or more. For any thread, from any branch.
  GPUCONTAINERS_HOST_DEVICE unsigned long long take_place(std::size_t capacity) noexcept {
    const unsigned long long place = detail::take_ticket(&size);
    // The link is slow, so of the threads that find no room only the latest tells the host.
    if (place >= capacity && detail::load_counter(&size) == place + 1)
      fault_sink{nullptr, slot}.raise(fault::beyond(place + 1, capacity));
    return place;
  }
};

GPUCONTAINERS_DETAIL_END
