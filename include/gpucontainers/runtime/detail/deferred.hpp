// Frees that cannot happen yet because a graph is being captured or the device was reset. They are
// due at the library's next wait for a whole device. Nothing weaker will do: by then their stream
// may be gone, with work from before the capture still running.
#pragma once

#include <gpucontainers/runtime/detail/backend.hpp>
#include <gpucontainers/runtime/detail/owned_call.hpp>

#include <atomic>
#include <utility>

namespace gpucontainers::detail {

GPUCONTAINERS_DETAIL_SHARED inline std::atomic<owned_call*> due_frees{nullptr};

/// Takes over an `owned_call`. Makes no CUDA call, so a graph's callback may use it.
inline void make_due(void* owned) noexcept {
  auto* const call = static_cast<owned_call*>(owned);
  call->next = due_frees.load();
  while (!due_frees.compare_exchange_weak(call->next, call)) {
  }
}

inline void run_due_frees() noexcept {
  if (due_frees.load(std::memory_order_relaxed) == nullptr) return;
  for (owned_call* each = due_frees.exchange(nullptr); each != nullptr;) {
    each->run(nullptr);
    delete std::exchange(each, each->next);
  }
}

/// Makes `action()` due. It must not throw.
template <class Action>
GPUCONTAINERS_DETAIL_COLD void defer(Action action) {
  make_due(own_call([held = std::move(action)](void*) mutable { held(); }));
}

/// Makes `call` due once the graph that `stream` is capturing, and all made from it, are gone:
/// until then any replay may use the memory. With no graph of its own, that is now.
inline void make_due_after_graph(backend::native_stream stream, owned_call* call) {
  backend::call_when_graph_ends(stream, make_due, call);
}

}  // namespace gpucontainers::detail
