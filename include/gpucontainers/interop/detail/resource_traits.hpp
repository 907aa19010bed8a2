// Reading a memory resource of either generation: before CCCL 3.1, and from it on.
#pragma once

#include <gpucontainers/detail/runtime/memory_space.hpp>
#include <gpucontainers/detail/runtime/streams/stream.hpp>
#include <gpucontainers/interop/detail/resource_properties.hpp>

#include <cstddef>
#include <type_traits>

GPUCONTAINERS_DETAIL_BEGIN

template <class Resource, class Property>
using property_call = decltype(get_property(std::declval<const Resource&>(), Property{}));

template <class Resource>
using new_blocking_call =
    decltype(std::declval<Resource&>().allocate_sync(std::size_t{}, std::size_t{}));
template <class Resource>
using old_blocking_call =
    decltype(std::declval<Resource&>().allocate(std::size_t{}, std::size_t{}));
template <class Resource>
using new_stream_call = decltype(std::declval<Resource&>().allocate(backend::native_stream{},
                                                                    std::size_t{}, std::size_t{}));
template <class Resource>
using old_stream_call = decltype(std::declval<Resource&>().allocate_async(
    std::size_t{}, std::size_t{}, backend::native_stream{}));

template <class Resource>
inline constexpr bool is_resource =
    is_detected<new_blocking_call, Resource> || is_detected<old_blocking_call, Resource>;

template <class Resource>
inline constexpr bool is_stream_resource =
    is_detected<new_stream_call, Resource> || is_detected<old_stream_call, Resource>;

/// Leaves the choice to the container.
inline constexpr auto unstated_space = static_cast<memory_space>(UINT8_MAX);

/// Memory that both sides reach may be pinned or managed, and no property tells which.
template <class Resource>
constexpr memory_space space_of_resource() {
  constexpr bool on_device = is_detected<property_call, Resource, device_accessible>;
  constexpr bool on_host = is_detected<property_call, Resource, host_accessible>;
  if (on_device == on_host) return unstated_space;
  return on_device ? memory_space::device : memory_space::pageable;
}

GPUCONTAINERS_DETAIL_END
