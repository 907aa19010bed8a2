// Plain cudaMalloc memory, for IPC, peer access and CUDA-aware MPI.
#pragma once

#include <gpucontainers/detail/memory/allocator_base.hpp>
#include <gpucontainers/memory/device_pool.hpp>
#include <gpucontainers/memory/device_ptr.hpp>

#include <cstddef>

GPUCONTAINERS_NAMESPACE_BEGIN
namespace detail {

/// Allocates outside the pool, emptying the pool once if memory has run out.
template <class TryAllocate>
void* allocate_or_release(std::size_t bytes, const TryAllocate& try_allocate) {
  const int device = backend::current_device();
  if (void* const block = try_allocate()) return block;
  if (try_wait_for_device()) {
    device_pool::of(device).release();
    if (void* const block = try_allocate()) return block;
  }
  throw out_of_memory("device", bytes, backend::free_device_bytes(), device);
}

inline void* allocate_unpooled(std::size_t bytes, std::size_t alignment) {
  check_request(bytes, alignment);
  if (bytes == 0) return nullptr;
  const std::size_t padded = padded_bytes(bytes, alignment);
  void* const start =
      allocate_or_release(padded, [&] { return backend::try_allocate_device(padded); });
  if (alignment <= backend::allocation_alignment) return start;
  rollback give_back([&] { backend::free_device(start); });
  address_table& table = address_table::instance();
  const backend::context owner = backend::owning_context();
  auto* const block = new block_record(block_source::plain_malloc);
  give_back.dismiss();
  block->start = start;
  block->address = first_aligned(start, alignment);
  block->owner = owner;
  table.add(block);
  return first_aligned(start, alignment);
}

/// Waits explicitly: that `cudaFree` does so is not promised.
inline void free_unpooled(void* address, std::size_t alignment) noexcept {
  if (address == nullptr || backend::is_exiting()) return;
  const auto free = [address, alignment] {
    if (alignment <= backend::allocation_alignment) return backend::free_device(address);
    const block_record* const block =
        address_table::instance().take(address, [](const block_record& each) {
          return each.source == block_source::plain_malloc && each.is_alive();
        });
    const rollback drop([block] { delete block; });
    if (block != nullptr) backend::free_device(block->start);
  };
  quietly([&] { retire(backend::device_of_memory(address), free); });
}

}  // namespace detail

/// Uninitialised memory on the current device, aligned to 256 bytes; null for no bytes. Waits only
/// when memory has run out. Throws `out_of_memory`, `std::length_error` and `cuda_error`.
[[nodiscard]] inline device_ptr<void> device_malloc(std::size_t bytes) {
  return device_ptr<void>(detail::allocate_unpooled(bytes, 1));
}

/// Room for `count` elements. Waits and throws like the untyped form.
template <class T>
[[nodiscard]] device_ptr<T> device_malloc(std::size_t count) {
  static_assert(alignof(T) <= detail::backend::allocation_alignment,
                "gpucontainers: device_malloc aligns to 256 bytes; use device_malloc_allocator<T>");
  return device_ptr<T>(gpucontainers::device_malloc(detail::checked_bytes<T>(count)));
}

/// Waits for the whole device, then frees what `device_malloc` gave. Never throws.
inline void device_free(device_ptr<void> block) noexcept { detail::free_unpooled(block.get(), 1); }

/// One `cudaMalloc` a block, for IPC and CUDA-aware MPI. A stream-ordered container waits for its
/// stream before it frees one.
///
///     device_vector<float, device_malloc_allocator<float>> for_ipc(n);
template <class T>
class device_malloc_allocator
    : public detail::device_allocator_base<T, device_malloc_allocator<void>> {
 public:
  template <class U>
  struct rebind {
    using other = device_malloc_allocator<U>;
  };

  /// Never throws or waits.
  device_malloc_allocator() = default;
  /// Never throws or waits.
  template <class U>
  GPUCONTAINERS_HOST_DEVICE constexpr device_malloc_allocator(
      const device_malloc_allocator<U>& /*other*/) noexcept {}

  /// Memory on the current device. Waits only when memory has run out. Throws `out_of_memory`,
  /// `std::length_error` and `cuda_error`.
  [[nodiscard]] device_ptr<T> allocate(std::size_t count, device_ptr<const T> /*hint*/ = nullptr) {
    return device_ptr<T>(detail::allocate_unpooled(detail::checked_bytes<T>(count), alignof(T)));
  }

  /// Waits for the whole device that holds the block, then frees it. Never throws.
  void deallocate(device_ptr<T> block, std::size_t /*count*/) noexcept {
    detail::free_unpooled(block.get(), alignof(T));
  }
};

namespace detail {

template <class T>
inline constexpr bool waits_in_deallocate<device_malloc_allocator<T>> = true;

}  // namespace detail
GPUCONTAINERS_NAMESPACE_END
