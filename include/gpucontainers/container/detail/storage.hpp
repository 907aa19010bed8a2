// A container's allocator and stream, and how its memory is allocated and freed in each mode.
#pragma once

#include <gpucontainers/memory/allocator_traits.hpp>
#include <gpucontainers/memory/block_deleter.hpp>
#include <gpucontainers/memory/detail/fancy_pointer.hpp>
#include <gpucontainers/runtime/detail/call.hpp>
#include <gpucontainers/runtime/detail/stream_share.hpp>

#include <algorithm>
#include <cstddef>
#include <stdexcept>
#include <utility>

namespace gpucontainers::detail {

template <class A>
using system_call = decltype(backend::stream_of_policy(std::declval<A&>().system()));

template <class A>
using reset_form = decltype(deallocate_after_reset(std::declval<A&>(), 0, nullptr, 0));

template <class A, memory_space Space>
class storage {
  using traits = allocator_traits<A, Space>;
  using T = typename A::value_type;

  // A blocking container has no use for the stream forms in host memory. In device memory they
  // save the wait that the plain `allocate` needs before any stream may use the block.
  static constexpr bool always_names_stream =
      Space == memory_space::device && traits::is_stream_ordered;

 public:
  /// Uninitialised memory.
  struct block {
    typename traits::pointer address{};
    std::size_t capacity = 0;
    /// The graph capture during which it was allocated, or zero.
    unsigned long long capture = 0;
    /// The context that was current then.
    backend::context context{};
    /// Owned. Set if the memory did not come from the allocator.
    any_deleter<T>* foreign = nullptr;
    view_stamp stamp = {};

    [[nodiscard]] GPUCONTAINERS_HOST_DEVICE T* get() const noexcept { return raw_address(address); }
  };

  /// Blocking, unless `on` is ordered.
  storage(const queue& on, A allocator) noexcept
      : allocator_(std::move(allocator)), queue_(on), share_(on) {
    if (!on.is_ordered) queue_ = blocking_queue();
  }

  /// The same allocator and queue, with a share of its own in the stream.
  storage(const storage& other) noexcept
      : allocator_(other.allocator_),
        queue_(other.queue_),
        share_(queue_),
        bound_in_(other.bound_in_) {}
  storage& operator=(const storage&) = delete;

  [[nodiscard]] A& allocator() noexcept { return allocator_; }
  [[nodiscard]] const A& allocator() const noexcept { return allocator_; }
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE const queue& on() const noexcept { return queue_; }

  void set_queue(const queue& on) noexcept {
    queue_ = on;
    share_ = stream_share(on);
    is_moved_from_ = false;
  }

  /// Exchanges all but the allocators.
  void swap_queues(storage& other) noexcept {
    std::swap(queue_, other.queue_);
    std::swap(share_, other.share_);
    std::swap(bound_in_, other.bound_in_);
    std::swap(is_moved_from_, other.is_moved_from_);
  }

  /// A blocking container picks its device anew.
  void note_moved_from() noexcept {
    if (!queue_.is_ordered) queue_ = blocking_queue();
    is_moved_from_ = true;
  }

  /// Whether the `stream` is gone, or has left together with the elements. A move assignment then
  /// takes the source's, which keeps a container and a `stream` in one struct together.
  [[nodiscard]] bool has_lost_stream() const noexcept {
    return share_.is_retired() || (is_moved_from_ && share_.has_stream_moved());
  }

  /// For an empty container, whose first block belongs to a graph if one is being captured.
  void note_capture() noexcept {
    if (always_names_stream && queue_.is_ordered)
      bound_in_ = backend::peek_capture_id(queue_.handle);
  }

  /// The default stream, unless a Thrust allocator steers work elsewhere with `system()`.
  [[nodiscard]] queue blocking_queue() noexcept {
    if constexpr (is_detected<system_call, A>) {
      return {{}, stream_ref(backend::stream_of_policy(allocator_.system())).get()};
    } else {
      return {};
    }
  }

