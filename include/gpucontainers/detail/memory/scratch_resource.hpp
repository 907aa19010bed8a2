// The pool as the memory resource that a policy lends to CUB and to libcu++'s algorithms.
#pragma once

#include <gpucontainers/detail/runtime/streams/run_call.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

GPUCONTAINERS_DETAIL_BEGIN

/// Scratch memory on the device of each call's stream. The members wait and throw as those of
/// `device_pool` do.
struct scratch_resource {
  static void* allocate(stream_ref stream, std::size_t bytes,
                        std::size_t alignment = backend::allocation_alignment) {
    return device_memory::of(stream.device()).allocate_scratch(info_of(stream), bytes, alignment);
  }
  static void deallocate(stream_ref stream, void* block, std::size_t bytes,
                         std::size_t /*alignment*/ = backend::allocation_alignment) noexcept {
    quietly([&] { device_memory::of(stream.device()).deallocate(info_of(stream), block, bytes); });
  }
  static void* allocate_sync(std::size_t bytes,
                             std::size_t alignment = backend::allocation_alignment) {
    return device_memory::of(backend::current_device())
        .allocate_sync(default_stream(), bytes, alignment);
  }
  static void deallocate_sync(void* block, std::size_t /*bytes*/,
                              std::size_t /*alignment*/ = backend::allocation_alignment) noexcept {
    quietly([&] { device_memory::of(backend::device_of_memory(block)).deallocate_sync(block); });
  }

  friend bool operator==(scratch_resource /*a*/, scratch_resource /*b*/) noexcept { return true; }
  friend bool operator!=(scratch_resource /*a*/, scratch_resource /*b*/) noexcept { return false; }
};

/// What `cuda::mr::get_memory_resource` gets a `scratch_resource` from.
struct scratch_lender {
  /// libcu++ keeps the reference.
  static scratch_resource& get_memory_resource() noexcept {
    static scratch_resource resource;
    return resource;
  }
};

/// Whether `Query` is `cuda::mr::get_memory_resource`: see `stream_answer`.
template <class Query>
using if_resource_query = require<
    std::is_same_v<decltype(std::declval<const Query&>()(std::declval<const scratch_lender&>())),
                   scratch_resource&>>;

GPUCONTAINERS_DETAIL_END
