// One value in GPU memory.
#pragma once

#include <gpucontainers/container/detail/basic_vector.hpp>
#include <gpucontainers/container/printing.hpp>
#include <gpucontainers/memory/device_allocator.hpp>
#include <gpucontainers/view/scalar_view.hpp>

#include <ostream>
#include <stdexcept>
#include <utility>

namespace gpucontainers {

/// A trivially copyable value that kernels read and write, so that the host need not fetch it and
/// send it back. Its modes, copies and moves, and the terms "ordered" and "growth errors", are
/// those of `device_vector`. One that was moved from has no value until it is assigned one.
///
///     device_scalar<double> sum(stream);
///     reduce_into(v, sum);
///     double fetched = sum.value();
template <class T, class A = device_allocator<T>>
class device_scalar {
  using storage = detail::basic_vector<T, A, memory_space::device>;
  static_assert(detail::is_bytewise<T> && storage::space != memory_space::pageable,
                "gpucontainers: a device_scalar holds a trivially copyable value, in memory that a "
                "kernel can reach");

 public:
  using value_type = T;
  using allocator_type = A;
  using pointer = typename storage::pointer;
  using const_pointer = typename storage::const_pointer;
  using view_type = scalar_view<T>;
  using const_view_type = scalar_view<const T>;

  /// Blocking and value-initialised. Waits. Growth errors.
  device_scalar() : device_scalar(T()) {}
  /// Blocking. Waits. Growth errors.
  explicit device_scalar(const detail::listed<T>& value, const A& allocator = A())
      : value_(allocator) {
    value_.push_back(value);
  }
  /// Value-initialised. Ordered. Growth errors.
  explicit device_scalar(stream_ref stream) : device_scalar(stream, T()) {}
  /// Ordered. Growth errors.
  device_scalar(stream_ref stream, const detail::listed<T>& value, const A& allocator = A())
      : value_(stream, allocator) {
    value_.push_back(value);
  }
  /// A copy on another stream. Ordered. Growth errors.
  device_scalar(stream_ref stream, const device_scalar& other) : value_(stream, other.value_) {}
  GPUCONTAINERS_DETAIL_NO_LATE_STREAM(device_scalar, T, A);

  /// Ordered. Throws `cuda_error`, and growth errors after a move.
  device_scalar& operator=(const detail::listed<T>& value) {
    if (value_.empty()) {
      value_.push_back(value);
    } else {
      *view() = static_cast<const T&>(value);
    }
    return *this;
  }

  /// Waits for the stream. Throws `cuda_error`, and as `view` does.
  [[nodiscard]] T value() const { return *view(); }

  /// A view that can be passed to a kernel. Throws `std::logic_error` after a move. Never waits.
  [[nodiscard]] view_type view() { return view_type(position_in(value_)); }
  /// The same, to read.
  [[nodiscard]] const_view_type view() const { return const_view_type(position_in(value_)); }
  /// Never throws or waits.
  [[nodiscard]] pointer data() noexcept { return value_.data(); }
  /// Never throws or waits.
  [[nodiscard]] const_pointer data() const noexcept { return value_.data(); }

  /// Never throws or waits.
  [[nodiscard]] A get_allocator() const noexcept { return value_.get_allocator(); }
  /// The default stream for a blocking scalar. Never throws or waits.
  [[nodiscard]] stream_ref stream() const noexcept { return value_.stream(); }
  /// Never throws or waits.
  [[nodiscard]] bool is_stream_ordered() const noexcept { return value_.is_stream_ordered(); }
  /// Throws and invalidates views as a vector's does. Never waits.
  void set_stream(stream_ref stream) { value_.set_stream(stream); }
  /// Waits for the stream and gives it up. Throws `cuda_error`.
  void set_blocking() { value_.set_blocking(); }
  /// Waits for `stream()`. Throws `cuda_error`.
  void synchronize() const { value_.synchronize(); }

  /// As a vector's. In a capture it exchanges the two values on the device instead, so that each
  /// launch does; it is then ordered, and throws `cuda_error` and `out_of_memory`.
  void swap(device_scalar& other) {
    if (!detail::is_replayed(queue_of(value_.begin()))) return value_.swap(other.value_);
    (*view()).swap(*other.view());
  }
  /// As the member.
  friend void swap(device_scalar& a, device_scalar& b) { a.swap(b); }

 private:
  template <class Storage>
  static auto position_in(Storage& held) {
    if (held.empty()) detail::throw_error<std::logic_error>("this device_scalar was moved from");
    return detail::viewed_in<memory_space::device>(held.begin());
  }

  storage value_;
};

template <class T, detail::require<detail::is_bytewise<T> && !detail::is_stream<T>> = 0>
device_scalar(T) -> device_scalar<T>;
template <class T, detail::require<detail::is_bytewise<T>> = 0>
device_scalar(stream_ref, T) -> device_scalar<T>;

/// Prints `value()`, and waits and throws as that does.
template <class T, class A, detail::if_printable<T> = 0>
std::ostream& operator<<(std::ostream& out, const device_scalar<T, A>& scalar) {
  return out << scalar.value();
}

}  // namespace gpucontainers
