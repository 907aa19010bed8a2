// One value in GPU memory.
#pragma once

#include <gpucontainers/detail/core/vector/basic_vector.hpp>
#include <gpucontainers/detail/core/vector/printing.hpp>
#include <gpucontainers/detail/structures/results/scalar_view.hpp>
#include <gpucontainers/detail/thrust/policy.hpp>
#include <gpucontainers/memory/device_allocator.hpp>
#include <gpucontainers/stream.hpp>

#include <cstring>
#include <ostream>
#include <stdexcept>
#include <utility>

GPUCONTAINERS_NAMESPACE_BEGIN

/// A trivially copyable value that kernels read and write, so that the host need not fetch it and
/// send it back. Its modes, copies and moves, and the terms "ordered" and "growth errors", are
/// those of `device_vector`. One that was moved from has no value until it is assigned one.
///
/// If it is computed from a bounded container that has overflowed, a read on the host throws
/// `append_overflow` until the host or a call of the library's gives it a new value.
///
///     device_scalar<double> sum(stream);
///     reduce_into(v, sum);
///     double fetched = sum.value();
template <class T, class A = device_allocator<T>>
class device_scalar
    : public detail::stream_owner<device_scalar<T, A>,
                                  allocator_traits<A, memory_space::device>::space> {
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
    create(value);
  }
  /// Value-initialised. Ordered. Growth errors.
  explicit device_scalar(stream_ref stream) : device_scalar(stream, T()) {}
  /// Ordered. Growth errors.
  device_scalar(stream_ref stream, const detail::listed<T>& value, const A& allocator = A())
      : value_(stream, allocator) {
    create(value);
  }
  /// A copy on another stream. Ordered. Growth errors.
  device_scalar(stream_ref stream, const device_scalar& other) : value_(stream, other.value_) {}
  /// Takes the value and orders its old stream before `stream`. Throws as `set_stream` does, and
  /// then `other` keeps it. Never waits.
  device_scalar(stream_ref stream, device_scalar&& other)
      : value_(stream, std::move(other.value_)) {}

  GPUCONTAINERS_DETAIL_NO_LATE_STREAM(device_scalar, T, A);

  /// Ordered. Throws `cuda_error`, and growth errors after a move.
  device_scalar& operator=(const detail::listed<T>& value) {
    if (value_.empty()) {
      create(value);
    } else {
      *view() = static_cast<const T&>(value);
    }
    return *this;
  }

  /// Waits for the stream. Throws `append_overflow`, `cuda_error`, and as `view` does.
  [[nodiscard]] T value() const {
    const detail::named_call call("device_scalar::value", detail::wait_reason::request);
    // The host back end reads with no wait, and so would not hear of the stream's fault.
    if constexpr (detail::backend::device_is_host) detail::hear_faults(own_stream());
    const cell now = cell_reference();
    detail::check_fault(now.fault.get(), this->label());
    detail::host_scratch<T> image(1);
    std::memcpy(static_cast<void*>(image.get()), now.value, sizeof(T));
    return detail::readable(*image.get());
  }

  /// A view that can be passed to a kernel. Throws `std::logic_error` after a move. Never waits.
  [[nodiscard]] view_type view() { return view_as<view_type>(); }
  /// The same, to read.
  [[nodiscard]] const_view_type view() const { return view_as<const_view_type>(); }
  /// Never throws or waits.
  [[nodiscard]] pointer data() noexcept { return value_.data(); }
  /// Never throws or waits.
  [[nodiscard]] const_pointer data() const noexcept { return value_.data(); }

  /// Never throws or waits.
  [[nodiscard]] A get_allocator() const noexcept { return value_.get_allocator(); }
  /// As a vector's. In a capture it exchanges the two values on the device instead, so that each
  /// launch does; it is then ordered, and throws `cuda_error` and `out_of_memory`.
  void swap(device_scalar& other) {
    if (!detail::is_replayed(own_stream())) return value_.swap(other.value_);
    cell_reference().swap(other.cell_reference());
  }
  /// As the member.
  friend void swap(device_scalar& a, device_scalar& b) { a.swap(b); }

  /// Compares the values on the host, and waits and throws as `value` does.
  template <class B>
  bool operator==(const device_scalar<T, B>& other) const {
    return value() == other.value();
  }

  /// Waits and throws as `==` does.
  template <class B>
  bool operator!=(const device_scalar<T, B>& other) const {
    return !(*this == other);
  }

 private:
  friend detail::stream_owner<device_scalar, storage::space>;

  [[nodiscard]] detail::bound_stream own_stream() const noexcept {
    return gpucontainers_stream_of_owner(value_);
  }
  [[nodiscard]] detail::label_ref own_label() const noexcept {
    return gpucontainers_label_of(value_);
  }
  void relabel(const detail::label_ref& label) { gpucontainers_relabel(value_, label); }
  void rebind_stream(const detail::bound_stream& to) { gpucontainers_move_to_stream(value_, to); }

  /// The fault lies behind the value, so that one transfer fetches both.
  struct cell {
    char value[sizeof(T)];
    detail::fault_bytes fault;
  };

  void create(const T& value) {
    detail::vector_access::resize_zeroed(value_, detail::divide_up(sizeof(cell), sizeof(T)));
    if constexpr (storage::space == memory_space::device) {
      using bytes = detail::bytes_of<T>;
      device_reference<bytes>(reinterpret_cast<bytes*>(address()), own_stream()) =
          reinterpret_cast<const bytes&>(value);
    } else {
      std::memcpy(static_cast<void*>(value_.raw().data()), std::addressof(value), sizeof(T));
    }
  }

  [[nodiscard]] cell* address() const {
    if (value_.empty()) detail::throw_error<std::logic_error>("this device_scalar was moved from");
    const auto first = detail::viewed_in<memory_space::device>(value_.view().begin());
    return reinterpret_cast<cell*>(const_cast<T*>(detail::raw_address(first)));
  }

  [[nodiscard]] device_reference<cell> cell_reference() const { return {address(), own_stream()}; }

  template <class View>
  [[nodiscard]] View view_as() const {
    cell* const held = address();
    detail::bound_stream on = own_stream();
    on.hints.has_fault_behind = true;
    return {{reinterpret_cast<T*>(held), on}, &held->fault};
  }

  /// As many `T`s as hold a `cell`, so that the allocator need not rebind.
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

GPUCONTAINERS_NAMESPACE_END
