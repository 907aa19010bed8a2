// Our pools as libcu++ and RMM memory resources.
#pragma once

#include <gpucontainers/interop/detail/resource_traits.hpp>
#include <gpucontainers/memory/block_pool.hpp>
#include <gpucontainers/memory/device_pool.hpp>
#include <gpucontainers/memory/pinned_allocator.hpp>

#include <cstddef>

GPUCONTAINERS_NAMESPACE_BEGIN

/// A copyable handle to a pool, with the members of both generations of the interface. They wait
/// and throw as the pool's do.
///
///     device_pool_resource resource;
///     void* block = resource.allocate(stream, bytes);
template <memory_space Space>
class pool_resource
    : public std::conditional_t<
          Space == memory_space::device, detail::with_default_queries<detail::device_accessible>,
          detail::with_default_queries<detail::device_accessible, detail::host_accessible>> {
  static_assert(Space != memory_space::pageable, "gpucontainers: pageable memory has no pool");
  static constexpr bool is_device = Space == memory_space::device;
  static constexpr std::size_t usual_alignment = detail::backend::allocation_alignment;

 public:
  using pool_type = std::conditional_t<is_device, device_pool, block_pool>;

  /// The current device's pool, or the one pool of pinned or of managed memory.
  pool_resource() {
    if constexpr (is_device) {
      pool_ = &device_pool::current();
    } else {
      pool_ = Space == memory_space::pinned ? &block_pool::pinned() : &block_pool::managed();
    }
  }

  /// The pool of any device. Never throws or waits.
  template <class Pool, detail::require<is_device && std::is_same_v<Pool, device_pool>> = 0>
  explicit pool_resource(Pool& pool) noexcept : pool_(&pool) {}

  /// Never throws or waits.
  [[nodiscard]] pool_type& pool() const noexcept { return *pool_; }

  /// @name From CCCL 3.1
  /// @{
  [[nodiscard]] void* allocate_sync(std::size_t bytes, std::size_t alignment = usual_alignment) {
    if constexpr (is_device) {
      return pool_->allocate_sync(bytes, alignment);
    } else if constexpr (Space == memory_space::pinned) {
      return pool_->allocate(bytes, alignment, static_cast<unsigned>(pinned_flags::portable));
    } else {
      return pool_->allocate(bytes, alignment);
    }
  }

  void deallocate_sync(void* block, [[maybe_unused]] std::size_t bytes,
                       [[maybe_unused]] std::size_t alignment = usual_alignment) noexcept {
    if constexpr (is_device) {
      pool_->deallocate_sync(block, bytes, alignment);
    } else {
      pool_->deallocate(block);
    }
  }

  [[nodiscard]] void* allocate([[maybe_unused]] stream_ref stream, std::size_t bytes,
                               std::size_t alignment = usual_alignment) {
    if constexpr (is_device) {
      return pool_->allocate(stream, bytes, alignment);
    } else {
      return allocate_sync(bytes, alignment);
    }
  }

  void deallocate(stream_ref stream, void* block, [[maybe_unused]] std::size_t bytes,
                  [[maybe_unused]] std::size_t alignment = usual_alignment) noexcept {
    if constexpr (is_device) {
      pool_->deallocate(stream, block, bytes, alignment);
    } else {
      pool_->deallocate(stream, block);
    }
  }
  /// @}

  /// @name Before CCCL 3.1
  /// @{
  [[nodiscard]] void* allocate(std::size_t bytes, std::size_t alignment = usual_alignment) {
    return allocate_sync(bytes, alignment);
  }

  void deallocate(void* block, std::size_t bytes,
                  std::size_t alignment = usual_alignment) noexcept {
    deallocate_sync(block, bytes, alignment);
  }

  [[nodiscard]] void* allocate_async(std::size_t bytes, std::size_t alignment, stream_ref stream) {
    return allocate(stream, bytes, alignment);
  }

  void deallocate_async(void* block, std::size_t bytes, std::size_t alignment,
                        stream_ref stream) noexcept {
    deallocate(stream, block, bytes, alignment);
  }
  /// @}

  /// Whether both name one pool. Never throws or waits.
  friend bool operator==(pool_resource a, pool_resource b) noexcept { return a.has_pool_of(b); }
  /// Never throws or waits.
  friend bool operator!=(pool_resource a, pool_resource b) noexcept { return !(a == b); }

  /// Declares which sides can use the memory. Never throws or waits.
  template <class Property,
            detail::require<std::is_same_v<Property, detail::device_accessible> ||
                            (std::is_same_v<Property, detail::host_accessible> && !is_device)> = 0>
  friend constexpr void get_property(const pool_resource& /*self*/, Property /*tag*/) noexcept {}

 private:
  /// A plug-in may have objects of its own for the same pools.
  [[nodiscard]] bool has_pool_of([[maybe_unused]] pool_resource other) const noexcept {
    if constexpr (is_device) return pool_->device_ == other.pool_->device_;
    return true;
  }

  pool_type* pool_;
};

/// `device_pool` as a memory resource.
using device_pool_resource = pool_resource<memory_space::device>;
/// `block_pool::pinned()` as a memory resource.
using pinned_pool_resource = pool_resource<memory_space::pinned>;
/// `block_pool::managed()` as a memory resource.
using managed_pool_resource = pool_resource<memory_space::managed>;

GPUCONTAINERS_NAMESPACE_END
