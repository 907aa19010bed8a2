// The one owner of a container's memory. It alone knows how a free meets a capture, a reset, a
// stream that has ended or a blocking wait.
#pragma once

#include <gpucontainers/detail/core/vector/adoption.hpp>
#include <gpucontainers/detail/core/vector/queue_binding.hpp>
#include <gpucontainers/detail/memory/allocator_base.hpp>
#include <gpucontainers/detail/runtime/graph_operands.hpp>
#include <gpucontainers/memory/allocator_traits.hpp>
#include <gpucontainers/memory/block_deleter.hpp>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <stdexcept>
#include <utility>

GPUCONTAINERS_DETAIL_BEGIN

template <class A>
using system_call = decltype(backend::stream_of_policy(std::declval<A&>().system()));

template <class A>
using reset_form =
    decltype(gpucontainers_deallocate_after_reset(std::declval<A&>(), 0, nullptr, 0));

/// A block, the number of elements in it, an allocator and a queue.
///
/// A free may be put off, and the elements must last as long. So the buffer ends them itself, with
/// `Elements::end(allocator, queue, first, count)`, if `Elements::need_ending()`.
template <class A, memory_space Space, class Elements>
class buffer {
  using traits = allocator_traits<A, Space>;
  using T = typename A::value_type;

  // A blocking container has no use for the stream forms in host memory. In device memory they
  // save the wait that the plain `allocate` needs before any stream may use the block.
  static constexpr bool always_names_stream =
      Space == memory_space::device && traits::is_stream_ordered;

  static constexpr bool has_pending_work = is_shared_with_cpu(Space) && !backend::device_is_host;

 public:
  /// Uninitialised memory.
  struct block {
    typename traits::pointer address{};
    std::size_t capacity = 0;
    /// The graph capture during which it was allocated, or zero.
    unsigned long long capture = 0;
    /// The context that was current then, and the one that owns what is allocated under it.
    backend::context context{};
    backend::context owner{};
    /// Owned. The deleter, if the memory did not come from the allocator.
    owned_call* foreign = nullptr;
    view_stamp stamp = {};
    /// Whose pools the allocator had in sight. Another DLL has others.
    process_state* home = nullptr;
    /// Owned. Only for memory that both the CPU and queued work use.
    pending_work* pending = nullptr;

    [[nodiscard]] GPUCONTAINERS_HOST_DEVICE T* get() const noexcept {
      return detail::raw_address(address);
    }
  };

  /// Empty. Blocking, unless `on` is ordered.
  buffer(const queue& on, A allocator) noexcept
      : allocator_(std::move(allocator)), binding_(on.is_ordered ? on : blocking_queue()) {}
  // NOLINTBEGIN(performance-move-constructor-init): the source keeps its allocator and its stream
  buffer(buffer&& other) noexcept : allocator_(other.allocator_), binding_(other.binding_) {
    take_block(other);
  }
  // NOLINTEND(performance-move-constructor-init)
  buffer& operator=(buffer&&) = delete;
  ~buffer() { reset(); }

  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE const block& memory() const noexcept { return block_; }
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE std::size_t size() const noexcept { return size_; }
  [[nodiscard]] A& allocator() noexcept { return allocator_; }
  [[nodiscard]] const A& allocator() const noexcept { return allocator_; }
  [[nodiscard]] std::size_t max_size() const noexcept {
    return std::min<std::size_t>(traits::max_size(allocator_), max_elements<T>);
  }

  // The stream.

  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE const queue& on() const noexcept { return binding_.on(); }

  /// What iterators and views carry.
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE queue stamped_queue() const noexcept {
    queue carried = on();
    static_cast<view_stamp&>(carried) = block_.stamp;
    return carried;
  }

  /// Changes the stream or the mode, with the new stream ordered behind the old.
  void set_queue(queue to) {
    if (!to.is_ordered) to = blocking_queue();
    if (block_.capacity != 0) to = detail::hand_over(Space, on(), to);
    restamp(to);
    binding_.rebind(to);
    tell_graphs_of(block_, &to);
    if (block_.capacity == 0) note_capture();
  }

