// The members through which every container tells and changes its stream.
#pragma once

#include <gpucontainers/detail/core/view_policy.hpp>
#include <gpucontainers/detail/runtime/streams/run_call.hpp>

GPUCONTAINERS_DETAIL_BEGIN

/// `Container` makes this a friend, and has `own_stream()` and `rebind_stream(stream)`. `Space` is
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
    on.wait();
    if constexpr (Space == memory_space::managed) wait_for_managed_access();
  }

 private:
  // For a container that is built on another.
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
};

GPUCONTAINERS_DETAIL_END
