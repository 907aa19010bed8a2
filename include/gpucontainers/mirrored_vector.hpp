// One array with a copy on the host and a copy on the device.
#pragma once

#include <gpucontainers/detail/core/vector/printing.hpp>
#include <gpucontainers/detail/structures/mirror/mirror_core.hpp>
#include <gpucontainers/detail/structures/mirror/relocatable.hpp>
#include <gpucontainers/detail/thrust/policy.hpp>
#include <gpucontainers/memory/device_allocator.hpp>
#include <gpucontainers/memory/pinned_allocator.hpp>
#include <gpucontainers/stream.hpp>

#include <cstddef>
#include <initializer_list>
#include <mutex>
#include <utility>

GPUCONTAINERS_NAMESPACE_BEGIN

/// One array with a copy on the host and a copy on the device. It knows what is stale from how it
/// is accessed, and moves only that. Each side is allocated on first use.
///
/// The comments use one term:
///
/// - **Access errors:** `std::out_of_range` for a bad range, `out_of_memory`, `cuda_error`, and
///   `std::logic_error` for fetching values that an overwrite access in the same statement has
///   discarded, which undoes that access. No element's value has then changed.
///
/// A span may be used until its elements are accessed on the other side, uploaded or downloaded, or
/// the mirror is resized, assigned, given another stream or has that side dropped. Const members
/// may run in several threads at once.
///
///     mirrored_vector<float> m(n);
///     m.host_write(7, 1)[0] = 1.f;
///     kernel<<<blocks, threads>>>(m.device_read());
template <class T, class HostA = pinned_allocator<T>, class DeviceA = device_allocator<T>>
class mirrored_vector
    : public detail::stream_owner<mirrored_vector<T, HostA, DeviceA>,
                                  allocator_traits<HostA, memory_space::pinned>::space>,
      private detail::relocatable {
  using core_type = detail::mirror_core<T, HostA, DeviceA>;
  using access = detail::access;
  using statement = detail::callers_statement;
  static constexpr auto host = detail::fresh_on::host;
  static constexpr auto device = detail::fresh_on::device;

  template <class Range>
  using if_range = detail::require<detail::is_range<const Range>>;

 public:
  using value_type = T;
  using size_type = std::size_t;

  /// Empty and blocking. Makes no CUDA call, and throws only what the allocators' constructors do.
  mirrored_vector() : core_{{}, {}} {}
  /// Empty and blocking. Never throws or waits.
  explicit mirrored_vector(const HostA& host_allocator, const DeviceA& device_allocator = DeviceA())
      : core_{host_allocator, device_allocator} {}
  /// `count` copies of `value`, written when a side is first used. Throws `std::length_error`.
  /// Never waits.
  explicit mirrored_vector(size_type count, const T& value = T()) : mirrored_vector() {
    resize(count, value);
  }
  /// `count` unwritten elements. Throws `std::length_error`. Never waits.
  mirrored_vector(size_type count, no_init_t tag) : mirrored_vector() { resize(count, tag); }
  /// The values of a range, on the host side. Waits for the range's stream. Access errors.
  template <class It, detail::require<detail::is_iterator<It>> = 0>
  mirrored_vector(It first, It last) : mirrored_vector() {
    assign(first, last);
  }
  /// The values of a range, on the host side. Waits for the range's stream. Access errors.
  template <class Range, if_range<Range> = 0>
  explicit mirrored_vector(const Range& values)
      : mirrored_vector(detail::first_of(values), detail::last_of(values)) {}
  /// On the host side. Access errors. Never waits.
  mirrored_vector(std::initializer_list<detail::listed<T>> values)
      : mirrored_vector(values.begin(), values.end()) {}
  /// On the host side. Access errors. Never waits.
  template <class U, detail::if_bools<T, U> = 0>
  mirrored_vector(std::initializer_list<U> values)
      : mirrored_vector(values.begin(), values.end()) {}

  /// Stream-ordered. Waits and throws as the blocking form does.
  explicit mirrored_vector(stream_ref stream, const HostA& host_allocator = HostA(),
                           const DeviceA& device_allocator = DeviceA())
      : mirrored_vector(host_allocator, device_allocator) {
    this->set_stream(stream);
  }
  /// Stream-ordered. Waits and throws as the blocking form does.
  mirrored_vector(stream_ref stream, size_type count, const T& value = T())
      : mirrored_vector(count, value) {
    this->set_stream(stream);
  }
  /// Stream-ordered. Waits and throws as the blocking form does.
  mirrored_vector(stream_ref stream, size_type count, no_init_t tag) : mirrored_vector(count, tag) {
    this->set_stream(stream);
  }
  /// Stream-ordered. Waits and throws as the blocking form does.
  template <class It, detail::require<detail::is_iterator<It>> = 0>
  mirrored_vector(stream_ref stream, It first, It last) : mirrored_vector(first, last) {
    this->set_stream(stream);
  }
  /// Stream-ordered. Waits and throws as the blocking form does.
  template <class Range, if_range<Range> = 0>
  mirrored_vector(stream_ref stream, const Range& values) : mirrored_vector(values) {
    this->set_stream(stream);
  }
  /// Stream-ordered. Waits and throws as the blocking form does.
  mirrored_vector(stream_ref stream, std::initializer_list<T> values) : mirrored_vector(values) {
    this->set_stream(stream);
  }
  /// A copy on another stream. Waits and throws as the copy constructor does.
  mirrored_vector(stream_ref stream, const mirrored_vector& other)
      : core_(other.copy_of_core(detail::bound_stream::ordered_on(stream))) {}

  /// Takes both sides and orders their old stream before `stream`. Throws as `set_stream` does, and
  /// then `other` keeps them. Never waits.
  mirrored_vector(stream_ref stream, mirrored_vector&& other)
      : mirrored_vector((other.set_stream(stream), std::move(other))) {}

  GPUCONTAINERS_DETAIL_NO_LATE_STREAM(mirrored_vector, T, DeviceA);
  GPUCONTAINERS_DETAIL_NO_LATE_STREAM(void resize, T, T);
  GPUCONTAINERS_DETAIL_NO_STREAM(void push_back, T);

  /// Copies the sides that are allocated, and inherits the mode and the stream. Waits for the
  /// stream if there is a host side. Access errors.
  mirrored_vector(const mirrored_vector& other)
      : mirrored_vector(other.copy_of_core(other.own_stream())) {}
  /// Leaves `other` empty. Never throws or waits.
  mirrored_vector(mirrored_vector&& other) noexcept : core_(std::move(other.core_)) {
    swap_places(other);
    other.forget();
  }
  /// Waits as the two vectors' destructors do. Never throws.
  ~mirrored_vector() = default;

  /// Keeps its own stream, and its device memory if the elements fit. Waits and throws as the copy
  /// constructor does, after which it is unchanged or empty.
  mirrored_vector& operator=(const mirrored_vector& other) {  // NOLINT(*-self-assignment)
    detail::vector_access::buffer_of(core_.device).check_replaceable();
    const detail::device_guard guard(gpucontainers_stream_of_owner(core_.device).device);
    mirrored_vector fresh(other.copy_of_core(own_stream()));
    if (core_.device.capacity() != 0 && fresh.size() <= core_.device.capacity() &&
        core_.device.get_allocator() == fresh.core_.device.get_allocator()) {
      detail::named_call call("assigning a mirrored_vector",
                              detail::reason_to_wait_on(own_stream().in_scope()));
      call.begin_changes();
      detail::rollback half_written([this] { clear(); });
      core_.device = fresh.core_.device;
      half_written.dismiss();
      core_.device.swap(fresh.core_.device);
      swap_places(fresh);
    }
    return *this = std::move(fresh);
  }
  /// Leaves `other` empty. Chooses its stream, waits and throws as a vector's does.
  // NOLINTNEXTLINE(performance-noexcept-move-constructor)
  mirrored_vector& operator=(mirrored_vector&& other) noexcept(
      std::is_nothrow_move_assignable_v<core_type>) {
    if (this == &other) return *this;
    detail::rollback half_moved([this] { clear(); });
    core_ = std::move(other.core_);
    half_moved.dismiss();
    relocatable::operator=(static_cast<relocatable&&>(other));
    detail::quietly([this] { core_.keep_sides_on_one_stream(); });
    other.forget();
    return *this;
  }
  /// As `assign`.
  template <class Range, if_range<Range> = 0>
  mirrored_vector& operator=(const Range& values) {
    assign(detail::first_of(values), detail::last_of(values));
    return *this;
  }
  /// As `assign`.
  mirrored_vector& operator=(std::initializer_list<T> values) {
    assign(values.begin(), values.end());
    return *this;
  }

  /// Replaces the contents, on the host side. Waits for the range's stream and for transfers that
  /// use the host side. Access errors.
  template <class It, detail::require<detail::is_iterator<It>> = 0>
  void assign(It first, It last) {
    // Built aside, so that a range which throws changes nothing.
    typename core_type::host_type values(first, last, core_.host.get_allocator());
    detail::freshness_map states;
    states.resize(values.size(), host);
    if (this->is_stream_ordered()) values.set_stream(this->stream());
    core_.host = std::move(values);
    core_.states = std::move(states);
    core_.pending = {};
    core_.discarded.clear();
  }

  // Access. A read leaves both sides valid. A write keeps the contents and makes the other side
  // stale; an overwrite does so without fetching them, so every element must then be written.
  // Each has access errors. Host access waits for the transfers that it needs and no others;
  // device access queues them, and waits only in a blocking mirror. In a `capture`, device access
  // happens at each launch instead.

  host_span<const T> host_read(size_type offset, size_type count) const {
    const std::scoped_lock lock(reading_);
    return on_host<access::read>(offset, count);
  }
  host_span<T> host_write(size_type offset, size_type count) {
    return on_host<access::write>(offset, count);
  }
  host_span<T> host_overwrite(size_type offset, size_type count, statement&& caller = {}) {
    return on_host<access::overwrite>(offset, count, &caller);
  }
  GPUCONTAINERS_DETAIL_PER_COMPILER
  device_span<const T> device_read(size_type offset, size_type count) const {
    const std::scoped_lock lock(reading_);
    return on_device<access::read>(offset, count);
  }
  GPUCONTAINERS_DETAIL_PER_COMPILER
  device_span<T> device_write(size_type offset, size_type count) {
    return on_device<access::write>(offset, count);
  }
  device_span<T> device_overwrite(size_type offset, size_type count, statement&& caller = {}) {
    return on_device<access::overwrite>(offset, count, &caller);
  }
  host_span<const T> host_read() const { return host_read(0, size()); }
  host_span<T> host_write() { return host_write(0, size()); }
  host_span<T> host_overwrite(statement&& caller = {}) {
    return host_overwrite(0, size(), std::move(caller));
  }
  GPUCONTAINERS_DETAIL_PER_COMPILER
  device_span<const T> device_read() const { return device_read(0, size()); }
  GPUCONTAINERS_DETAIL_PER_COMPILER
  device_span<T> device_write() { return device_write(0, size()); }
  device_span<T> device_overwrite(statement&& caller = {}) {
    return device_overwrite(0, size(), std::move(caller));
  }

  // These start a transfer early. Each has access errors, and waits only in a blocking mirror or
  // for a pageable host side.

  GPUCONTAINERS_DETAIL_PER_COMPILER
  void upload(size_type offset, size_type count) { core_.template refresh<device>(offset, count); }
  void download(size_type offset, size_type count) { core_.template refresh<host>(offset, count); }
  GPUCONTAINERS_DETAIL_PER_COMPILER
  void upload() { upload(0, size()); }
  void download() { download(0, size()); }

  // These note a change that the mirror could not see, such as the replay of one of CUDA's own
  // captures. Each throws `std::out_of_range`, and `std::logic_error` if that side is stale there.
  // None waits.

  void mark_host_changed(size_type offset, size_type count) {
    core_.template mark_changed<host>(offset, count);
  }
  void mark_device_changed(size_type offset, size_type count) {
    core_.template mark_changed<device>(offset, count);
  }
  void mark_host_changed() { mark_host_changed(0, size()); }
  void mark_device_changed() { mark_device_changed(0, size()); }

  /// Uploads what only the host has, then frees that side. Waits and throws as `upload` does.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  void drop_host() { core_.template drop<host>(); }
  /// Downloads what only the device has, then frees that side. Waits and throws as `download` does.
  void drop_device() { core_.template drop<device>(); }

  /// The bytes moved in both directions so far. Never throws or waits.
  [[nodiscard]] size_type transferred_bytes() const noexcept {
    const std::scoped_lock lock(reading_);
    return core_.transferred_bytes;
  }

  /// Never throws or waits.
  [[nodiscard]] size_type size() const noexcept { return core_.states.size(); }
  /// Never throws or waits.
  [[nodiscard]] bool empty() const noexcept { return size() == 0; }
  /// Makes room for `count` elements, now on a side that is allocated and on the other at its first
  /// use. Invalidates spans, and waits for the stream if the host side has to move. Access errors,
  /// and `std::length_error`.
  void reserve(size_type count) { core_.reserve(count); }
  /// Keeps the newest values, and moves none. Throws `std::length_error`. If elements still wait
  /// for another value, it writes them first, as an access would.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  void resize(size_type count, const T& value = T()) { core_.resize(count, std::addressof(value)); }
  /// Leaves new elements unwritten. Throws `std::length_error`. Never waits.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  void resize(size_type count, no_init_t /*tag*/) { core_.resize(count, nullptr); }
  /// Appends on the host side. Waits for the stream when that side has to move. Access errors.
  void push_back(const T& value) { core_.push_back(value); }
  /// Keeps the memory. Never throws or waits.
  void clear() noexcept {
    core_.states = {};
    core_.discarded.clear();
  }

  /// Exchanges the contents, the modes and the streams. Throws as a vector's does. Never waits.
  void swap(mirrored_vector& other) {
    core_.swap(other.core_);
    swap_places(other);
  }
  /// As the member `swap`.
  friend void swap(mirrored_vector& a, mirrored_vector& b) { a.swap(b); }

  /// Compares on the host, as after `host_read()`.
  friend bool operator==(const mirrored_vector& a, const mirrored_vector& b) {
    if (a.size() != b.size()) return false;
    const host_span<const T> values = a.host_read();
    return std::equal(values.begin(), values.end(), b.host_read().begin());
  }
  /// Compares on the host, as after `host_read()`.
  friend bool operator!=(const mirrored_vector& a, const mirrored_vector& b) { return !(a == b); }

 private:
  friend detail::stream_owner<mirrored_vector, core_type::host_type::space>;

  explicit mirrored_vector(core_type&& core) noexcept : core_(std::move(core)) {}

  template <access Access>
  host_span<T> on_host(size_type offset, size_type count, statement* caller = nullptr) const {
    return host_span<T>(
        detail::raw_address(core_.template open<host, Access>(offset, count, caller)), count);
  }

  template <access Access, class = detail::this_build>
  device_span<T> on_device(size_type offset, size_type count, statement* caller = nullptr) const {
    if (detail::backend::device_is_host || detail::this_thread().capture == nullptr) {
      return {core_.template open<device, Access>(offset, count, caller), count};
    }
    const device_span<T> span(core_.open_in_capture(offset, count), count);
    detail::operand found =
        detail::device_operand(core_.device.data().get(), gpucontainers_stream_of(span.begin()));
    found.may_be_written = Access != access::read;
    detail::this_thread().capture->refer_to(found, false);
    if (found.may_be_written) core_.written_in = detail::this_thread().capture->capture_id();
    replay_at_each_launch<Access == access::read>(offset, count);
    return span;
  }

  /// A loop may run no round, so an overwrite is replayed as a write.
  template <bool IsRead, class = detail::this_build>
  void replay_at_each_launch(size_type offset, size_type count) const {
    const auto replay = [found = place(), block = core_.device.data(), offset, count](void*) {
      const auto* const self = static_cast<const mirrored_vector*>(*found);
      if (self == nullptr || self->core_.device.data() != block) {
        detail::fail_for_freed_block();
      }
      const std::scoped_lock lock(self->reading_);
      self->template on_device<(IsRead ? access::read : access::write)>(offset, count);
    };
    detail::this_thread().capture->before_each_launch(detail::new_function(replay));
  }

  detail::bound_stream own_stream() const noexcept {
    const std::scoped_lock lock(reading_);
    const detail::bound_stream on = gpucontainers_stream_of_owner(core_.device);
    // Kernels may use a pinned host side before there is a device side.
    return on.device != detail::unknown_device
               ? on
               : on.on_device(gpucontainers_stream_of_owner(core_.host).device);
  }

  [[nodiscard]] detail::label_ref own_label() const noexcept {
    return gpucontainers_label_of(core_.device);
  }
  void relabel(const detail::label_ref& label) {
    gpucontainers_relabel(core_.device, label);
    gpucontainers_relabel(core_.host, label);
  }
  void rebind_stream(const detail::bound_stream& to) {
    gpucontainers_move_to_stream(core_.device, core_.host, to);
  }

  /// On the stream of `on`, or blocking and on the current device.
  core_type copy_of_core(const detail::bound_stream& on) const {
    const auto copy_of = [&](const auto& side) {
      using vector = detail::remove_cvref_t<decltype(side)>;
      using traits = std::allocator_traits<typename vector::allocator_type>;
      vector result(traits::select_on_container_copy_construction(side.get_allocator()));
      if (on.is_ordered) result.set_stream(on.stream());
      result = side;
      return result;
    };
    const std::scoped_lock lock(reading_);
    core_.discarded.check_read(core_.states, 0, core_.states.size());
    return {copy_of(core_.host), copy_of(core_.device), core_.states, core_.filler};
  }

  void forget() noexcept {
    clear();
    core_.transferred_bytes = 0;
    core_.reserved = 0;
  }

  // Reading brings a side up to date, which changes no value but does change the bookkeeping.
  mutable std::mutex reading_;
  mutable core_type core_;
};

/// Prints as a vector does, after `host_read()`.
template <class T, class HostA, class DeviceA, detail::if_printable<T> = 0>
std::ostream& operator<<(std::ostream& out, const mirrored_vector<T, HostA, DeviceA>& mirror) {
  return out << mirror.host_read();
}

GPUCONTAINERS_NAMESPACE_END
