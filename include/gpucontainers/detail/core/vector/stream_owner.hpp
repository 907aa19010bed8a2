// The members through which every container tells and changes its stream and its label.
#pragma once

#include <gpucontainers/detail/core/view_policy.hpp>
#include <gpucontainers/detail/runtime/streams/run_call.hpp>

#include <string_view>

GPUCONTAINERS_DETAIL_BEGIN

/// `Container` makes this a friend, and has `own_stream()`, `rebind_stream(stream)`, `own_label()`
/// and `relabel(label)`. One that can be without memory has `note_use_if_empty()` too. `Space` is
/// where it keeps elements that the CPU may touch.
template <class Container, memory_space Space = memory_space::device>
class stream_owner : public policy_source<stream_owner<Container, Space>> {
 public:
  /// The default stream for a blocking container. Never throws or waits.
  [[nodiscard]] stream_ref stream() const noexcept {
    return gpucontainers_stream_of_owner(*this).stream();
  }

  /// Whether a stream was named. Never throws or waits.
  [[nodiscard]] bool is_stream_ordered() const noexcept {
    return gpucontainers_stream_of_owner(*this).is_ordered;
  }

  /// Orders the old stream before `stream`, and invalidates iterators, references and views. Throws
  /// `std::invalid_argument` if device elements are on another GPU, and `cuda_error`. Never waits.
  void set_stream(stream_ref stream) {
    gpucontainers_move_to_stream(*this, bound_stream::ordered_on(stream));
  }

  /// Waits for the stream and gives it up. Invalidates as `set_stream` does. Throws `cuda_error`.
  void set_blocking() { gpucontainers_move_to_stream(*this, bound_stream{}); }

  /// Waits for `stream()`. Throws `cuda_error`, also for a fault in the queued work.
  void synchronize() const {
    const bound_stream on = gpucontainers_stream_of_owner(*this);
    // A blocking container has no device until it has memory that one can reach.
    if (!on.is_ordered && on.device == unknown_device) return;
    const named_call call("synchronize", wait_reason::request);
    on.wait();
    if constexpr (Space == memory_space::managed) wait_for_managed_access();
  }

  /// Names its memory in `report_memory`, in errors and in the profile; an empty text takes the
  /// name away. The label lasts through growth and assignment, and moves with the elements, but a
  /// copy has none. Throws `std::bad_alloc`. Never waits.
  void set_label(std::string_view text) { gpucontainers_relabel(*this, label_ref(text)); }

  /// Empty if none was set. It is valid until the label changes. Never throws or waits.
  [[nodiscard]] std::string_view label() const noexcept {
    return gpucontainers_label_of(*this).text();
  }

 private:
  // For a container that is built on another.
  friend label_ref gpucontainers_label_of(const stream_owner& self) noexcept {
    return self.get_label();
  }
  friend void gpucontainers_relabel(stream_owner& self, const label_ref& label) {
    self.put_label(label);
  }
  friend void gpucontainers_note_use_if_empty(const stream_owner& self) { self.put_use(); }
  friend bound_stream gpucontainers_stream_of_owner(const stream_owner& self) noexcept {
    return self.get_bound();
  }
  friend void gpucontainers_move_to_stream(stream_owner& self, const bound_stream& to) {
    self.put_bound(to);
  }

  /// The same for a container that is built on two, which move together or not at all.
  template <class Other, memory_space OtherSpace>
  friend void gpucontainers_move_to_stream(stream_owner& first,
                                           stream_owner<Other, OtherSpace>& second,
                                           const bound_stream& to) {
    const bound_stream before = gpucontainers_stream_of_owner(first);
    const stream_share keep_alive(before);
    gpucontainers_move_to_stream(first, to);
    rollback go_back([&] { gpucontainers_move_to_stream(first, before); });
    gpucontainers_move_to_stream(second, to);
    go_back.dismiss();
  }

  [[nodiscard]] bound_stream get_bound() const noexcept {
    return static_cast<const Container&>(*this).own_stream();
  }
  void put_bound(const bound_stream& to) { static_cast<Container&>(*this).rebind_stream(to); }
  [[nodiscard]] label_ref get_label() const noexcept {
    return static_cast<const Container&>(*this).own_label();
  }
  void put_label(const label_ref& label) { static_cast<Container&>(*this).relabel(label); }
  void put_use() const { static_cast<const Container&>(*this).note_use_if_empty(); }
  void note_use_if_empty() const {}
};

GPUCONTAINERS_DETAIL_END
