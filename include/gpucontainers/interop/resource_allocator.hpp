// Backing a container with a libcu++, RMM or std::pmr memory resource.
#pragma once

#include <gpucontainers/interop/detail/resource_traits.hpp>
#include <gpucontainers/memory/allocator_traits.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

GPUCONTAINERS_NAMESPACE_BEGIN
namespace detail {

template <memory_space Space>
struct stated_space : allocates_in_stream_order {
  static constexpr memory_space space = Space;
};
template <>
struct stated_space<unstated_space> : allocates_in_stream_order {};

}  // namespace detail

/// An allocator over a memory resource of either generation. `Resource` is a copyable handle, such
/// as a `resource_ref`, or a pointer to a resource that outlives the containers.
///
/// `Space` follows from the resource's properties where those name one side alone, and is otherwise
/// the container's own kind. The members wait and throw as the resource's do.
///
///     device_vector<int, resource_allocator<int, device_pool_resource*>> v(n, &resource);
template <class T, class Resource,
          memory_space Space = detail::space_of_resource<std::remove_pointer_t<Resource>>()>
class resource_allocator : public detail::stated_space<Space> {
  using target = std::remove_pointer_t<Resource>;
  static_assert(detail::is_resource<target>,
                "gpucontainers: a memory resource needs allocate_sync(bytes, alignment) or "
                "allocate(bytes, alignment)");

  template <class R>
  using if_stream_resource = detail::require<detail::is_stream_resource<R>>;

 public:
  using value_type = T;
  using propagate_on_container_move_assignment = std::true_type;
  using propagate_on_container_swap = std::true_type;

  template <class U>
  struct rebind {
    using other = resource_allocator<U, Resource, Space>;
  };

  /// Over a default-constructed handle.
  template <class R = Resource,
            detail::require<std::is_class_v<R> && std::is_default_constructible_v<R>> = 0>
  resource_allocator() : resource_() {}

  /// Converts, so that a container can be given the resource itself.
  resource_allocator(Resource resource) : resource_(std::move(resource)) {}

  // No move members: a container that was moved from still allocates.
  resource_allocator(const resource_allocator&) = default;
  resource_allocator& operator=(const resource_allocator&) = default;

  /// Over the same resource.
  template <class U>
  resource_allocator(const resource_allocator<U, Resource, Space>& other)
      : resource_(other.resource()) {}

  /// Never throws or waits.
  [[nodiscard]] const Resource& resource() const noexcept { return resource_; }

  /// Memory that may be used at once. Also throws `std::length_error`.
  [[nodiscard]] T* allocate(std::size_t count) {
    const std::size_t bytes = detail::checked_bytes<T>(count);
    if constexpr (detail::is_detected<detail::new_blocking_call, target>) {
      return static_cast<T*>(get().allocate_sync(bytes, alignof(T)));
    } else {
      return static_cast<T*>(get().allocate(bytes, alignof(T)));
    }
  }

  /// No work may still use the block.
  void deallocate(T* block, std::size_t count) {
    if constexpr (detail::is_detected<detail::new_blocking_call, target>) {
      get().deallocate_sync(block, count * sizeof(T), alignof(T));
    } else {
      get().deallocate(block, count * sizeof(T), alignof(T));
    }
  }

  /// Memory for work queued on `stream` from now on. Also throws `std::length_error`.
  template <class R = target, if_stream_resource<R> = 0>
  [[nodiscard]] T* allocate(stream_ref stream, std::size_t count) {
    const std::size_t bytes = detail::checked_bytes<T>(count);
    if constexpr (detail::is_detected<detail::new_stream_call, R>) {
      return static_cast<T*>(get().allocate(stream.get(), bytes, alignof(T)));
    } else {
      return static_cast<T*>(get().allocate_async(bytes, alignof(T), stream.get()));
    }
  }

  /// Gives the block back behind the work now in `stream`.
  template <class R = target, if_stream_resource<R> = 0>
  void deallocate(stream_ref stream, T* block, std::size_t count) {
    if constexpr (detail::is_detected<detail::new_stream_call, R>) {
      get().deallocate(stream.get(), block, count * sizeof(T), alignof(T));
    } else {
      get().deallocate_async(block, count * sizeof(T), alignof(T), stream.get());
    }
  }

  /// Compares the handles, or the pointers.
  template <class U>
  bool operator==(const resource_allocator<U, Resource, Space>& other) const {
    return resource() == other.resource();
  }

  /// Compares the handles, or the pointers.
  template <class U>
  bool operator!=(const resource_allocator<U, Resource, Space>& other) const {
    return !(*this == other);
  }

 private:
  target& get() noexcept {
    if constexpr (std::is_pointer_v<Resource>) {
      return *resource_;
    } else {
      return resource_;
    }
  }

  Resource resource_;
};

GPUCONTAINERS_NAMESPACE_END
