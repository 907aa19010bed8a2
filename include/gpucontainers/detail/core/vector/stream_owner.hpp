// The members through which every container tells and changes its stream.
#pragma once

#include <gpucontainers/detail/core/view_policy.hpp>
#include <gpucontainers/detail/runtime/streams/stream_share.hpp>

GPUCONTAINERS_DETAIL_BEGIN

/// `Container` makes this a friend, and has `own_queue()` and `set_queue(queue)`. `Space` is where
/// it keeps elements that the CPU may touch.
template <class Container, memory_space Space = memory_space::device>
class stream_owner : public stream_environment<stream_owner<Container, Space>> {
 public:
  /// The default stream for a blocking container. Never throws or waits.
  [[nodiscard]] stream_ref stream() const noexcept {
    return gpucontainers_queue_of_owner(*this).stream();
  }

  /// Whether a stream was named. Never throws or waits.
  [[nodiscard]] bool is_stream_ordered() const noexcept {
    return gpucontainers_queue_of_owner(*this).is_ordered;
  }

  /// Orders the old stream before `stream`, and invalidates iterators, references and views. Throws
  /// `std::invalid_argument` if device elements are on another GPU, and `cuda_error`. Never waits.
  void set_stream(stream_ref stream) {
    gpucontainers_move_to_queue(*this, queue::ordered_on(stream));
  }

  /// Waits for the stream and gives it up. Invalidates as `set_stream` does. Throws `cuda_error`.
  void set_blocking() { gpucontainers_move_to_queue(*this, queue{}); }

  /// Waits for `stream()`. Throws `cuda_error`, also for a fault in the queued work.
  void synchronize() const {
    const queue on = gpucontainers_queue_of_owner(*this);
    // A blocking container has no device until it has memory that one can reach.
    if (!on.is_ordered && on.device == unknown_device) return;
    on.wait();
    if constexpr (Space == memory_space::managed) wait_for_managed_access();
  }

  /// `par_nosync(stream())` if stream-ordered, else `par(stream())`. Never throws or waits.
  template <class Policy = view_policy>
  [[nodiscard]] Policy policy() const noexcept {
    return detail::policy_on<Policy>(gpucontainers_queue_of_owner(*this));
  }

 private:
  // For a container that is built on another.
  friend queue gpucontainers_queue_of_owner(const stream_owner& self) noexcept {
    return self.get_queue();
  }
  friend void gpucontainers_move_to_queue(stream_owner& self, const queue& to) {
    self.put_queue(to);
  }

  /// The same for a container that is built on two, which move together or not at all.
  template <class Other, memory_space OtherSpace>
  friend void gpucontainers_move_to_queue(stream_owner& first,
                                          stream_owner<Other, OtherSpace>& second,
                                          const queue& to) {
    const queue before = gpucontainers_queue_of_owner(first);
    const stream_share keep_alive(before);
    gpucontainers_move_to_queue(first, to);
    rollback go_back([&] { gpucontainers_move_to_queue(first, before); });
    gpucontainers_move_to_queue(second, to);
    go_back.dismiss();
  }

  [[nodiscard]] queue get_queue() const noexcept {
    return static_cast<const Container&>(*this).own_queue();
  }
  void put_queue(const queue& to) { static_cast<Container&>(*this).set_queue(to); }
};

GPUCONTAINERS_DETAIL_END
