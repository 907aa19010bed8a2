// The bodies of retire.hpp.
#pragma once

#include <gpucontainers/detail/runtime/process_state.hpp>
#include <gpucontainers/detail/runtime/retire.hpp>
#include <gpucontainers/detail/runtime/trace.hpp>

#include <atomic>
#include <climits>

GPUCONTAINERS_RUNTIME_BEGIN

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

/// Takes over a `unique_function`. Makes no CUDA call, so a graph's callback may use it.
inline void keep_retired(void* owned) noexcept {
  auto* const free = static_cast<unique_function*>(owned);
  std::atomic<unique_function*>& list = this_process().retired;
  free->next = list.load();
  while (!list.compare_exchange_weak(free->next, free)) {
  }
}

/// Runs the frees that were put off. They get a wait of their own, since one may have been retired
/// after the caller's wait began.
GPUCONTAINERS_DETAIL_COLD inline void free_retired() noexcept {
  int idle_device = INT_MIN;
  for (unique_function* next = this_process().retired.exchange(nullptr); next != nullptr;) {
    unique_function* const free = next;
    next = free->next;
    bool must_stay = false;
    quietly([&] {
      must_stay = free->device != idle_device && !try_synchronize(free->device);
      if (must_stay) return;
      idle_device = free->device;
      const device_guard guard(idle_device);
      free->run(nullptr);
    });
    must_stay ? keep_retired(free) : delete free;
  }
}

GPUCONTAINERS_DETAIL_BODY bool try_wait_for_device(int device) {
  if (!try_synchronize(device)) return false;
  if (this_process().retired.load(std::memory_order_relaxed) != nullptr) free_retired();
  return true;
}

GPUCONTAINERS_DETAIL_BODY void wait_for_device(int device) {
  refuse_wait("a wait for the device", wait_reason::request);
  if (!try_wait_for_device(device)) backend::fail_in_capture("waiting for the device");
}

GPUCONTAINERS_DETAIL_BODY bool try_wait_for_owner(const backend::context& owner) {
  if (owner == backend::owning_context() || !backend::is_alive(owner)) return true;
  const device_guard guard(owner);
  return try_synchronize(unknown_device);
}

GPUCONTAINERS_DETAIL_COLD_BODY void retire_later(int device, unique_function* free,
                                                 backend::native_stream captured) {
  free->device = device;
  backend::call_when_graph_ends(captured, keep_retired, free);
}

GPUCONTAINERS_DETAIL_BODY void note_managed_memory_on(int device) {
  if (!backend::has_concurrent_managed_access(device))
    this_process().managed_needs_idle_device = true;
}

GPUCONTAINERS_DETAIL_BODY void wait_for_managed_access() {
  if (this_process().managed_needs_idle_device.load(std::memory_order_relaxed))
    wait_for_device(every_device);
}

GPUCONTAINERS_RUNTIME_END