  /// For an empty buffer, whose first block belongs to a graph if one is being captured.
  void note_capture() noexcept {
    if (always_names_stream && on().is_ordered) {
      binding_.note_capture(backend::peek_capture_id(on().handle));
    }
  }

  /// Waits until the CPU may move or end the elements. On the device the stream sees to that.
  void wait_for_host_access() const {
    if constexpr (Space != memory_space::device) wait_until_unused();
  }

  /// Tells a `capture` of a change on the host to a container that is older than it.
  GPUCONTAINERS_DETAIL_OUTLINED void note_unreplayable(const char* action) const noexcept {
    if (is_older_than_capture()) this_thread().capture->unreplayable = action;
  }

  /// The same for a member that may throw, and has changed nothing yet.
  GPUCONTAINERS_DETAIL_OUTLINED void refuse_resize() const {
    if (is_older_than_capture()) backend::fail_in_capture("changing the size of a container");
  }

  /// Tells a `capture` that a member works on the block.
  GPUCONTAINERS_DETAIL_OUTLINED void note_use() const {
    if (this_thread().capture != nullptr && block_.capacity != 0) {
      this_thread().capture->refer_to({block_.get(), Space, on()});
    }
  }

  // The block.

  /// Throws where a capture in progress rules a new block out. The graph would move the elements
  /// only when it runs, and leave an empty container with memory that exists only then.
  GPUCONTAINERS_DETAIL_OUTLINED void check_replaceable() const {
    const unsigned long long made_in = block_.capacity != 0 ? block_.capture : binding_.capture();
    if (Space == memory_space::pageable || made_in == backend::unknown_capture) return;
    if (block_.capacity == 0 && !on().is_ordered) return;
    const device_guard guard(on().is_ordered ? on().stream().device() : on().device);
    const default_stream_use turn(on().handle);
    if (backend::capture_id(on().handle) == made_in) return;
    backend::refuse_capture(on().handle, "reallocating a container made before the capture");
  }

  /// For `replace` or `deallocate`. A blocking caller must wait for the stream afterwards.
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

  /// Gives up the old block for one with `count` elements.
  void replace(const block& fresh, std::size_t count) noexcept {
    reset();
    block_ = fresh;
    size_ = count;
    if constexpr (Space == memory_space::device) detail::quietly([this] { note_use(); });
  }

  /// Changes the capacity where the block is, if the allocator can.
  bool try_resize([[maybe_unused]] std::size_t capacity) {
    if constexpr (traits::can_expand || traits::can_shrink) {
      const bool grows = capacity > block_.capacity;
      if (block_.capacity == 0 || block_.foreign != nullptr || capacity > max_size() ||
          !(grows ? traits::can_expand : traits::can_shrink)) {
        return false;
      }
      check_replaceable();
      const device_guard guard(on().device);
      const process_guard at_home(block_.home);
      if (!grows) wait_until_unused();
      const bool is_done =
          grows ? traits::try_expand(allocator_, block_.address, block_.capacity, capacity)
                : traits::try_shrink(allocator_, block_.address, block_.capacity, capacity);
      if (!is_done) return false;
      if (!grows) tell_graphs_of(block_, nullptr);
      if constexpr (has_pending_work) block_.pending->resize(capacity * sizeof(T));
      block_.capacity = capacity;
      return true;
    } else {
      return false;
    }
  }

  /// Counts elements that the caller has built.
  void set_size(std::size_t count) noexcept {
    if constexpr (Space == memory_space::device) {
      if (count != size_) note_unreplayable("changing the size of a vector");
    }
    size_ = count;
  }

  /// Ends the elements from `count` on.
  void truncate(std::size_t count) {
    if constexpr (Elements::need_ending()) {
      if constexpr (has_pending_work) {
        if (count != size_ && block_.pending != nullptr) block_.pending->wait(true);
      }
      if (count != size_) Elements::end(allocator_, on(), block_.get() + count, size_ - count);
    }
    set_size(count);
  }

