// The one owner of a container's memory. Its steps that depend on no type are in
// runtime/block_owner.hpp.
#pragma once

#include <gpucontainers/detail/core/vector/adoption.hpp>
#include <gpucontainers/detail/core/vector/stream_binding.hpp>
#include <gpucontainers/detail/memory/allocator_base.hpp>
#include <gpucontainers/detail/runtime/streams/run_call.hpp>
#include <gpucontainers/memory/allocator_traits.hpp>
#include <gpucontainers/memory/block_deleter.hpp>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <stdexcept>
#include <utility>

GPUCONTAINERS_DETAIL_BEGIN

template <class A>
using system_call = decltype(detail::stream_of_policy(std::declval<A&>().system()));

template <class A>
using reset_form =
    decltype(gpucontainers_deallocate_after_reset(std::declval<A&>(), 0, nullptr, 0));

/// A block, the number of elements in it, an allocator and a stream.
///
/// A free may be put off, and the elements must last as long. So the buffer ends them itself, with
/// `Elements::end(allocator, stream, first, count)`, if `Elements::need_ending()`.
template <class A, memory_space Space, class Elements>
class buffer {
  using traits = allocator_traits<A, Space>;
  using T = typename A::value_type;

  // A blocking container has no use for the stream forms in host memory. In device memory they
  // save the wait that the plain `allocate` needs before any stream may use the block.
  static constexpr bool always_names_stream =
      Space == memory_space::device && traits::is_stream_ordered;

  /// No work is ever queued on pageable memory, so it needs no record.
  static constexpr bool has_record = Space != memory_space::pageable;

 public:
  /// Uninitialised memory.
  struct block {
    typename traits::pointer address{};
    std::size_t capacity = 0;
    block_record* record = nullptr;
    /// Owned. The deleter, if the memory did not come from the allocator.
    unique_function* foreign = nullptr;
    /// Whom the report counts it against.
    holder* charged = nullptr;

    [[nodiscard]] GPUCONTAINERS_HOST_DEVICE T* get() const noexcept {
      return detail::raw_address(address);
    }
  };

  /// Empty. Blocking, unless `on` is ordered.
  buffer(const bound_stream& on, A allocator) noexcept
      : allocator_(std::move(allocator)), binding_(on.is_ordered ? on : blocking_stream()) {}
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

  // The label.

  [[nodiscard]] const label_ref& label() const noexcept { return label_; }

  /// With none, the block goes by the thread's scope or by its elements.
  GPUCONTAINERS_DETAIL_COLD void set_label(label_ref label) {
    if (block_.charged != nullptr) {
      holder& next = holder_for(label, block_.charged->device);
      if (&next != block_.charged) {
        std::exchange(block_.charged, &next)->disown(bytes_of(block_));
        next.add(bytes_of(block_));
      }
    }
    label_ = std::move(label);
  }

  /// Tells checked mode that a member has just queued a write of these elements.
  void note_write([[maybe_unused]] std::size_t first, [[maybe_unused]] std::size_t last) const {
#ifdef GPUCONTAINERS_CHECKED
    if constexpr (Space == memory_space::device)
      detail::quietly([&] {
        detail::note_own_write(on().in_scope(),
                               stamped_stream().mark(block_.get() + first, last - first));
      });
#endif
  }

  // The stream.

  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE const bound_stream& on() const noexcept {
    return binding_.on();
  }

  /// What iterators and views carry.
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE bound_stream stamped_stream() const noexcept {
    bound_stream carried = on();
#ifndef __CUDA_ARCH__
    carried.stamp_from(block_.record, block_.charged);
#endif
    return carried;
  }

  /// Changes the stream or the mode, with the new stream ordered behind the old.
  void rebind_stream(bound_stream to) {
    if (!to.is_ordered) to = blocking_stream();
    if (block_.capacity != 0) to = bound_stream(detail::hand_over(Space, on(), to));
    note_stream(to);
    binding_.rebind(to);
    if (block_.capacity == 0) note_capture();
  }

  /// Runs `build`, which gives an empty, blocking buffer its block, on the stream of the source. On
  /// the default stream it would wait behind every other plain stream as well.
  template <class Build>
  void build_beside(const stream_info& source, const Build& build) {
    const bound_stream own = on();
    binding_.rebind({source.handle, source.record, source.device});
    const rollback in_any_case([&] {
      const bound_stream back = block_.capacity != 0 ? own.on_device(on().device) : own;
      note_stream(back);
      binding_.rebind(back);
    });
    build();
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
    if (recording* const graph = capture_of_older_block()) graph->unreplayable = action;
  }