  [[nodiscard]] std::size_t max_size() const noexcept {
    return std::min<std::size_t>(traits::max_size(allocator_), max_elements<T>);
  }

  /// The first allocation fixes the device. A blocking caller must wait for the stream afterwards.
  GPUCONTAINERS_DETAIL_OUTLINED block allocate(std::size_t count) {
    if (count == 0) return {};
    return allocate_with([&](auto... stream) {
      return block{traits::allocate(allocator_, stream..., count), count};
    });
  }

  /// As `allocate`, through the allocator's `allocate_pitched`.
  block allocate_pitched(std::size_t rows, std::size_t cols, std::size_t& pitch) {
    return allocate_with([&](auto... stream) {
      const auto fresh = traits::allocate_pitched(allocator_, stream..., rows, cols);
      pitch = fresh.pitch();
      return block{typename traits::pointer(fresh.get()), rows * pitch / sizeof(T)};
    });
  }

  /// Changes a block's capacity where it is, if the allocator can.
  bool try_resize([[maybe_unused]] block& held, [[maybe_unused]] std::size_t capacity) {
    if constexpr (traits::can_expand || traits::can_shrink) {
      const bool grows = capacity > held.capacity;
      if (held.capacity == 0 || held.foreign != nullptr || capacity > max_size() ||
          !(grows ? traits::can_expand : traits::can_shrink)) {
        return false;
      }
      check_replaceable(held);
      const device_guard guard(queue_.device);
      if (!grows) wait_until_unused();
      const bool is_done =
          grows ? traits::try_expand(allocator_, held.address, held.capacity, capacity)
                : traits::try_shrink(allocator_, held.address, held.capacity, capacity);
      if (is_done) held.capacity = capacity;
      return is_done;
    } else {
      return false;
    }
  }

  /// If the wait fails the block is left alone: the GPU may still be using it, or be gone.
  GPUCONTAINERS_DETAIL_OUTLINED void deallocate(const block& old) noexcept {
    if (old.capacity == 0) return;
    if (old.foreign != nullptr) return delete_foreign(old);
    if constexpr (Space == memory_space::pageable) {
      allocator_.deallocate(old.address, old.capacity);
    } else {
      quietly([&] {
        const device_guard guard(queue_.device);
        if (queue_.is_ordered) {
          traits::deallocate(allocator_, queue_.stream(), old.address, old.capacity);
        } else if (!try_wait_for_device()) {
          deallocate_later(old);
        } else if (always_names_stream) {
          const queue idle{{}, stream_after_wait(queue_.handle), 0, queue_.device};
          traits::deallocate(allocator_, idle.stream(), old.address, old.capacity);
        } else {
          allocator_.deallocate(old.address, old.capacity);
        }
      });
    }
  }

  /// Lets go of a block after `cudaDeviceReset` or at exit, without a CUDA call: its stream is
  /// gone, and so is the memory unless a pool gave it.
  GPUCONTAINERS_DETAIL_COLD void abandon(const block& old) noexcept {
    if (old.foreign != nullptr) return delete old.foreign;
    if constexpr (is_detected<reset_form, A>) {
      deallocate_after_reset(allocator_, queue_.device, old.address, old.capacity);
    }
  }

  /// Whether a capture in progress keeps a block from being freed. It can record only the free of
  /// a block that is itself a node of the graph.
  [[nodiscard]] bool is_held_by_capture(const block& old) const {
    if (Space == memory_space::pageable) return false;
    const device_guard guard(queue_.device);
    const unsigned long long capture = backend::capture_id(queue_.handle);
    return capture != 0 && !(always_names_stream && capture == old.capture);
  }

