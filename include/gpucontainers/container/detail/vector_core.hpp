// The one vector implementation: size, growth, insertion and erasure over any allocator.
#pragma once

#include <gpucontainers/container/detail/block_owner.hpp>

#include <algorithm>
#include <cstddef>
#include <new>

namespace gpucontainers::detail {

template <class A, memory_space Space>
class vector_core : public block_owner<A, Space> {
  using base = block_owner<A, Space>;
  using base::adopt, base::begin, base::elements, base::end, base::release;
  using base::block_, base::size_, base::storage_;
  using typename base::block;
  using typename base::elements_type;
  using typename base::T;
  using typename base::traits;

 public:
  using base::allocator, base::always_takes_on_move, base::max_size, base::on, base::truncate;
  using base::base;

  template <class Source>
  void append(std::size_t count, const Source& source) {
    if (!has_room_for(count)) return grow(size_, count, builder(source));
    if (count == 0) return;
    if constexpr (Space == memory_space::device && !backend::device_is_host) {
      build_at(size_, count, builder(source));
    } else {
      // On the host, where an append takes nanoseconds, it must be inlined.
      elements().call([&] { elements().construct(end(), count, source); });
      size_ += count;
    }
  }

  template <class Source>
  void insert(std::size_t index, std::size_t count, const Source& source) {
    if (index == size_ || count == 0) return append(count, source);
    if (!has_room_for(count)) return grow(index, count, builder(source));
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
    if (count == 0 || !can_hold(count)) return assign_unrelated(count, source);
    with_stable(count, source, [&](const auto& stable) { assign_unrelated(count, stable); });
  }

  /// Assigns from a source that does not read this vector, or that needs a new block anyway.
  template <class Source>
  void assign_unrelated(std::size_t count, const Source& source) {
    if (count == 0) return truncate(0);
    if (!can_hold(count)) return reallocate(count, 0, 0, count, builder(source));
    elements().before_overwrite(source);
    if constexpr (needs_destroy<A>) truncate(0);
    build_at(0, count, builder(source));
  }

  template <class Source>
  void resize(std::size_t count, const Source& source) {
    if (count <= size_) return truncate(count);
    append(count - size_, source);
  }

  /// Frees before it allocates, so that the old and the new block never have to fit together.
  template <class Source>
  void resize_discarding(std::size_t count, const Source& source) {
    if (count > max_size()) throw_too_long(count, max_size());
    if (!can_hold(count)) {
      storage_.check_replaceable(block_);
      release();
    }
    assign_unrelated(count, source);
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

  void set_capacity(std::size_t capacity) {
    check_movable();
    if (capacity == 0) return release();
    if (storage_.try_resize(block_, capacity)) return;
    reallocate(capacity, size_, size_, 0, builder(from_nothing{}));
  }

  /// Takes the elements of `other` and keeps its own stream, unless it has lost that. `other` ends
  /// up empty.
  void move_from(vector_core& other) noexcept(always_takes_on_move) {
    if (this == &other) return;
    if constexpr (!always_takes_on_move) {
      if (allocator() != other.allocator()) {
        if (storage_.has_lost_stream()) follow(other);
        return move_each_from(other);
      }
    }
    // One of the old elements may own `other`.
    vector_core taken(std::move(other));
    release();
    storage_.has_lost_stream() ? follow(taken) : storage_.set_queue(on());
    if constexpr (traits::propagate_on_container_move_assignment::value) {
      storage_.allocator() = taken.allocator();
    }
    adopt(taken);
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
        storage_.check_replaceable(block_);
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

  static constexpr void check_movable() {
    static_assert(
        std::is_move_constructible_v<T>,
        "gpucontainers: a vector of elements that cannot move keeps the size it was made with");
  }

  // Both grow the block in place if they must and the allocator can.
  bool can_hold(std::size_t count) {
    return count <= block_.capacity || storage_.try_resize(block_, count);
  }
  bool has_room_for(std::size_t count) {
    return count <= block_.capacity - size_ ||
           (count <= max_size() && storage_.try_resize(block_, size_ + count));
  }

  /// Doubles where that fits in memory, and takes the exact size where only that does.
  block allocate_between(std::size_t least, std::size_t wanted) {
    if (least < wanted) {
      try {
        return storage_.allocate(wanted);
      } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch)
      }
    }
    return storage_.allocate(least);
  }

  GPUCONTAINERS_DETAIL_OUTLINED void grow(std::size_t index, std::size_t count, builder build) {
    check_movable();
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
      fresh = allocate_between(count == 0 ? capacity : kept + count, capacity);
      T* const to = fresh.get();
      build(elements(), to + index, count);
      built_last += count;
      if constexpr (std::is_move_constructible_v<T>) {
        elements().construct(to, index, from_moved<T>{begin()});
        built_first = 0;
        elements().construct(to + built_last, kept - index, from_moved<T>{begin() + index});
      }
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
      if (size_ != 0 && may_read(possible_alias<Space>(source), begin(), end())) {
        vector_core copy(on(), allocator());
        copy.storage_.set_queue(on());
        copy.reallocate(count, 0, 0, count, builder(source));
        return use(from_moved<T>{copy.begin()});
      }
    }
    use(source);
  }

  /// Builds the last `count` elements, where there is room and nothing to destroy.
  GPUCONTAINERS_DETAIL_OUTLINED void build_at(std::size_t index, std::size_t count, builder build) {
    elements().call([&] { build(elements(), begin() + index, count); });
    size_ = index + count;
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

  /// Gives up the elements, and takes the mode and the stream of `other`.
  void follow(const vector_core& other) noexcept {
    release();
    storage_.set_queue(other.on().is_ordered ? other.on() : storage_.blocking_queue());
  }

  void move_each_from(vector_core& other) {
    if (other.size_ != 0) {
      other.storage_.wait_for_users();
      if constexpr (Space == memory_space::device) order_queues(other.on(), on());
      assign_unrelated(other.size_, from_moved<T>{other.begin()});
      if constexpr (Space == memory_space::device) order_queues(on(), other.on(), edge::after_call);
    }
    truncate(other.size_);
    other.truncate(0);
    if (other.on().is_ordered) other.storage_.note_moved_from();
  }
};

}  // namespace gpucontainers::detail