  /// The same for a member that may throw, and has changed nothing yet.
  GPUCONTAINERS_DETAIL_OUTLINED void refuse_resize() const {
    if (capture_of_older_block() != nullptr)
      backend::fail_in_capture("changing the size of a container");
  }

  /// Tells a `capture` that a member works on the block.
  GPUCONTAINERS_DETAIL_OUTLINED void note_use() const {
    if (this_thread().capture == nullptr) return;
    if (block_.capacity == 0) return note_use_if_empty();
    this_thread().capture->refer_to({block_.get(), Space, on()}, true);
  }

  /// In a `capture`, which knows any other container by the address of its block.
  void note_use_if_empty() const {
    if (has_record && block_.capacity == 0)
      this_thread().capture->refer_to_empty(placeholder_.record());
  }

  /// For a container whose shape is more than the number of elements. `axis` is below three.
  void note_shape_change(std::size_t axis, std::size_t before, std::size_t after) const noexcept {
    if (block_.record != nullptr) block_.record->shape_change[axis] += after - before;
  }

  // The block.

  /// Throws where a capture in progress rules a new block out. The graph would move the elements
  /// only when it runs, and leave an empty container with memory that exists only then.
  GPUCONTAINERS_DETAIL_OUTLINED void check_replaceable() const {
    const bool has_block = block_.record != nullptr;
    const unsigned long long made_in = has_block ? block_.record->capture : binding_.capture();
    if (has_record && made_in != backend::unknown_capture && (has_block || on().is_ordered)) {
      detail::check_not_captured_since(on(), made_in);
    }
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
    if (fresh.capacity != 0) placeholder_.reset();
    block_ = fresh;
    store_size(count);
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
      if (!grows) wait_until_unused();
      const bool is_done =
          grows ? traits::try_expand(allocator_, block_.address, block_.capacity, capacity)
                : traits::try_shrink(allocator_, block_.address, block_.capacity, capacity);
      if (!is_done) return false;
      if constexpr (has_record) detail::resize_block(*block_.record, capacity * sizeof(T));
      grows ? block_.charged->add((capacity - block_.capacity) * sizeof(T), 0)
            : block_.charged->remove((block_.capacity - capacity) * sizeof(T), 0);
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
    store_size(count);
  }

  /// Ends the elements from `count` on.
  void truncate(std::size_t count) {
    if constexpr (Elements::need_ending()) {
      if (count != size_ && block_.record != nullptr) block_.record->wait(true);
      if (count != size_) Elements::end(allocator_, on(), block_.get() + count, size_ - count);
    }
    set_size(count);
  }

  /// Ends the elements and frees the block, now or as soon as that is safe.
  GPUCONTAINERS_DETAIL_OUTLINED void reset() noexcept {
    if (block_.capacity == 0) return;
    detail::quietly([&] {
      const free_method method =
          has_record ? detail::choose_free_method(*block_.record, on(), always_names_stream)
                     : free_method::now;
      if (method == free_method::abandon) return abandon();
      if (method == free_method::without_stream) return free_without_stream();
      const bool cpu_ends_elements =
          is_shared_with_cpu(Space) && Elements::need_ending() && size_ != 0;
      if (method == free_method::later ||
          (cpu_ends_elements && !detail::try_wait_until_unused(block_.record, Space, on()))) {
        return free_later(leave_block(), size_);
      }
      truncate(0);
    });
    // Unless it has been passed on above, the block is still here.
    deallocate(leave_block());
    size_ = 0;
  }

  /// Frees a block with no elements. If the wait fails the block is left alone: the GPU may still
  /// be using it, or be gone.
  GPUCONTAINERS_DETAIL_OUTLINED void deallocate(block old) noexcept {
    if (old.capacity == 0) return;
    if constexpr (has_record) detail::hide_block(old.record);
    detail::quietly([&] {
      const device_guard guard(has_record ? on().device : unknown_device);
      const bound_stream at =
          always_names_stream && old.foreign == nullptr ? on().in_scope() : on();
      const bool needs_wait = old.foreign != nullptr || (!at.is_ordered && !waits_in_deallocate<A>);
      if (has_record && needs_wait && !detail::try_wait_until_unused(old.record, Space, on())) {
        return free_later(std::exchange(old, block{}), 0);
      }
      const bool names_stream = always_names_stream || (has_record && on().is_ordered);
      const bound_stream hinted(names_stream ? detail::stream_for_free(at, old.record)
                                             : stream_info());
      std::uint32_t* const life_word =
          is_checked && old.record != nullptr ? old.record->life_word : nullptr;
      let_go(old);
      if (old.foreign != nullptr) {
        old.foreign->run(old.get());
      } else if (names_stream) {
        traits::deallocate(allocator_, hinted.stream(), old.address, old.capacity);
      } else {
        allocator_.deallocate(old.address, old.capacity);
      }
      if constexpr (is_checked) detail::end_life(life_word, needs_wait ? bound_stream() : at);
    });
    let_go(old);
    delete old.foreign;
  }

