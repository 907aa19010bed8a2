// Streams: `stream_ref` names one and `stream` owns one.
#pragma once

#include <gpucontainers/detail/runtime/streams/environment.hpp>
#include <gpucontainers/detail/runtime/utility.hpp>

#ifndef __CUDACC_RTC__
#include <gpucontainers/detail/runtime/streams/default_stream_use.hpp>
#include <gpucontainers/detail/runtime/streams/stream_record.hpp>
#endif

GPUCONTAINERS_NAMESPACE_BEGIN

class stream;
class stream_ref;

namespace detail {

struct queue;

/// What a container tells `device_pool`. It travels in the stream, and so through any allocator
/// that wraps ours.
struct allocator_note {
  /// A free then comes just after a wait for the device.
  bool is_blocking;
  /// Whether the block being freed is known not to be from before a reset.
  bool is_block_alive;
};

/// RMM's streams: `value()` gives the handle, and they convert to it.
template <class Wrapper>
using rmm_stream_of = std::enable_if_t<
    std::is_same_v<decltype(std::declval<const Wrapper&>().value()), backend::native_stream> &&
    std::is_constructible_v<backend::native_stream, const Wrapper&>>;

#ifndef __CUDACC_RTC__
/// Another library's class for a stream. Ours also tell their device and who shares them.
template <class T>
inline constexpr bool is_stream_wrapper =
    (is_detected<native_stream_of, T> ||
     is_detected<rmm_stream_of, T>)&&!std::is_convertible_v<const T*, const stream*> &&
    !std::is_convertible_v<const T*, const stream_ref*>;

template <class Wrapper>
backend::native_stream handle_in(const Wrapper& wrapper) noexcept {
  if constexpr (is_detected<native_stream_of, Wrapper>) {
    return wrapper.get();
  } else {
    return wrapper.value();
  }
}
#endif

}  // namespace detail

/// A stream that somebody else owns. Trivially copyable.
///
///     void step(stream_ref stream);  // takes a cudaStream_t or a stream
class stream_ref {
 public:
  /// `cudaStream_t`.
  using native_handle_type = detail::backend::native_stream;

  /// The default stream. Never throws or waits.
  GPUCONTAINERS_HOST_DEVICE stream_ref() noexcept : handle_(detail::backend::default_stream()) {}

  /// From a `cudaStream_t`; a null one is the default stream. A literal 0 does not convert, so it
  /// is never mistaken for a count. Never throws or waits.
  template <class Handle, detail::require<std::is_same_v<Handle, native_handle_type>> = 0>
  GPUCONTAINERS_HOST_DEVICE stream_ref(Handle handle) noexcept
      : handle_(handle != nullptr ? handle : detail::backend::default_stream()) {}

#ifndef __CUDACC_RTC__
  /// From `cuda::stream_ref`, `rmm::cuda_stream_view`, or any class whose `get()` gives a
  /// `cudaStream_t`. One that owns its stream, as `cuda::stream` and `rmm::cuda_stream` do, must
  /// outlive this reference, and so cannot be a temporary. Never throws or waits.
  template <
      class Wrapper, class Plain = detail::remove_cvref_t<Wrapper>,
      detail::require<detail::is_stream_wrapper<Plain>> = 0,
      detail::require<std::is_reference_v<Wrapper> || std::is_copy_constructible_v<Plain>> = 0>
  stream_ref(Wrapper&& wrapper) noexcept  // NOLINT(bugprone-forwarding-reference-overload)
      : stream_ref(detail::handle_in(wrapper)) {}

  /// From an owner that outlives this reference. Never throws or waits.
  stream_ref(const stream& owner) noexcept;
  stream_ref(const stream&&) = delete;
#endif

  /// The handle. Never throws or waits.
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE native_handle_type get() const noexcept {
    return handle_;
  }
  /// The handle, for kernel launches and CUDA calls. Never throws or waits.
  GPUCONTAINERS_HOST_DEVICE operator native_handle_type() const noexcept { return handle_; }

  /// Answers `cuda::get_stream`. Never throws or waits.
  template <class Query>
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE detail::stream_answer<Query> query(
      const Query& get_stream) const noexcept {
    return get_stream(handle_);
  }

#ifndef __CUDACC_RTC__
  /// The device that the stream runs on. Throws `cuda_error`. Never waits.
  [[nodiscard]] int device() const {
    return device_ != detail::unknown_device ? device_ : detail::backend::device_of(handle_);
  }

