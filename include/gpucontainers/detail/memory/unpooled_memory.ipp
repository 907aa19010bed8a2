// Device memory from outside the pool, and other GPUs' access to all device memory.
#pragma once

#include <gpucontainers/detail/memory/pools.hpp>
#include <gpucontainers/detail/runtime/block_table.hpp>
#include <gpucontainers/detail/runtime/labels.hpp>
#include <gpucontainers/detail/runtime/retire.hpp>

#include <cstddef>

GPUCONTAINERS_RUNTIME_BEGIN

/// Allocates outside the pool, emptying the pool once if memory has run out.
template <class TryAllocate>
void* allocate_or_release(std::size_t bytes, const TryAllocate& try_allocate) {
  const int device = backend::current_device();
  if (void* const block = try_allocate()) return block;
  if (try_wait_for_device()) {
    const scoped_value<unsigned> midway(unfinished_steps(), 1);
    device_memory::of(device).release();
    if (void* const block = try_allocate()) return block;
  }
  fail_for_memory(memory_space::device, bytes, backend::free_device_bytes(), device);
}

GPUCONTAINERS_DETAIL_BODY void* allocate_unpooled(std::size_t bytes, std::size_t alignment) {
  check_request(bytes, alignment);
  if (bytes == 0) return nullptr;
  const std::size_t padded = padded_bytes(bytes, alignment);
  void* const start =
      allocate_or_release(padded, [&] { return backend::try_allocate_device(padded); });
  if (alignment <= backend::allocation_alignment) return start;
  rollback give_back([&] { backend::free_device(start); });
  const backend::context owner = backend::owning_context();
  block_record* const block = block_table::instance().create(block_source::plain_malloc);
  give_back.dismiss();
  block->start = start;
  block->address = first_aligned(start, alignment);
  block->bytes_asked = bytes;
  block->owner = owner;
  block_table::instance().add(block);
  return first_aligned(start, alignment);
}

GPUCONTAINERS_DETAIL_BODY void* allocate_pitched_unpooled(std::size_t rows, std::size_t width,
                                                          std::size_t& pitch) {
  return allocate_or_release(checked_product(rows, width),
                             [&] { return backend::try_allocate_pitched(rows, width, pitch); });
}

/// Waits explicitly: that `cudaFree` does so is not promised.
GPUCONTAINERS_DETAIL_BODY void free_unpooled(void* address, std::size_t alignment) noexcept {
  if (address == nullptr || backend::is_exiting()) return;
  const auto free = [address, alignment] {
    if (alignment <= backend::allocation_alignment) return backend::free_device(address);
    block_record* const block =
        block_table::instance().take(address, 0, [](const block_record& each) {
          return each.source == block_source::plain_malloc && each.is_alive();
        });
    if (block == nullptr) return;
    const rollback drop([block] { recycle(block); });
    backend::free_device(block->start);
  };
  quietly([&] { retire(backend::device_of_memory(address), free); });
}

/// The record of a `mapped_range`, whose pages a grant must cover too.
struct mapped_block : block_record {
  virtual void grant(int peer) = 0;

 protected:
  ~mapped_block() = default;
};

GPUCONTAINERS_DETAIL_BODY void grant_access(device_memory& owner, int peer) {
  const int device = owner.device();
  if (&device_memory::of(peer) == &owner) return;
  // An impossible grant on an unused pool succeeds, and breaks the next allocation.
  if (!backend::can_access_peer(peer, device)) {
    throw_error<std::invalid_argument>("device %d cannot access the memory of device %d", peer,
                                       device);
  }
  const device_guard guard(peer);
  backend::grant_access(owner.pool(), device, peer);
  owner.note_access_from(peer);
  block_table::instance().for_each([&](block_record& each) {
    if (each.source == block_source::mapped_pages && each.device == device)
      static_cast<mapped_block&>(each).grant(peer);
  });
}

GPUCONTAINERS_RUNTIME_END
