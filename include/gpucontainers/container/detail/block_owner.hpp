// Owning a block of elements: ending them, freeing it, and passing it on across streams.
#pragma once

#include <gpucontainers/container/detail/device_elements.hpp>
#include <gpucontainers/container/detail/host_elements.hpp>
#include <gpucontainers/container/detail/storage.hpp>

#include <cstddef>
#include <memory>
#include <stdexcept>
#include <utility>

namespace gpucontainers::detail {

template <class A, memory_space Space>
class block_owner {
 protected:
  using T = typename A::value_type;
  using traits = std::allocator_traits<A>;
  using storage_type = storage<A, Space>;
  using block = typename storage_type::block;

  // Where the device is the host, constructors may throw, and only `host_elements` allows for that.
  template <class U>
  using elements_of = std::conditional_t<Space == memory_space::device &&
                                             (!backend::device_is_host || is_bytewise<U>),
                                         device_elements<A>, host_elements<A, Space>>;
  // A class and not an alias, so that `T` may be incomplete until a member is used.
  struct elements_type : elements_of<T> {
    elements_type(A& allocator, const queue& on) noexcept : elements_of<T>(allocator, on) {}
  };

 public:
  static constexpr bool always_takes_on_move =
      traits::propagate_on_container_move_assignment::value || traits::is_always_equal::value;
  static constexpr bool always_swaps =
      traits::propagate_on_container_swap::value || traits::is_always_equal::value;

  block_owner(const queue& on, const A& allocator) noexcept : storage_(on, allocator) {}

  // NOLINTNEXTLINE(performance-move-constructor-init): the source keeps its allocator
  block_owner(block_owner&& other) noexcept : storage_(other.storage_) { take_block(other); }
  block_owner& operator=(block_owner&&) = delete;
  ~block_owner() { release(); }

  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE std::size_t size() const noexcept { return size_; }
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE const block& memory() const noexcept { return block_; }
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE const queue& on() const noexcept { return storage_.on(); }
  /// What iterators and views carry.
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE queue stamped_queue() const noexcept {
    queue carried = on();
    static_cast<view_stamp&>(carried) = block_.stamp;
    return carried;
  }
  [[nodiscard]] const A& allocator() const noexcept { return storage_.allocator(); }
  [[nodiscard]] std::size_t max_size() const noexcept { return storage_.max_size(); }

  void truncate(std::size_t count) {
    if constexpr (needs_destroy<A>) {
      if (count == size_) return;
      elements().call([&] { elements().destroy(begin() + count, size_ - count); });
    }
    size_ = count;
  }

  /// Replaces the block with padded rows, as unwritten elements, and returns the pitch.
  std::size_t allocate_pitched(std::size_t rows, std::size_t cols) {
    std::size_t pitch = 0;
    release();
    elements().call([&] { block_ = storage_.allocate_pitched(rows, cols, pitch); });
    size_ = block_.capacity;
    return pitch;
  }

  /// Changes the stream or the mode, with the new stream ordered behind the old.
  void set_queue(queue to) {
    if (!to.is_ordered) to = storage_.blocking_queue();
    if (block_.capacity != 0) to = storage_type::hand_over(on(), to);
    restamp(on(), to);
    storage_.set_queue(to);
    if (block_.capacity == 0) note_capture();
  }

  void note_capture() noexcept { storage_.note_capture(); }

  /// Throws where a capture in progress rules out a new block.
  void check_replaceable() const { storage_.check_replaceable(block_); }

  void swap(block_owner& other) noexcept(always_swaps) {
    using std::swap;
    if constexpr (traits::propagate_on_container_swap::value) {
      swap(storage_.allocator(), other.storage_.allocator());
    } else if constexpr (!always_swaps) {
      if (allocator() != other.allocator()) {
        throw std::invalid_argument(
            "gpucontainers: cannot swap vectors whose allocators differ and do not propagate");
      }
    }
    storage_.swap_queues(other.storage_);
    swap(block_, other.block_);
    swap(size_, other.size_);
  }

  /// Replaces the contents with foreign memory. If it throws, the caller still owns that.
  template <class Deleter>
  void adopt_foreign(T* first, std::size_t count, Deleter&& deleter) {
    if (first == nullptr || count == 0 || count > max_size()) {
      throw_error<std::invalid_argument>("cannot adopt %zu elements at %p", count,
                                         static_cast<void*>(first));
    }
    queue to = on();
    backend::context context{};
    check_space(first);
    check_space(first + (count - 1));
    if constexpr (Space != memory_space::pageable) {
      to = storage_type::hand_over(queue::blocking_on(backend::device_of_memory(first)), to);
      if (Space == memory_space::managed) note_managed_memory_on(to.device);
      const device_guard guard(to.device);
      context = backend::current_context();
    }
    auto held = erase_deleter<T>(std::forward<Deleter>(deleter));
    release();
    storage_.set_queue(to);
    block_ = {
        typename traits::pointer(first), count, 0, context, held.release(), view_stamp::issue()};
    size_ = count;
  }