  /// Waits for the work queued so far, and gives back what the pool holds idle beyond its
  /// allowance. Throws `cuda_error`, also for a fault in that work.
  GPUCONTAINERS_DETAIL_OUTLINED void synchronize() const {
    const detail::device_guard guard(device_);
    const detail::default_stream_use turn(handle_);
    detail::backend::refuse_capture(handle_, "waiting for a stream");
    detail::backend::synchronize(handle_);
    detail::announce(detail::stream_event::waited, handle_);
  }

  /// Whether all queued work has finished. Throws `cuda_error`. Never waits.
  [[nodiscard]] bool is_done() const {
    const detail::device_guard guard(device_);
    detail::backend::refuse_capture(handle_, "querying a stream");
    return detail::backend::is_done(handle_);
  }
#endif

 private:
  friend class stream;
  friend struct detail::queue;

  GPUCONTAINERS_HOST_DEVICE stream_ref(native_handle_type handle, int device,
                                       std::uint32_t record) noexcept
      : handle_(handle), device_(static_cast<std::int16_t>(device)), record_(record) {}

  GPUCONTAINERS_HOST_DEVICE friend detail::allocator_note note_of(const stream_ref& self) noexcept {
    return self.note_;
  }

  native_handle_type handle_;
  // Saves a look-up, and tells the default streams of different devices apart.
  std::int16_t device_ = detail::unknown_device;
  detail::allocator_note note_{};
  // The number of the `stream_record`, if the handle is a `stream`'s.
  std::uint32_t record_ = 0;
};

#ifndef __CUDACC_RTC__
/// The type of `non_blocking`.
struct non_blocking_t {
  explicit non_blocking_t() = default;
};
/// Asks for a stream that does not order itself with the legacy default stream.
inline constexpr non_blocking_t non_blocking{};

/// Owns a stream on the device that was current when it was made. The containers on it share that
/// ownership, so they may outlive it. Work still queued when the last is gone runs to its end.
///
///     stream s;
///     device_vector<float> v(s, n);
///     kernel<<<blocks, threads, 0, s>>>(v.view());
class stream {
 public:
  /// A stream that orders itself with the legacy default stream, so that a Thrust call with a
  /// forgotten policy is slow and not wrong. Throws `cuda_error`. Never waits.
  stream() : record_(detail::stream_record::create(false)) {}
  /// A stream that runs beside the default stream. Throws `cuda_error`. Never waits.
  explicit stream(non_blocking_t /*tag*/) : record_(detail::stream_record::create(true)) {}

  /// Leaves `other` naming the default stream. Never throws or waits.
  stream(stream&& other) noexcept : record_(std::exchange(other.record_, nullptr)) {
    if (record_ != nullptr) record_->note_move_from(&other);
  }
  /// Gives up the stream held and leaves `other` naming the default stream. Never throws or waits.
  stream& operator=(stream&& other) noexcept {
    stream taken(std::move(other));
    std::swap(record_, taken.record_);
    if (record_ != nullptr) record_->assigned_to = this;
    return *this;
  }
  /// Never throws or waits.
  ~stream() {
    if (record_ == nullptr) return;
    record_->is_retired = true;
    record_->release();
  }

  /// The handle. Never throws or waits.
  [[nodiscard]] stream_ref::native_handle_type get() const noexcept { return ref().get(); }
  /// The handle, for kernel launches and CUDA calls. Never throws or waits.
  operator stream_ref::native_handle_type() const noexcept { return get(); }
  /// Answers `cuda::get_stream`. Never throws or waits.
  GPUCONTAINERS_DETAIL_ANY_CALLEE
  template <class Query>
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE detail::stream_answer<Query> query(
      const Query& get_stream) const noexcept {
    return get_stream(get());
  }
  /// The device that the stream runs on. Throws `cuda_error` once moved from. Never waits.
  [[nodiscard]] int device() const { return ref().device(); }
  /// Waits for the work queued so far, and gives back what the pool holds idle beyond its
  /// allowance. Throws `cuda_error`, also for a fault in that work.
  void synchronize() const { ref().synchronize(); }
  /// Whether all queued work has finished. Throws `cuda_error`. Never waits.
  [[nodiscard]] bool is_done() const { return ref().is_done(); }

 private:
  friend class stream_ref;

  [[nodiscard]] stream_ref ref() const noexcept {
    if (record_ == nullptr) return {};
    return {record_->handle(), record_->device(), record_->number()};
  }

  detail::stream_record* record_;
};

inline stream_ref::stream_ref(const stream& owner) noexcept : stream_ref(owner.ref()) {}
#endif

GPUCONTAINERS_NAMESPACE_END