  // Passing blocks on. The allocators are the caller's to exchange or to compare.

  void swap(buffer& other) noexcept {
    note_unreplayable("swapping vectors or matrices");
    other.note_unreplayable("swapping vectors or matrices");
    std::swap(binding_, other.binding_);
    std::swap(block_, other.block_);
    std::swap(size_, other.size_);
    std::swap(label_, other.label_);
    placeholder_.swap(other.placeholder_);
  }

  /// Gives up the block ahead of a move assignment, and takes the mode and the stream of `source`
  /// if it has lost its own.
  void follow_if_lost(const buffer& source) noexcept {
    if (!binding_.has_lost_stream_to(source.binding_)) return;
    reset();
    binding_.rebind(source.on().is_ordered ? source.on() : blocking_stream());
  }

  /// Takes the block of `other`, while holding none. Where the block cannot move to this stream, as
  /// from another GPU, it brings its own: a move can neither fail nor lose the elements. It
  /// brings its label too, if it has one.
  void take(buffer& other) noexcept {
    stream_info to = other.block_.capacity != 0 ? other.on() : on();
    if (other.block_.capacity != 0)
      detail::quietly([&] { to = detail::hand_over(Space, other.on(), on()); });
    other.note_stream(to);
    binding_.rebind(to);
    label_ref own = std::move(label_);
    take_block(other);
    if (own.get() == nullptr || label_.get() != nullptr) return;
    label_ = std::move(own);
    detail::quietly([this] { set_label(label_); });
  }

  void note_moved_from() noexcept {
    // A blocking container picks its device anew.
    if (!on().is_ordered && block_.capacity == 0) binding_.rebind(blocking_stream());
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
    stream_info to = on();
    block adopted{typename traits::pointer(first), count};
    if constexpr (has_record) {
      to =
          detail::hand_over(Space, bound_stream::blocking_on(backend::device_of_memory(first)), to);
      if (Space == memory_space::managed) note_managed_memory_on(to.device);
      const device_guard guard(to.device);
      adopted.record = detail::claim_block(first, count * sizeof(T), Space, to, 0, nullptr);
    }
    rollback undo([&] { detail::hide_block(adopted.record), let_go(adopted); });
    const device_guard guard(has_record ? to.device : unknown_device);
    take_on(adopted, to.device);
    adopted.foreign = detail::new_deleter<T>(std::forward<Deleter>(deleter));
    undo.dismiss();
    replace(adopted, count);
    binding_.rebind(to);
  }

  /// Waits until the block is unused, then hands it out.
  unique_block<T> release() {
    if (block_.capacity == 0) return nullptr;
    wait_until_unused();
    block_deleter<T> deleter;
    deleter.held_.reset(block_.foreign != nullptr ? block_.foreign : new_owner(block_, size_));
    block lent = leave_block();
    if (lent.foreign != nullptr) {
      if constexpr (is_checked && has_record) detail::end_life(lent.record->life_word, {});
      let_go(lent);
    }
    size_ = 0;
    if (!on().is_ordered) binding_.rebind(blocking_stream());
    return {lent.get(), std::move(deleter)};
  }

 private:
  /// The default stream, unless a Thrust allocator steers work elsewhere with `system()`.
  [[nodiscard]] bound_stream blocking_stream() noexcept {
    if constexpr (is_detected<system_call, A>) {
      return bound_stream(detail::info_of(detail::stream_of_policy(allocator_.system())));
    } else {
      return {};
    }
  }

  /// Calls `allocate(stream)` or `allocate()`, whichever the mode asks for, on the right device.
  template <class Allocate>
  block allocate_with(const Allocate& allocate) {
    if constexpr (!has_record) {
      binding_.note_block_on(on().device);
      block fresh = allocate();
      rollback undo([&] { deallocate(fresh); });
      take_on(fresh, unknown_device);
      undo.dismiss();
      return fresh;
    } else {
      allocation_guard allocation(on(),
                                  Space);  // NOLINT(misc-const-correctness): pools write to it
      // The CPU is in no stream, so its memory has to be ready now.
      const bool names_stream =
          always_names_stream ||
          (on().is_ordered && !std::is_base_of_v<allocates_in_stream_order, A>);
      block fresh = names_stream
                        ? allocate(bound_stream(allocation.stream_for_allocator()).stream())
                        : allocate();
      binding_.note_block_on(allocation.on().device);
      if (always_names_stream) binding_.note_capture(allocation.capture());
      rollback undo([&] { deallocate(fresh); });
      fresh.record = detail::claim_block(
          fresh.get(), fresh.capacity * sizeof(T), Space, on(), allocation.capture(),
          hands_out_pool_blocks<A> ? allocation.last_block : nullptr);
      take_on(fresh, on().device);
      undo.dismiss();
      return fresh;
    }
  }

