// Ownership of one block of memory, whoever allocated it.
#pragma once

#include <gpucontainers/memory/memory_space.hpp>

#include <memory>
#include <utility>

namespace gpucontainers {
namespace detail {

template <class T>
struct any_deleter {
  virtual ~any_deleter() = default;
  virtual void destroy(T* block) = 0;
};

template <class T, class Deleter>
std::unique_ptr<any_deleter<T>> erase_deleter(Deleter deleter) {
  struct holder final : any_deleter<T> {
    explicit holder(Deleter&& given) : held(std::move(given)) {}
    void destroy(T* block) override { held(block); }
    Deleter held;
  };
  return std::make_unique<holder>(std::move(deleter));
}

template <class A, memory_space Space>
class block_owner;

}  // namespace detail

/// Holds any deleter of a `T*`, one that can only be moved included.
template <class T>
class block_deleter {
 public:
  /// Holds none. Never throws or waits.
  block_deleter() = default;

  /// Throws `std::bad_alloc`. Never waits.
  template <class Deleter, class = decltype(std::declval<Deleter&>()(std::declval<T*>()))>
  explicit block_deleter(Deleter deleter) : held_(detail::erase_deleter<T>(std::move(deleter))) {}

  /// Waits and throws as the deleter does.
  void operator()(T* block) const { held_->destroy(block); }

 private:
  template <class, memory_space>
  friend class detail::block_owner;

  std::unique_ptr<detail::any_deleter<T>> held_;
};

/// What a vector's `release()` returns. The host must not dereference a device block.
template <class T>
using unique_block = std::unique_ptr<T, block_deleter<T>>;

}  // namespace gpucontainers
