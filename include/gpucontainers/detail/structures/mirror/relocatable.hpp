// Finding an object again after it has been moved.
#pragma once

#include <gpucontainers/detail/runtime/config.hpp>

#include <memory>
#include <utility>

GPUCONTAINERS_DETAIL_BEGIN

/// A base whose `place()` follows the contents through moves, and is null once they are gone.
class relocatable {
 public:
  using shared_place = std::shared_ptr<const relocatable*>;

  relocatable() = default;
  relocatable(relocatable&& other) noexcept { swap_places(other); }
  relocatable& operator=(relocatable&& other) noexcept {
    relocatable taken(std::move(other));
    swap_places(taken);
    return *this;
  }
  ~relocatable() {
    if (place_) *place_ = nullptr;
  }

  [[nodiscard]] shared_place place() const {
    if (!place_) place_ = std::make_shared<const relocatable*>(this);
    return place_;
  }

  void swap_places(relocatable& other) noexcept {
    place_.swap(other.place_);
    if (place_) *place_ = this;
    if (other.place_) *other.place_ = &other;
  }

 private:
  mutable shared_place place_;
};

GPUCONTAINERS_DETAIL_END
