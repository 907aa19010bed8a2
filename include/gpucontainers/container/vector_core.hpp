// The one vector implementation: size, growth, insertion and erasure over any allocator.
#pragma once

#include <algorithm>
#include <cstddef>
#include <gpucontainers/container/device_elements.hpp>
#include <gpucontainers/container/host_elements.hpp>
#include <gpucontainers/container/storage.hpp>
#include <stdexcept>
#include <utility>

namespace gpucontainers::detail {

template <class A, memory_space Space>
class vector_core {
  using T = typename A::value_type;
  using traits = std::allocator_traits<A>;
  using storage_type = storage<A, Space>;
  using block = typename storage_type::block;
  // Where the device is the host, constructors may throw, and only `host_elements` allows for that.
  using elements_type = std::conditional_t<Space == memory_space::device &&
                                               (!backend::device_is_host || is_bytewise<T>),
                                           device_elements<A>, host_elements<A, Space>>;

 public:
  static constexpr bool always_takes_on_move =
      traits::propagate_on_container_move_assignment::value || traits::is_always_equal::value;
  static constexpr bool always_swaps =
      traits::propagate_on_container_swap::value || traits::is_always_equal::value;

  vector_core(const queue& on, const A& allocator) noexcept : storage_(on, allocator) {}

  vector_core(vector_core&& other) noexcept : storage_(other.storage_) { take_block(other); }
  vector_core& operator=(vector_core&&) = delete;
  ~vector_core() { release(); }

  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE std::size_t size() const noexcept { return size_; }
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE const block& memory() const noexcept { return block_; }
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE const queue& on() const noexcept { return storage_.on(); }
  [[nodiscard]] const A& allocator() const noexcept { return storage_.allocator(); }
  [[nodiscard]] std::size_t max_size() const noexcept { return storage_.max_size(); }

  template <class Source>
  void append(std::size_t count, const Source& source) {
    if (count > block_.capacity - size_) return grow(size_, count, builder(source));
    if (count == 0) return;
    elements().call([&] { elements().construct(end(), count, source); });
    size_ += count;
  }

  template <class Source>
  void insert(std::size_t index, std::size_t count, const Source& source) {
    if (index == size_ || count == 0) return append(count, source);
    if (count > block_.capacity - size_) return grow(index, count, builder(source));
    elements().before_overwrite(from_nothing{});
    if constexpr (elements_type::can_shift) {
      with_stable(count, source,
                  [&](const auto& stable) { insert_in_gap(index, count, builder(stable)); });
    } else {
      append(count, source);
      std::rotate(begin() + index, end() - count, end());
    }
  }

  template <class Source>
  void assign(std::size_t count, const Source& source) {
    if (count == 0 || count > block_.capacity) return assign_unrelated(count, source);
    with_stable(count, source, [&](const auto& stable) { assign_unrelated(count, stable); });
  }

  /// Assigns from a source that does not read this vector, or that needs a new block anyway.
  template <class Source>
  void assign_unrelated(std::size_t count, const Source& source) {
    if (count == 0) return truncate(0);
    if (count > block_.capacity) return reallocate(count, 0, 0, count, builder(source));
    elements().before_overwrite(source);
    overwrite(count, builder(source));
  }

  template <class Source>
  void resize(std::size_t count, const Source& source) {
    if (count <= size_) return truncate(count);
    append(count - size_, source);
  }

  void erase(std::size_t index, std::size_t count) {
    if (count == 0) return;
    if (index + count == size_) return truncate(index);
    elements().before_overwrite(from_nothing{});
    T* const gap = begin() + index;
    if constexpr (!elements_type::can_shift) {
      std::move(gap + count, end(), gap);
      truncate(size_ - count);
    } else {
      elements().call([&] { elements().shift(gap, gap + count, size_ - index - count, count); });
      size_ -= count;
    }
  }

  void truncate(std::size_t count) {
    if constexpr (needs_destroy<A>) {
      if (count == size_) return;
      elements().call([&] { elements().destroy(begin() + count, size_ - count); });
    }
    size_ = count;
  }

  void set_capacity(std::size_t capacity) {
    if (capacity == 0) return release();
    reallocate(capacity, size_, size_, 0, builder(from_nothing{}));
  }