  /// Ends the elements and frees the block, now or as soon as that is safe.
  GPUCONTAINERS_DETAIL_OUTLINED void reset() noexcept {
    if (block_.capacity == 0) return;
    if constexpr (Space == memory_space::pageable) {
      truncate(0);
    } else if (!backend::is_alive(block_.context)) {
      backend::is_alive(block_.owner) ? free_without_stream() : abandon();
    } else {
      detail::quietly([&] {
        const bool cpu_ends_elements =
            Space != memory_space::device && Elements::need_ending() && size_ != 0;
        if (is_held_by_capture() || (cpu_ends_elements && !try_wait_until_unused(block_))) {
          return free_later(leave_block(), size_);
        }
        truncate(0);
      });
    }
    deallocate(leave_block());
    size_ = 0;
  }

  /// Frees a block with no elements. If the wait fails the block is left alone: the GPU may still
  /// be using it, or be gone.
  GPUCONTAINERS_DETAIL_OUTLINED void deallocate(block old) noexcept {
    if (old.capacity == 0) return;
    if constexpr (has_pending_work) delete std::exchange(old.pending, nullptr);
    owned_call* deleter = old.foreign;
    detail::quietly([&] {
      const device_guard guard(Space == memory_space::pageable ? unknown_device : on().device);
      const process_guard at_home(old.home);
      const queue at = always_names_stream && deleter == nullptr ? on().in_scope() : on();
      const scoped_value checked(this_thread().uncaptured_stream, uncaptured(at, old.capture));
      const bool needs_wait = deleter != nullptr || (!at.is_ordered && !waits_in_deallocate<A>);
      if (needs_wait && !try_wait_until_unused(old)) {
        deleter = nullptr;
        free_later(old, 0);
      } else if (deleter != nullptr) {
        deleter->run(old.get());
      } else if (always_names_stream || (Space != memory_space::pageable && on().is_ordered)) {
        traits::deallocate(allocator_, at.stream_for_free(true), old.address, old.capacity);
      } else {
        allocator_.deallocate(old.address, old.capacity);
      }
    });
    delete deleter;
  }

  // Passing blocks on. The allocators are the caller's to exchange or to compare.

  void swap(buffer& other) noexcept {
    note_unreplayable("swapping vectors or matrices");
    other.note_unreplayable("swapping vectors or matrices");
    std::swap(binding_, other.binding_);
    std::swap(block_, other.block_);
    std::swap(size_, other.size_);
  }

  /// Gives up the block ahead of a move assignment, and takes the mode and the stream of `source`
  /// if it has lost its own.
  void follow_if_lost(const buffer& source) noexcept {
    if (!binding_.has_lost_stream_to(source.binding_)) return;
    reset();
    binding_.rebind(source.on().is_ordered ? source.on() : blocking_queue(), source.binding_);
  }

  /// Takes the block of `other`, while holding none. Where the block cannot move to this stream, as
  /// from another GPU, it brings its own: a move can neither fail nor lose the elements.
  void take(buffer& other) noexcept {
    queue to = other.block_.capacity != 0 ? other.on() : on();
    if (other.block_.capacity != 0)
      detail::quietly([&] { to = detail::hand_over(Space, other.on(), on()); });
    other.restamp(to);
    to.handle == on().handle ? binding_.rebind(to) : binding_.rebind(to, other.binding_);
    take_block(other);
    tell_graphs_of(block_, &to);
  }

  void note_moved_from() noexcept {
    // A blocking container picks its device anew.
    if (!on().is_ordered && block_.capacity == 0) binding_.rebind(blocking_queue());
    binding_.note_moved_from();
  }

