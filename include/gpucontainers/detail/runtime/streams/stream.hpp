// Streams: `stream_ref` names one and `stream` owns one.
#pragma once

#include <gpucontainers/detail/runtime/streams/environment.hpp>

GPUCONTAINERS_NAMESPACE_BEGIN

class stream;
class stream_ref;

namespace detail {

struct bound_stream;

/// An explicit handle, since what stream 0 means depends on the flags of each source file.
GPUCONTAINERS_HOST_DEVICE inline backend::native_stream default_stream() noexcept {
#if !GPUCONTAINERS_CUDA_BACKEND
  return nullptr;
#elif defined(__CUDACC_RTC__)
  return reinterpret_cast<backend::native_stream>(1);  // cudaStreamLegacy
#elif defined(CUDA_API_PER_THREAD_DEFAULT_STREAM)
  return cudaStreamPerThread;
#else
  return cudaStreamLegacy;
#endif
}

/// All that a stream carries, a container's hints included.
GPUCONTAINERS_HOST_DEVICE inline stream_info info_of(const stream_ref& stream) noexcept;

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
  GPUCONTAINERS_HOST_DEVICE stream_ref() noexcept : info_{detail::default_stream()} {}

  /// From a `cudaStream_t`; a null one is the default stream. A literal 0 does not convert, so it
  /// is never mistaken for a count. Never throws or waits.
  template <class Handle, detail::require<std::is_same_v<Handle, native_handle_type>> = 0>
  GPUCONTAINERS_HOST_DEVICE stream_ref(Handle handle) noexcept
      : info_{handle != nullptr ? handle : detail::default_stream()} {}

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
    return info_.handle;
  }
  /// The handle, for kernel launches and CUDA calls. Never throws or waits.
  GPUCONTAINERS_HOST_DEVICE operator native_handle_type() const noexcept { return info_.handle; }

  /// Answers `cuda::get_stream`. Never throws or waits.
  template <class Query>
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE detail::stream_answer<Query> query(
      const Query& get_stream) const noexcept {
    return get_stream(info_.handle);
  }

#ifndef __CUDACC_RTC__
  /// The device that the stream runs on. Throws `cuda_error`. Never waits.
  [[nodiscard]] int device() const { return info_.find_device(); }

  /// Waits for the work queued so far, and gives back what the pool holds idle beyond its
  /// allowance. Throws `cuda_error`, also for a fault in that work.
  void synchronize() const {
    const detail::named_call call("synchronize", detail::wait_reason::request);
    info_.synchronize();
  }

  /// Whether all queued work has finished. Throws `cuda_error`. Never waits.
  [[nodiscard]] bool is_done() const { return info_.is_done(); }
#endif

 private:
  friend class stream;
  friend struct detail::bound_stream;

  GPUCONTAINERS_HOST_DEVICE friend detail::stream_info detail::info_of(
      const stream_ref& stream) noexcept;

  GPUCONTAINERS_HOST_DEVICE explicit stream_ref(const detail::stream_info& info) noexcept
      : info_(info) {}

  detail::stream_info info_;
};

GPUCONTAINERS_HOST_DEVICE inline detail::stream_info detail::info_of(
    const stream_ref& stream) noexcept {
  return stream.info_;
}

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
    return record_ != nullptr ? stream_ref(record_->stream) : stream_ref();
  }

  detail::stream_record* record_;
};

inline stream_ref::stream_ref(const stream& owner) noexcept : stream_ref(owner.ref()) {}
#endif

GPUCONTAINERS_NAMESPACE_END
