// What `->` gives on an iterator into device memory.
#pragma once

#include <gpucontainers/detail/memory/element_access.hpp>

#include <cstring>
#include <cuda/std/iterator>
#include <exception>
#include <memory>
#include <type_traits>

GPUCONTAINERS_DETAIL_BEGIN

/// In device code, the element's address. On the host, a copy of the element that lasts to the end
/// of the expression, when the bytes that changed are written back.
template <class T>
class arrow {
  using plain = std::remove_cv_t<T>;

 public:
  GPUCONTAINERS_HOST_DEVICE arrow(T* address, const bound_stream& on = {}) noexcept
      : address_(address), bound_(on) {}
  /// For the same element, which it has not read yet.
  GPUCONTAINERS_HOST_DEVICE arrow(const arrow& other) noexcept
      : arrow(other.address_, other.bound_) {}
  arrow& operator=(const arrow&) = delete;

  GPUCONTAINERS_HOST_DEVICE ~arrow() noexcept(false) {
#ifndef __CUDA_ARCH__
    if (images_ != nullptr) finish();
#endif
  }

  GPUCONTAINERS_HOST_DEVICE T* operator->() const {
#ifdef __CUDA_ARCH__
    return address_;
#else
    return images_ != nullptr ? images_ : read();
#endif
  }

  /// The device address.
  GPUCONTAINERS_HOST_DEVICE operator T*() const noexcept { return address_; }

 private:
  /// The user's image, and a copy to tell the changes by.
  static constexpr std::size_t image_count = 2;

  T* read() const {
    bound_.check_stamp();
    const named_call call = detail::reading_element();
    plain* const images = std::allocator<plain>().allocate(image_count);
    rollback free_images([&] { std::allocator<plain>().deallocate(images, image_count); });
    const device_guard guard(bound_.device);
    detail::download_element(bound_, images, address_, sizeof(T));
    std::memcpy(static_cast<void*>(images + 1), images, sizeof(T));
    free_images.dismiss();
    exceptions_ = std::uncaught_exceptions();
    return images_ = images;
  }

  void finish() const {
    const rollback free_images([&] { std::allocator<plain>().deallocate(images_, image_count); });
    if (std::is_const_v<T>) return;
    if (std::uncaught_exceptions() == exceptions_) return write_back();
    detail::quietly([this] { write_back(); });
  }

  /// A run at a time, so that two arrows to one element keep each other's changes.
  void write_back() const {
    const auto* const now = reinterpret_cast<const unsigned char*>(images_);
    const unsigned char* const before = now + sizeof(T);
    for (std::size_t first = 0, last = 0; first < sizeof(T); first = last + 1) {
      for (last = first; last < sizeof(T) && now[last] != before[last];) ++last;
      if (last == first) continue;
      const named_call call = detail::writing_element();
      char* const to = reinterpret_cast<char*>(const_cast<plain*>(address_)) + first;
      detail::run_call(bound_, [&] { upload_value(bound_, to, now + first, last - first); });
    }
  }

  T* address_;
  bound_stream bound_;
  /// The element as the expression sees it, and behind that as it was.
  mutable plain* images_ = nullptr;
  mutable int exceptions_ = 0;
};

template <class T>
struct arrow_traits {
  using pointer = arrow<T>;
  using element_type = T;
  using difference_type = std::ptrdiff_t;

  GPUCONTAINERS_HOST_DEVICE static T* to_address(const arrow<T>& element) noexcept {
    return element;
  }
};

GPUCONTAINERS_DETAIL_END

// `to_address` follows `->`, and must end at the device address and not at the copy.
/// @cond
template <class T>
// NOLINTNEXTLINE(bugprone-std-namespace-modification): a specialization for a type of our own
struct std::pointer_traits<gpucontainers::detail::arrow<T>>
    : gpucontainers::detail::arrow_traits<T> {};
namespace cuda::std {
template <class T>
struct pointer_traits<gpucontainers::detail::arrow<T>> : gpucontainers::detail::arrow_traits<T> {};
}  // namespace cuda::std
/// @endcond
