// Ownership of one block of memory, whoever allocated it.
#pragma once

#include <gpucontainers/detail/runtime/memory_space.hpp>
#include <gpucontainers/detail/runtime/unique_function.hpp>

#include <memory>
#include <type_traits>
#include <utility>

GPUCONTAINERS_NAMESPACE_BEGIN
namespace detail {

template <class A, memory_space Space, class Elements>
class buffer;

}  // namespace detail

/// Holds any deleter of a `T*`, one that can only be moved included.
///
///     unique_block<float> block(address, block_deleter<float>(cudaFree));
template <class T>
class block_deleter {
 public:
  /// Holds none. Never throws or waits.
  block_deleter() = default;

  /// Throws `std::bad_alloc`. Never waits.
  template <class Deleter, class = decltype(std::declval<Deleter&>()(std::declval<T*>()))>
  explicit block_deleter(Deleter deleter) : held_(detail::new_deleter<T>(std::move(deleter))) {}

  /// Waits and throws as the deleter does.
  void operator()(T* block) const { held_->run(const_cast<std::remove_cv_t<T>*>(block)); }

 private:
  template <class, memory_space, class>
  friend class detail::buffer;

  std::unique_ptr<detail::unique_function> held_;
};

/// What a vector's `release()` returns. The host must not dereference a device block.
template <class T>
using unique_block = std::unique_ptr<T, block_deleter<T>>;

GPUCONTAINERS_NAMESPACE_END
