// The Thrust system of our device iterators, which gives calls without a policy pooled scratch.
#pragma once

#include <gpucontainers/detail/memory/policy_base.hpp>
#include <gpucontainers/detail/runtime.hpp>
#include <gpucontainers/detail/runtime/streams/run_call.hpp>

#include <thrust/device_ptr.h>
#include <thrust/pair.h>

#include <cstddef>
#include <type_traits>

GPUCONTAINERS_DETAIL_BEGIN

/// A Thrust system whose temporaries come from the pool, on the stream that `Derived` names.
template <class Derived>
struct pooled_execution_policy : policy_base<Derived> {};

template <class System>
using if_pooled = require<std::is_base_of_v<pooled_execution_policy<System>, System>>;

/// Thrust asks for `void` when it means bytes.
template <class T>
using temporary_unit = std::conditional_t<std::is_void_v<T>, char, T>;

// Thrust finds these two by argument-dependent look-up.
template <class T, class System, if_pooled<System> = 0>
thrust::pair<T*, std::ptrdiff_t> get_temporary_buffer(System& system, std::ptrdiff_t count) {
  using unit = temporary_unit<T>;
  const std::size_t bytes = detail::checked_bytes<unit>(static_cast<std::size_t>(count));
  return {static_cast<T*>(
              detail::allocate_for_thrust(detail::info_of(system.stream()), bytes, alignof(unit))),
          count};
}

template <class System, class Pointer, if_pooled<System> = 0>
void return_temporary_buffer(System& system, Pointer block, std::ptrdiff_t count) noexcept {
  using unit = temporary_unit<std::remove_pointer_t<decltype(thrust::raw_pointer_cast(block))>>;
  detail::free_for_thrust(detail::info_of(system.stream()), thrust::raw_pointer_cast(block),
                          static_cast<std::size_t>(count) * sizeof(unit), system.waits());
}

/// Thrust's names differ between compilers and GPU architectures. Taking one as an argument keeps
/// this type from having different bases under one name.
template <class ThrustSystem>
struct basic_pooled_system : pooled_execution_policy<basic_pooled_system<ThrustSystem>> {
  static stream_ref stream() noexcept { return {}; }
  static bool waits() noexcept { return true; }
};

using pooled_system = basic_pooled_system<thrust::device_system_tag>;

template <class System>
inline constexpr bool is_plain_device_system = std::is_same_v<System, thrust::device_system_tag>;

/// Keeps the pool in a call that mixes our iterators with Thrust's own, where Thrust would settle
/// on the system that both convert to. It finds this by argument-dependent look-up too.
template <class... Systems,
          require<(is_plain_device_system<Systems> || ...) &&
                  (std::is_same_v<Systems, pooled_system> || ...) &&
                  ((is_plain_device_system<Systems> || std::is_same_v<Systems, pooled_system> ||
                    std::is_same_v<Systems, thrust::any_system_tag>)&&...)> = 0>
GPUCONTAINERS_HOST_DEVICE pooled_system& select_system(Systems&... systems) noexcept {
  void* pooled = nullptr;
  ((pooled = std::is_same_v<Systems, pooled_system> ? &systems : pooled), ...);
  return *static_cast<pooled_system*>(pooled);
}

/// Thrust's own category: wherever an adaptor loses `pooled_system`, this still says "device".
using device_category = thrust::device_ptr<char>::iterator_category;

GPUCONTAINERS_DETAIL_END