  /// Replaces the contents with foreign memory. If it throws, the caller still owns that.
  template <class Deleter>
  void adopt(T* first, std::size_t count, Deleter&& deleter) {
    if (first == nullptr || count == 0 || count > max_size()) {
      throw_error<std::invalid_argument>("cannot adopt %zu elements at %p", count,
                                         static_cast<void*>(first));
    }
    detail::check_adoptable<A, Space>(first);
    detail::check_adoptable<A, Space>(first + (count - 1));
    queue to = on();
    block adopted{typename traits::pointer(first), count};
    if constexpr (Space != memory_space::pageable) {
      to = detail::hand_over(Space, queue::blocking_on(backend::device_of_memory(first)), to);
      if (Space == memory_space::managed) note_managed_memory_on(to.device);
      const device_guard guard(to.device);
      adopted.context = backend::current_context();
      adopted.owner = backend::owning_context(adopted.context);
    }
    adopted.stamp = view_stamp::issue();
    adopted.home = &this_process();
    if constexpr (has_pending_work) adopted.pending = new pending_work(first, count * sizeof(T));
    rollback undo([&] { delete adopted.pending; });
    adopted.foreign = detail::own_deleter<T>(std::forward<Deleter>(deleter));
    undo.dismiss();
    replace(adopted, count);
    binding_.rebind(to);
  }

  /// Waits until the block is unused, then hands it out.
  unique_block<T> release() {
    if (block_.capacity == 0) return nullptr;
    wait_until_unused();
    block_deleter<T> deleter;
    block lent = block_;
    lent.pending = nullptr;
    deleter.held_.reset(lent.foreign != nullptr ? lent.foreign : new_owner(lent, size_));
    T* const first = leave_block().get();
    size_ = 0;
    if (!on().is_ordered) binding_.rebind(blocking_queue());
    return {first, std::move(deleter)};
  }

 private:
  /// The default stream, unless a Thrust allocator steers work elsewhere with `system()`.
  [[nodiscard]] queue blocking_queue() noexcept {
    if constexpr (is_detected<system_call, A>) {
      return {{}, stream_ref(backend::stream_of_policy(allocator_.system())).get()};
    } else {
      return {};
    }
  }

  /// Spares the pool from asking the driver again whether the stream is being captured.
  static backend::native_stream uncaptured(const queue& at, unsigned long long capture) noexcept {
    return at.is_ordered && capture == 0 ? at.handle : nullptr;
  }

  /// Calls `allocate(stream)` or `allocate()`, whichever the mode asks for, on the right device.
  template <class Allocate>
  block allocate_with(const Allocate& allocate) {
    if constexpr (Space == memory_space::pageable) {
      binding_.note_block_on(on().device);
      return allocate();
    } else {
      const queue bound = on().bound();
      const device_guard guard(bound.device);
      const unsigned long long capture = bound.is_ordered ? backend::capture_id(bound.handle) : 0;
      const backend::context context = backend::current_context();
      const backend::context owner = backend::owning_context(context);
      if (Space == memory_space::managed) {
        note_managed_memory_on(bound.device);
        wait_for_managed_access();
      }
      // A user's allocator may call cudaMalloc, which would otherwise spoil the capture.
      [[maybe_unused]] const backend::beside_capture relaxed(capture != 0);
      // The CPU is in no stream, so its memory has to be ready now.
      const bool names_stream =
          always_names_stream ||
          (bound.is_ordered && !std::is_base_of_v<allocates_in_stream_order, A>);
      const scoped_value checked(this_thread().uncaptured_stream, uncaptured(bound, capture));
      const block made =
          names_stream ? allocate(bound.waiting_in_scope().allocator_stream()) : allocate();
      binding_.note_block_on(bound.device);
      if (always_names_stream) binding_.note_capture(capture);
      block fresh{made.address, made.capacity,       capture,        context, owner,
                  nullptr,      view_stamp::issue(), &this_process()};
      if constexpr (has_pending_work) {
        rollback undo([&] { deallocate(fresh); });
        fresh.pending = new pending_work(fresh.get(), fresh.capacity * sizeof(T));
        undo.dismiss();
      }
      return fresh;
    }
  }

  [[nodiscard]] bool is_older_than_capture() const noexcept {
    if (Space == memory_space::pageable) return false;
    const recording* const graph = this_thread().capture;
    return graph != nullptr && block_.capacity != 0 && block_.capture != graph->capture_id();
  }

