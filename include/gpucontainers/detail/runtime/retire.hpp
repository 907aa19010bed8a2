// Waiting for a whole device, as a free without a stream must, and keeping the frees that cannot.
#pragma once

#include <gpucontainers/detail/runtime/device.hpp>
#include <gpucontainers/detail/runtime/owned_call.hpp>

#include <atomic>
#include <climits>
#include <utility>

GPUCONTAINERS_DETAIL_BEGIN

/// In a device's place: all that the process has used, since any GPU can reach pinned and managed
/// memory.
inline constexpr int every_device = -2;

/// False if a capture stands in the way.
GPUCONTAINERS_DETAIL_OUTLINED inline bool try_synchronize(int device) {
  if (device != every_device) {
    const device_guard guard(device);
    return !backend::is_capturing(backend::legacy_stream()) && backend::try_synchronize_device();
  }
  const int current = backend::current_device();
  for (int each = 0; each < backend::device_count(); ++each) {
    // A context of the user's own leaves the primary one unused.
    const bool is_used = backend::is_in_use(each) || (each == current && backend::has_context());
    if (is_used && !try_synchronize(each)) return false;
  }
  return true;
}

/// Takes over an `owned_call`. Makes no CUDA call, so a graph's callback may use it.
inline void keep_retired(void* owned) noexcept {
  auto* const call = static_cast<owned_call*>(owned);
  std::atomic<owned_call*>& list = this_process().retired;
  call->next = list.load();
  while (!list.compare_exchange_weak(call->next, call)) {
  }
}

/// They get a wait of their own: one may have been retired since the caller's began.
GPUCONTAINERS_DETAIL_COLD inline void free_retired() noexcept {
  int idle_device = INT_MIN;
  for (owned_call* next = this_process().retired.exchange(nullptr); next != nullptr;) {
    owned_call* const call = next;
    next = call->next;
    bool must_stay = false;
    quietly([&] {
      must_stay = call->device != idle_device && !try_synchronize(call->device);
      if (must_stay) return;
      idle_device = call->device;
      const device_guard guard(idle_device);
      call->run(nullptr);
    });
    must_stay ? keep_retired(call) : delete call;
  }
}

/// Waits for all the work on a device, by default the current one. False if a capture stands in the
/// way.
GPUCONTAINERS_DETAIL_OUTLINED inline bool try_wait_for_device(int device = unknown_device) {
  if (!try_synchronize(device)) return false;
  if (this_process().retired.load(std::memory_order_relaxed) != nullptr) free_retired();
  return true;
}

/// The rest of a wait for the device, before a block of the `owner` context is freed. A program
/// may have several contexts on one device, and the wait covers only the current one.
GPUCONTAINERS_DETAIL_OUTLINED inline bool try_wait_for_owner(const backend::context& owner) {
  if (owner == backend::owning_context() || !backend::is_alive(owner)) return true;
  const device_guard guard(owner);
  return try_synchronize(unknown_device);
}

GPUCONTAINERS_DETAIL_OUTLINED inline void wait_for_device(int device = unknown_device) {
  if (!try_wait_for_device(device)) backend::fail_in_capture("waiting for the device");
}

/// Calls `free()` at the library's next wait for a device. Nothing weaker will do: by then the
/// block's stream may be gone, with work still running. If `captured` is adding to a graph, that
/// must be gone first, since any replay may use the memory; with no such stream this makes no CUDA
/// call.
GPUCONTAINERS_DETAIL_COLD inline void retire_later(int device, owned_call* free,
                                                   backend::native_stream captured) {
  free->device = device;
  backend::call_when_graph_ends(captured, keep_retired, free);
}

template <class Free>
GPUCONTAINERS_DETAIL_COLD void retire_later(
    int device, Free free, backend::native_stream captured = backend::legacy_stream()) {
  detail::retire_later(
      device, detail::own_call([held = std::move(free)](void*) mutable { held(); }), captured);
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

/// The stream to free on, in place of `stream`, just after a wait for the device. Another thread
/// may begin a capture at any moment, which a use of the legacy stream would spoil.
inline backend::native_stream stream_after_wait(backend::native_stream stream) noexcept {
  return stream == backend::legacy_stream() ? backend::spare_stream() : stream;
}

inline void note_managed_memory_on(int device) {
  if (!backend::has_concurrent_managed_access(device))
    this_process().managed_needs_idle_device = true;
}

/// Waits until the CPU may touch managed memory at all.
inline void wait_for_managed_access() {
  if (this_process().managed_needs_idle_device.load(std::memory_order_relaxed))
    wait_for_device(every_device);
}

GPUCONTAINERS_DETAIL_END