  /// A graph would move the elements only when it runs, and again at each replay. An empty
  /// container would be left with memory that exists only while the graph runs.
  GPUCONTAINERS_DETAIL_OUTLINED void check_replaceable(const block& old) const {
    const unsigned long long made_in = old.capacity != 0 ? old.capture : bound_in_;
    if (Space == memory_space::pageable || made_in == backend::unknown_capture) return;
    if (old.capacity == 0 && !queue_.is_ordered) return;
    const device_guard guard(queue_.is_ordered ? queue_.stream().device() : queue_.device);
    if (backend::capture_id(queue_.handle) == made_in) return;
    backend::refuse_capture(queue_.handle, "reallocating a container made before the capture");
  }

  /// Waits until no GPU work can be using the container's memory. False if it is blocking and a
  /// capture stands in the way.
  [[nodiscard]] bool try_wait_until_unused() const {
    if constexpr (Space != memory_space::pageable) {
      const device_guard guard(queue_.device);
      if (!queue_.is_ordered) return try_wait_for_device();
      queue_.wait();
      if (Space == memory_space::managed) await_managed_access();
    }
    return true;
  }

  void wait_until_unused() const {
    if (!try_wait_until_unused()) backend::fail_in_capture("waiting for the device");
  }

  /// The same before the CPU moves or ends elements. On the device the stream sees to that.
  void wait_for_users() const {
    if constexpr (Space != memory_space::device) wait_until_unused();
  }

  /// The queue that `to` becomes on taking over memory whose work is on `from`, ordered behind it.
  static queue hand_over(const queue& from, queue to) {
    if constexpr (Space != memory_space::pageable) {
      if (!to.is_ordered) {
        if (from.is_ordered) from.wait();
        return to.on_device(from.device);
      }
      const device_guard guard(from.device);
      to = to.bound();
      if (Space == memory_space::device && to.device != from.device) {
        throw_error<std::invalid_argument>(
            "the stream is on device %d but the elements are on device %d", to.device, from.device);
      }
      order_queues(from, to);
    }
    return to;
  }

 private:
  GPUCONTAINERS_DETAIL_COLD void delete_foreign(const block& old) noexcept {
    bool is_put_off = false;
    quietly([&] {
      const device_guard guard(Space == memory_space::pageable ? unknown_device : queue_.device);
      if (try_wait_until_unused()) return old.foreign->destroy(old.get());
      deallocate_later(old);
      is_put_off = true;
    });
    if (!is_put_off) delete old.foreign;
  }

  GPUCONTAINERS_DETAIL_COLD void deallocate_later(const block& old) const {
    defer([self = *this, old]() mutable {
      backend::is_alive(old.context) ? self.deallocate(old) : self.abandon(old);
    });
  }

  /// Calls `allocate(stream)` or `allocate()`, whichever the mode asks for, on the right device.
  template <class Allocate>
  block allocate_with(const Allocate& allocate) {
    if constexpr (Space == memory_space::pageable) {
      is_moved_from_ = false;
      return allocate();
    } else {
      const queue on = queue_.bound();
      const device_guard guard(on.device);
      const unsigned long long capture = on.is_ordered ? backend::capture_id(on.handle) : 0;
      const backend::context context = backend::current_context();
      if (Space == memory_space::managed) {
        note_managed_memory_on(on.device);
        await_managed_access();
      }
      // A user's allocator may call cudaMalloc, which would otherwise spoil the capture.
      [[maybe_unused]] const backend::beside_capture relaxed(capture != 0);
      // The CPU is in no stream, so its memory has to be ready now.
      const bool names_stream = always_names_stream ||
                                (on.is_ordered && !std::is_base_of_v<allocates_in_stream_order, A>);
      const block fresh = names_stream ? allocate(on.stream()) : allocate();
      queue_.device = on.device;
      if (always_names_stream) bound_in_ = capture;
      is_moved_from_ = false;
      return {fresh.address, fresh.capacity, capture, context, nullptr, view_stamp::issue()};
    }
  }

  A allocator_;
  queue queue_;
  stream_share share_;
  /// The capture in progress when the container last took a stream or a block.
  unsigned long long bound_in_ = backend::unknown_capture;
  bool is_moved_from_ = false;
};

}  // namespace gpucontainers::detail