  static void tell_graphs_of(const block& which, const queue* to) noexcept {
    if (Space == memory_space::pageable || backend::device_is_host || which.capacity == 0) return;
    detail::tell_graphs(*which.home, which.get(), which.capacity * sizeof(T), to);
  }

  /// From now on no view may refer to the block.
  block leave_block() noexcept {
    tell_graphs_of(block_, nullptr);
    if constexpr (has_pending_work) delete std::exchange(block_.pending, nullptr);
    return std::exchange(block_, block{});
  }

  void take_block(buffer& other) noexcept {
    block_ = std::exchange(other.block_, block{});
    size_ = std::exchange(other.size_, 0);
    other.note_moved_from();
  }

  /// Views that carry another stream than `to` are no longer valid.
  void restamp(const queue& to) noexcept {
    if (on().handle == to.handle && on().is_ordered == to.is_ordered) return;
    block_.stamp.withdraw_stamp();
    block_.stamp = view_stamp::issue();
  }

  /// Waits until no GPU work can be using the memory. False if the buffer is blocking and a capture
  /// stands in the way.
  [[nodiscard]] bool try_wait_until_unused([[maybe_unused]] const block& which) const {
    if constexpr (Space != memory_space::pageable) {
      const device_guard guard(on().device);
      if (!on().is_ordered) return try_wait_for_device() && detail::try_wait_for_owner(which.owner);
      on().wait();
      if (Space == memory_space::managed) wait_for_managed_access();
    }
    return true;
  }

  void wait_until_unused() const {
    if (!try_wait_until_unused(block_)) backend::fail_in_capture("waiting for the device");
  }

  /// A capture can record only the free of a block that is itself a node of its graph.
  [[nodiscard]] bool is_held_by_capture() const {
    const device_guard guard(on().device);
    const unsigned long long capture = backend::capture_id(on().handle);
    return capture != 0 && !(always_names_stream && capture == block_.capture);
  }

  /// A call that ends the elements and frees the block. It blocks, since it may outlive the stream.
  GPUCONTAINERS_DETAIL_COLD owned_call* new_owner(const block& old, std::size_t count) {
    struct owner final : owned_call {
      explicit owner(const A& allocator) noexcept : held({}, allocator) {}
      void run(void* /*first*/) override { held.reset(); }
      buffer held;
    };
    auto* const fresh = new owner(allocator_);
    fresh->held.binding_.note_block_on(on().device);
    fresh->held.block_ = old;
    fresh->held.size_ = count;
    return fresh;
  }

  /// Until the end of the graph being captured, or if that is another stream's, of its capture.
  GPUCONTAINERS_DETAIL_COLD void free_later(const block& old, std::size_t count) {
    const device_guard guard(on().device);
    detail::retire_later(on().device, new_owner(old, count), on().handle);
  }

  /// The green context that the block was made under is gone, and perhaps the stream with it. The
  /// memory is not, and work may still be running on it.
  GPUCONTAINERS_DETAIL_COLD void free_without_stream() noexcept {
    buffer blocking({}, allocator_);
    blocking.binding_.note_block_on(on().device);
    blocking.block_ = leave_block();
    blocking.block_.context = blocking.block_.owner;
    blocking.size_ = size_;
  }

  /// Lets go of the block after `cudaDeviceReset` or at exit, without a CUDA call: its stream is
  /// gone, and so is the memory unless the allocator says otherwise.
  GPUCONTAINERS_DETAIL_COLD void abandon() noexcept {
    const block old = leave_block();
    if (old.foreign != nullptr) return delete old.foreign;
    if constexpr (is_detected<reset_form, A>) {
      const process_guard at_home(old.home);
      gpucontainers_deallocate_after_reset(allocator_, on().device, old.address, old.capacity);
    }
  }

  A allocator_;
  queue_binding binding_;
  block block_;
  std::size_t size_ = 0;
};

GPUCONTAINERS_DETAIL_END
