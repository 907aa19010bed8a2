// Ownership of one block of memory, whoever allocated it.
#pragma once

#include <gpucontainers/runtime/config.hpp>
#include <memory>
#include <utility>

namespace gpucontainers {

/// Holds any deleter of a `T*`, one that can only be moved included.
template <class T>
class block_deleter {
 public:
  /// Holds none. Never throws or waits.
  block_deleter() = default;

  /// Throws `std::bad_alloc`. Never waits.
  template <class Deleter, class = decltype(std::declval<Deleter&>()(std::declval<T*>()))>
  explicit block_deleter(Deleter deleter)
      : held_(std::make_unique<holder<Deleter>>(std::move(deleter))) {}

  /// Waits and throws as the deleter does.
  void operator()(T* block) const { held_->destroy(block); }

 private:
  struct erased {
    virtual ~erased() = default;
    virtual void destroy(T* block) = 0;
  };

  template <class Deleter>
  struct holder final : erased {
    explicit holder(Deleter&& given) : deleter(std::move(given)) {}
    void destroy(T* block) override { deleter(block); }
    Deleter deleter;
  };

  std::unique_ptr<erased> held_;
};

/// What a vector's `release()` returns. The host must not dereference a device block.
template <class T>
using unique_block = std::unique_ptr<T, block_deleter<T>>;

}  // namespace gpucontainers