  /// Waits until the block is unused, then hands it out.
  unique_block<T> give_up_block() {
    if (block_.capacity == 0) return nullptr;
    storage_.wait_until_unused();
    T* const first = begin();
    if (block_.foreign != nullptr) {
      block_deleter<T> deleter;
      deleter.held_.reset(std::exchange(block_, block{}).foreign);
      size_ = 0;
      return {first, std::move(deleter)};
    }
    const auto heir = std::make_shared<block_owner>(on(), allocator());
    unique_block<T> result(nullptr, block_deleter<T>([heir](T* /*first*/) { heir->release(); }));
    pass_to_blocking(*heir);
    if (!on().is_ordered) storage_.set_queue(storage_.blocking_queue());
    result.reset(first);
    return result;
  }

 protected:
  elements_type elements() noexcept { return {storage_.allocator(), storage_.on()}; }
  T* begin() const noexcept { return block_.get(); }
  T* end() const noexcept { return begin() + size_; }

  /// Memory of the wrong kind would only fault later, on the CPU or in some kernel.
  static void check_space(const T* address) {
    memory_space found = memory_space::pageable;
    const auto look_up = [&] { found = backend::space_of_address(address); };
    if constexpr (Space == memory_space::pageable) {
      // A host vector needs no GPU, and starts none.
      quietly([&] { backend::has_started() ? look_up() : void(); });
    } else {
      look_up();
    }
    // Kernels and the CPU take all that they can reach. Thrust has universal vectors over pinned
    // memory.
    const bool fits = found == Space ||
                      (Space == memory_space::device && found != memory_space::pageable) ||
                      (Space == memory_space::pageable && found != memory_space::device) ||
                      (Space == memory_space::managed && found == memory_space::pinned &&
                       !is_detected<declared_space, A>);
    if (fits || backend::device_is_host) return;
    throw_error<std::invalid_argument>("a vector in %s memory cannot adopt %s memory at %p",
                                       name_of(Space), name_of(found),
                                       static_cast<const void*>(address));
  }

  /// Views that were taken on another stream are no longer valid.
  void restamp(const queue& from, const queue& to) noexcept {
    if (from.handle == to.handle && from.is_ordered == to.is_ordered) return;
    block_.stamp.withdraw_stamp();
    block_.stamp = view_stamp::issue();
  }

  /// Takes the block of `other`, while holding none. Where the block cannot move to this stream, as
  /// from another GPU, it brings its own: a move can neither fail nor lose the elements.
  void adopt(block_owner& other) noexcept {
    if (other.block_.capacity == 0) return;
    queue to = other.on();
    quietly([&] { to = storage_type::hand_over(other.on(), on()); });
    other.restamp(other.on(), to);
    storage_.set_queue(to);
    take_block(other);
  }

  void take_block(block_owner& other) noexcept {
    block_ = std::exchange(other.block_, block{});
    size_ = std::exchange(other.size_, 0);
    other.storage_.note_moved_from();
  }

  /// Ends the elements and frees the block, which leaves the vector empty.
  GPUCONTAINERS_DETAIL_OUTLINED void release() noexcept {
    if (block_.capacity == 0) return;
    if constexpr (Space == memory_space::pageable) {
      truncate(0);
    } else if (!backend::is_alive(block_.context)) {
      storage_.abandon(std::exchange(block_, block{}));
    } else {
      quietly([&] {
        const bool cpu_ends_elements =
            Space != memory_space::device && needs_destroy<A> && size_ != 0;
        if (storage_.is_held_by_capture(block_) ||
            (cpu_ends_elements && !storage_.try_wait_until_unused())) {
          return hand_to_graph();
        }
        truncate(0);
      });
    }
    storage_.deallocate(std::exchange(block_, block{}));
    size_ = 0;
  }

  /// For an heir that may outlive this stream.
  void pass_to_blocking(block_owner& heir) noexcept {
    heir.storage_.set_queue(storage_.blocking_queue().on_device(on().device));
    heir.block_ = std::exchange(block_, block{});
    heir.size_ = std::exchange(size_, 0);
  }

  /// The elements move to an owner that lives as long as the graph being captured, or if that is
  /// another stream's, until the next wait for the device.
  GPUCONTAINERS_DETAIL_COLD void hand_to_graph() {
    const queue own = on();
    const device_guard guard(own.device);
    auto* const heir = new block_owner(own, allocator());
    pass_to_blocking(*heir);
    run_after_graph(own.handle, [heir] { delete heir; });
  }

  block block_;
  std::size_t size_ = 0;
  storage_type storage_;
};

}  // namespace gpucontainers::detail