  /// Gives an empty vector a block of padded rows as unwritten elements, and returns the pitch.
  std::size_t allocate_pitched(std::size_t rows, std::size_t cols) {
    std::size_t pitch = 0;
    elements().call([&] { block_ = storage_.allocate_pitched(rows, cols, pitch); });
    size_ = block_.capacity;
    return pitch;
  }

  /// Changes the stream or the mode, with the new stream ordered behind the old.
  void set_queue(queue to) {
    if (!to.is_ordered) to = storage_.blocking_queue();
    storage_.set_queue(block_.capacity == 0 ? to : storage_type::hand_over(on(), to));
  }

  /// Takes the elements of `other` and keeps its own stream. `other` ends up empty.
  void move_from(vector_core& other) noexcept(always_takes_on_move) {
    if (this == &other) return;
    if constexpr (!always_takes_on_move) {
      if (allocator() != other.allocator()) return move_each_from(other);
    }
    release();
    if constexpr (traits::propagate_on_container_move_assignment::value) {
      storage_.allocator() = other.allocator();
    }
    adopt(other);
  }

  /// As `move_from`, but the allocator stays whatever its traits say.
  void move_keeping_allocator(vector_core& other) {
    if (!traits::is_always_equal::value && allocator() != other.allocator()) {
      return move_each_from(other);
    }
    adopt(other);
  }

  /// Assigns a copy of another vector's elements, and its allocator if that propagates.
  template <class Source>
  void copy_from(const vector_core& other, const Source& source) {
    if (this == &other) return;
    if constexpr (traits::propagate_on_container_copy_assignment::value) {
      if (allocator() != other.allocator()) {
        vector_core copy(on(), other.allocator());
        copy.assign_unrelated(other.size_, source);
        release();
        storage_.allocator() = other.allocator();
        return adopt(copy);
      }
      storage_.allocator() = other.allocator();
    }
    assign_unrelated(other.size_, source);
  }

  void swap(vector_core& other) noexcept(always_swaps) {
    using std::swap;
    if constexpr (traits::propagate_on_container_swap::value) {
      swap(storage_.allocator(), other.storage_.allocator());
    } else if constexpr (!always_swaps) {
      if (allocator() != other.allocator()) {
        throw std::invalid_argument(
            "gpucontainers: cannot swap vectors whose allocators differ and do not propagate");
      }
    }
    const queue own = on();
    storage_.set_queue(other.on());
    other.storage_.set_queue(own);
    swap(block_, other.block_);
    swap(size_, other.size_);
  }

 private:
  /// A source without its type, so that the long paths are compiled once for all sources.
  class builder {
   public:
    template <class Source>
    explicit builder(const Source& source) noexcept
        : source_(&source),
          build_([](const elements_type& by, T* to, std::size_t count, const void* erased) {
            by.construct(to, count, *static_cast<const Source*>(erased));
          }) {}

    void operator()(const elements_type& by, T* to, std::size_t count) const {
      if (count != 0) build_(by, to, count, source_);
    }

   private:
    const void* source_;
    void (*build_)(const elements_type&, T*, std::size_t, const void*);
  };

  template <class Source>
  using alias_of = decltype(possible_alias<Space>(std::declval<const Source&>()));

  elements_type elements() noexcept { return {storage_.allocator(), storage_.on()}; }
  T* begin() const noexcept { return block_.get(); }
  T* end() const noexcept { return begin() + size_; }

  GPUCONTAINERS_DETAIL_OUTLINED void grow(std::size_t index, std::size_t count, builder build) {
    const std::size_t limit = max_size();
    if (count > limit - size_) throw_too_long(std::max(count, size_ + count), limit);
    const std::size_t capacity = std::min(size_ + std::max(size_, count), limit);
    reallocate(capacity, size_, index, count, build);
  }

