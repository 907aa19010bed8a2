// A function that owns its state: a deleter, a free that is put off, or a graph's body.
#pragma once

#include <gpucontainers/detail/runtime/config.hpp>

#include <utility>

GPUCONTAINERS_RUNTIME_BEGIN

/// Unlike that of a `std::function`, its state need not be copyable.
struct GPUCONTAINERS_DETAIL_SHARED unique_function {
  unique_function() = default;
  unique_function(const unique_function&) = delete;
  unique_function& operator=(const unique_function&) = delete;
  virtual ~unique_function() = default;

  /// State whose destructor does all the work needs no override.
  virtual void run(void* /*argument*/) {}

  /// These let `retire_later` put it in a list without another allocation.
  unique_function* next = nullptr;
  int device = unknown_device;
};

/// Holds `call(void*)`, for the caller to delete.
template <class Call>
[[nodiscard]] unique_function* new_function(Call call) {
  struct callable final : unique_function {
    explicit callable(Call&& given) : held(std::move(given)) {}
    void run(void* argument) override { held(argument); }
    Call held;
  };
  return new callable(std::move(call));
}

/// Holds `deleter(T*)`.
template <class T, class Deleter>
[[nodiscard]] unique_function* new_deleter(Deleter deleter) {
  return detail::new_function(
      [held = std::move(deleter)](void* block) mutable { held(static_cast<T*>(block)); });
}

GPUCONTAINERS_RUNTIME_END
