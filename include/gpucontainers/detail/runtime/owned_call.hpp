// The library's one owning type erasure: deleters, and frees that are put off.
#pragma once

#include <gpucontainers/detail/runtime/config.hpp>

#include <utility>

GPUCONTAINERS_DETAIL_BEGIN

/// A call that owns its state, which unlike that of a `std::function` need not be copyable.
struct GPUCONTAINERS_DETAIL_SHARED owned_call {
  owned_call() = default;
  owned_call(const owned_call&) = delete;
  owned_call& operator=(const owned_call&) = delete;
  virtual ~owned_call() = default;

  /// State whose destructor does all the work needs no override.
  virtual void run(void* /*argument*/) {}

  /// These let `retire` queue it without another allocation.
  owned_call* next = nullptr;
  int device = unknown_device;
};

/// Holds `call(void*)`, for the caller to delete.
template <class Call>
[[nodiscard]] owned_call* own_call(Call call) {
  struct holder final : owned_call {
    explicit holder(Call&& given) : held(std::move(given)) {}
    void run(void* argument) override { held(argument); }
    Call held;
  };
  return new holder(std::move(call));
}

/// Holds `deleter(T*)`.
template <class T, class Deleter>
[[nodiscard]] owned_call* own_deleter(Deleter deleter) {
  return detail::own_call(
      [held = std::move(deleter)](void* block) mutable { held(static_cast<T*>(block)); });
}

GPUCONTAINERS_DETAIL_END