  static std::size_t bytes_of(const block& which) noexcept { return which.capacity * sizeof(T); }

  static holder& holder_for(const label_ref& label, int device) {
    return elements_label<T>.unless(label.get()).holder_in(Space, device);
  }

  /// Counts a new block in the report, and shows it to checked mode.
  void take_on(block& fresh, int device) const {
    fresh.charged = &holder_for(label_, device);
    fresh.charged->add(bytes_of(fresh));
    if constexpr (is_checked && has_record) detail::begin_life(*fresh.record);
  }

  /// Undoes that, and ends the claim.
  static void let_go(block& old) noexcept {
    if (old.charged != nullptr) std::exchange(old.charged, nullptr)->remove(bytes_of(old));
    if (has_record && old.record != nullptr)
      detail::unclaim_block(std::exchange(old.record, nullptr));
  }

  /// The thread's recording, if the block was allocated before that began.
  [[nodiscard]] recording* capture_of_older_block() const noexcept {
    if (block_.record == nullptr) return nullptr;
    recording* const graph = this_thread().capture;
    return graph != nullptr && block_.record->capture != graph->capture_id() ? graph : nullptr;
  }

  void store_size(std::size_t count) noexcept {
    size_ = count;
    if (has_record && block_.record != nullptr) block_.record->size = count;
  }

  /// Tells the record that the block is about to move to the stream `to`.
  void note_stream(const stream_info& to) noexcept {
    if (block_.record == nullptr) return;
    if (on().handle != to.handle || on().is_ordered != to.is_ordered)
      ++block_.record->stream_changes;
    block_.record->stream = to;
  }

  /// Takes the block out of the buffer, and out of the sight of views and graphs.
  block leave_block() noexcept {
    if constexpr (has_record) detail::hide_block(block_.record);
    return std::exchange(block_, block{});
  }

  void take_block(buffer& other) noexcept {
    block_ = std::exchange(other.block_, block{});
    size_ = std::exchange(other.size_, 0);
    label_ = std::move(other.label_);
    if (block_.capacity != 0 || other.placeholder_.is_in_use()) {
      placeholder_.reset();
      placeholder_.swap(other.placeholder_);
    }
    other.note_moved_from();
  }

  void wait_until_unused() const {
    if constexpr (has_record)
      detail::refuse_wait("moving or giving up a container's memory", wait_reason::free);
    if (!detail::try_wait_until_unused(block_.record, Space, on()))
      backend::fail_in_capture("waiting for the device");
  }

  /// A function that ends the elements and frees the block. It may outlive the stream, so it holds
  /// them in a blocking buffer.
  GPUCONTAINERS_DETAIL_COLD unique_function* new_owner(const block& old, std::size_t count) {
    struct owner final : unique_function {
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

  /// Puts the free off until the graph being captured is gone. If it is another stream's capture
  /// that stands in the way, the end of that capture will do.
  GPUCONTAINERS_DETAIL_COLD void free_later(const block& old, std::size_t count) {
    const device_guard guard(on().device);
    detail::retire_later(on().device, new_owner(old, count), on().handle);
  }

  /// Frees as a blocking container would, under the context that owns the memory.
  GPUCONTAINERS_DETAIL_COLD void free_without_stream() {
    block_.record->context = block_.record->owner;
    delete new_owner(leave_block(), size_);
  }

  /// Lets go of the block with no CUDA call. Its memory is gone, unless the allocator says
  /// otherwise.
  GPUCONTAINERS_DETAIL_COLD void abandon() noexcept {
    block old = leave_block();
    let_go(old);
    if (old.foreign != nullptr) return delete old.foreign;
    if constexpr (is_detected<reset_form, A>) {
      gpucontainers_deallocate_after_reset(allocator_, on().device, old.address, old.capacity);
    }
  }

  A allocator_;
  stream_binding binding_;
  block block_;
  std::size_t size_ = 0;
  label_ref label_;
  block_placeholder placeholder_;
};

GPUCONTAINERS_DETAIL_END
