// Frees that cannot happen yet because a graph is being captured or the device was reset.
#pragma once

#include <gpucontainers/runtime/detail/backend.hpp>

#include <atomic>
#include <utility>

namespace gpucontainers::detail {

/// A free that is due at the library's next wait for a whole device. Nothing weaker will do: by
/// then its stream may be gone, with work from before the capture still running.
class GPUCONTAINERS_DETAIL_SHARED deferred_free {
 public:
  deferred_free() = default;
  deferred_free(const deferred_free&) = delete;
  deferred_free& operator=(const deferred_free&) = delete;
  /// Does the freeing.
  virtual ~deferred_free() = default;

  /// Takes ownership. Makes no CUDA call, so a graph's callback may use it.
  static void make_due(void* owned) noexcept {
    auto* const self = static_cast<deferred_free*>(owned);
    self->next_ = due().load();
    while (!due().compare_exchange_weak(self->next_, self)) {
    }
  }

  static void run_due() noexcept {
    if (due().load(std::memory_order_relaxed) == nullptr) return;
    for (deferred_free* each = due().exchange(nullptr); each != nullptr;) {
      delete std::exchange(each, each->next_);
    }
  }

 private:
  static std::atomic<deferred_free*>& due() noexcept {
    static std::atomic<deferred_free*> first{nullptr};
    return first;
  }

  deferred_free* next_ = nullptr;
};

template <class Action>
deferred_free* new_deferred(Action action) {
  struct holder final : deferred_free {
    explicit holder(Action&& held) noexcept : run(std::move(held)) {}
    ~holder() override { run(); }
    Action run;
  };
  return new holder(std::move(action));
}

/// Puts off a free that a capture or a reset keeps from happening now.
template <class Action>
GPUCONTAINERS_DETAIL_COLD void defer(Action action) {
  deferred_free::make_due(new_deferred(std::move(action)));
}

/// Makes `action` due once the graph that `stream` is capturing, and all made from it, are gone:
/// until then any replay may use the memory.
template <class Action>
GPUCONTAINERS_DETAIL_COLD void run_after_graph(backend::native_stream stream, Action action) {
  backend::call_when_graph_ends(stream, deferred_free::make_due, new_deferred(std::move(action)));
}

}  // namespace gpucontainers::detail
