// Waiting for a whole device, as a free without a stream must, and keeping the frees that cannot.
#pragma once

#include <gpucontainers/detail/runtime/device.hpp>
#include <gpucontainers/detail/runtime/unique_function.hpp>

#include <utility>

GPUCONTAINERS_RUNTIME_BEGIN

/// In a device's place: all that the process has used, since any GPU can reach pinned and managed
/// memory.
inline constexpr int every_device = -2;

/// Waits for all the work on a device, by default the current one. False if a capture stands in the
/// way.
bool try_wait_for_device(int device = unknown_device);
void wait_for_device(int device = unknown_device);

/// The rest of a wait for the device, before a block of the `owner` context is freed. A program
/// may have several contexts on one device, and the wait covers only the current one.
bool try_wait_for_owner(const backend::context& owner);

/// Takes over `free`, and runs it at the library's next wait for a device. Nothing weaker will do:
/// by then the block's stream may be gone, with work still running. If `captured` is adding to a
/// graph, that must be gone first, since any replay may use the memory; with no such stream this
/// makes no CUDA call.
void retire_later(int device, unique_function* free, backend::native_stream captured);

template <class Free>
GPUCONTAINERS_DETAIL_COLD void retire_later(
    int device, Free free, backend::native_stream captured = backend::legacy_stream()) {
  detail::retire_later(
      device, detail::new_function([held = std::move(free)](void*) mutable { held(); }), captured);
}

/// Waits for a device and calls `free()` with it current, or if a capture stands in the way does so
/// later. After a CUDA failure, or at exit, the memory is left alone: the GPU may be using it.
template <class Free>
void retire(int device, Free free) noexcept {
  if (backend::is_exiting()) return;
  detail::quietly([&] {
    const device_guard guard(device);
    try_wait_for_device(device) ? free() : detail::retire_later(device, std::move(free));
  });
}

void note_managed_memory_on(int device);

/// Waits until the CPU may touch managed memory at all, which on some GPUs is when they are idle.
void wait_for_managed_access();

GPUCONTAINERS_RUNTIME_END