  /// Moves to a new block that has the first `kept` elements, with `count` new ones at `index`. The
  /// new ones are built first, since they may be copies of old ones.
  GPUCONTAINERS_DETAIL_OUTLINED void reallocate(std::size_t capacity, std::size_t kept,
                                                std::size_t index, std::size_t count,
                                                builder build) {
    if (capacity > max_size()) throw_too_long(capacity, max_size());
    storage_.check_replaceable(block_);
    if (kept != 0) storage_.wait_for_users();
    block fresh;
    std::size_t built_first = index;
    std::size_t built_last = index;
    rollback undo([&] {
      if (fresh.capacity == 0) return;
      elements().destroy(fresh.get() + built_first, built_last - built_first);
      storage_.deallocate(fresh);
    });
    elements().call([&] {
      fresh = storage_.allocate(capacity);
      T* const to = fresh.get();
      build(elements(), to + index, count);
      built_last += count;
      elements().construct(to, index, from_moved<T>{begin()});
      built_first = 0;
      elements().construct(to + built_last, kept - index, from_moved<T>{begin() + index});
    });
    undo.dismiss();
    release();
    block_ = fresh;
    size_ = kept + count;
  }

  /// Calls `use` with a source that survives changes to this vector's elements: `source` itself, or
  /// a temporary copy if it might read them.
  template <class Source, class Use>
  void with_stable(std::size_t count, const Source& source, const Use& use) {
    if constexpr (is_detected<alias_of, Source>) {
      if (may_read(possible_alias<Space>(source), begin(), end())) {
        vector_core copy(on(), allocator());
        copy.storage_.set_queue(on());
        copy.reallocate(count, 0, 0, count, builder(source));
        return use(from_moved<T>{copy.begin()});
      }
    }
    use(source);
  }

  GPUCONTAINERS_DETAIL_OUTLINED void overwrite(std::size_t count, builder build) {
    if constexpr (needs_destroy<A>) truncate(0);
    elements().call([&] { build(elements(), begin(), count); });
    size_ = count;
  }

  void insert_in_gap(std::size_t index, std::size_t count, builder build) {
    T* const gap = begin() + index;
    const std::size_t tail = size_ - index;
    elements().call([&] {
      elements().shift(gap + count, gap, tail);
      rollback close_gap([&] { elements().shift(gap, gap + count, tail); });
      build(elements(), gap, count);
      close_gap.dismiss();
    });
    size_ += count;
  }

  void move_each_from(vector_core& other) {
    if (other.size_ != 0) {
      other.storage_.wait_for_users();
      if constexpr (Space == memory_space::device) order_queues(other.on(), on());
      assign_unrelated(other.size_, from_moved<T>{other.begin()});
      if constexpr (Space == memory_space::device) order_queues(on(), other.on());
    }
    truncate(other.size_);
    other.truncate(0);
  }

  /// Takes the block of `other`, while holding none. Where the block cannot move to this stream, as
  /// from another GPU, it brings its own: a move can neither fail nor lose the elements.
  void adopt(vector_core& other) noexcept {
    if (other.block_.capacity == 0) return;
    queue to = other.on();
    quietly([&] { to = storage_type::hand_over(other.on(), on()); });
    storage_.set_queue(to);
    take_block(other);
  }

  void take_block(vector_core& other) noexcept {
    block_ = std::exchange(other.block_, block{});
    size_ = std::exchange(other.size_, 0);
    // A blocking vector that was moved from picks its device anew.
    if (!other.on().is_ordered) other.storage_.set_queue(other.storage_.blocking_queue());
  }

  /// Ends the elements and frees the block, which leaves the vector empty.
  GPUCONTAINERS_DETAIL_OUTLINED void release() noexcept {
    if (block_.capacity == 0) return;
    if constexpr (Space == memory_space::pageable) {
      truncate(0);
    } else if (!backend::is_exiting()) {
      quietly([&] {
        if (storage_.is_held_by_capture(block_)) return hand_to_graph();
        if (needs_destroy<A> && size_ != 0) storage_.wait_for_users();
        truncate(0);
      });
    }
    storage_.deallocate(std::exchange(block_, block{}));
    size_ = 0;
  }

  /// The elements move to a blocking vector that lives as long as the graph being captured.
  GPUCONTAINERS_DETAIL_COLD void hand_to_graph() {
    const queue own = on();
    const device_guard guard(own.device);
    auto* const heir = new vector_core(std::move(*this));
    queue blocking = storage_.blocking_queue();
    blocking.device = own.device;
    heir->storage_.set_queue(blocking);
    run_after_graph(own.handle, [heir] { delete heir; });
  }

  block block_;
  std::size_t size_ = 0;
  storage_type storage_;
};

}  // namespace gpucontainers::detail
