// Pinning host memory that something else owns.
#pragma once

#include <gpucontainers/detail/core/span.hpp>

#include <cstddef>
#include <iterator>
#include <type_traits>

GPUCONTAINERS_NAMESPACE_BEGIN

/// Page-locks a contiguous host range for as long as it lives, so that copies through `view()` run
/// in stream order at the link's speed. The range must not move or be freed meanwhile.
///
///     scoped_pin pin(std_vector);
///     copy(stream, pin.view(), on_device);
template <class T>
class scoped_pin {
 public:
  /// Throws `cuda_error`, also if part of the range is pinned already. May wait for the device.
  scoped_pin(T* first, std::size_t count) : view_(first, count) {
    if (count != 0) detail::backend::pin(start(), detail::checked_bytes<T>(count));
  }

  /// A whole `std::vector`, array or the like. Throws and waits as the other form does.
  template <class Range,
            detail::require<std::is_same_v<decltype(std::data(std::declval<Range&>())), T*>> = 0>
  explicit scoped_pin(Range& range) : scoped_pin(std::data(range), std::size(range)) {}

  scoped_pin(const scoped_pin&) = delete;
  scoped_pin& operator=(const scoped_pin&) = delete;

  /// Waits for every GPU that the process uses, then unpins. Never throws.
  ~scoped_pin() {
    if (view_.empty() || detail::backend::is_exiting()) return;
    detail::quietly([] { detail::wait_for_device(detail::every_device); });
    detail::quietly([this] { detail::backend::unpin(start()); });
  }

  /// The range, on the default stream. Never throws or waits.
  [[nodiscard]] pinned_span<T> view() const noexcept { return view_; }

 private:
  void* start() const noexcept { return const_cast<std::remove_cv_t<T>*>(view_.data()); }

  pinned_span<T> view_;
};

template <class Range>
scoped_pin(Range& range) -> scoped_pin<std::remove_pointer_t<decltype(std::data(range))>>;

GPUCONTAINERS_NAMESPACE_END
