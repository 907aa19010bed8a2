// The one vector implementation: size, growth, insertion and erasure over any allocator.
#pragma once

#include <gpucontainers/detail/core/vector/buffer.hpp>
#include <gpucontainers/detail/core/vector/device_elements.hpp>
#include <gpucontainers/detail/core/vector/host_elements.hpp>

#include <algorithm>
#include <cstddef>
#include <new>
#include <stdexcept>

GPUCONTAINERS_DETAIL_BEGIN

template <class A, memory_space Space>
class vector_core {
  using T = typename A::value_type;
  using traits = std::allocator_traits<A>;

  // Where the device is the host, constructors may throw, and only `host_elements` allows for that.
  template <class U>
  using elements_of = std::conditional_t<Space == memory_space::device &&
                                             (!backend::device_is_host || is_bytewise<U>),
                                         device_elements<A>, host_elements<A, Space>>;
  // A class and not an alias, so that `T` may be incomplete until a member is used.
  struct elements_type : elements_of<T> {
    elements_type(A& allocator, const bound_stream& on) : elements_of<T>(allocator, on) {}

    static constexpr bool need_ending() { return needs_destroy<A>; }
    static void end(A& allocator, const bound_stream& on, T* first, std::size_t count) {
      const elements_type elements(allocator, on);
      elements.call("destroying elements", [&] { elements.destroy(first, count); });
    }
  };

  using buffer_type = buffer<A, Space, elements_type>;
  using block = typename buffer_type::block;

 public:
  static constexpr bool always_takes_on_move =
      traits::propagate_on_container_move_assignment::value || traits::is_always_equal::value;
  static constexpr bool always_swaps =
      traits::propagate_on_container_swap::value || traits::is_always_equal::value;

  vector_core(const bound_stream& on, const A& allocator) noexcept : owned(on, allocator) {}

  /// Replaces the block with padded rows, as unwritten elements, and returns the pitch.
  std::size_t allocate_pitched(std::size_t rows, std::size_t cols) {
    std::size_t pitch = 0;
    owned.reset();
    elements().call("allocating a container", [&] {
      const block fresh = owned.allocate_pitched(rows, cols, pitch);
      owned.replace(fresh, fresh.capacity);
    });
    return pitch;
  }

  void swap(vector_core& other) noexcept(always_swaps) {
    if constexpr (traits::propagate_on_container_swap::value) {
      using std::swap;
      swap(owned.allocator(), other.owned.allocator());
    } else if constexpr (!always_swaps) {
      if (allocator() != other.allocator()) {
        throw std::runtime_error(
            "gpucontainers: cannot swap vectors whose allocators differ and do not propagate");
      }
    }
    owned.swap(other.owned);
  }

  template <class Source>
  void append(std::size_t count, const Source& source) {
    refuse_wait_for(count, source);
    if (!has_room_for(count)) return grow(size(), count, builder(source));
    if (count == 0) return;
    if constexpr (Space == memory_space::device && !backend::device_is_host) {
      owned.refuse_resize();
      build_at(size(), count, builder(source));
    } else {
      // On the host, where an append takes nanoseconds, it must be inlined.
      before_build(source);
      elements().call("append", [&] { elements().construct(end(), count, source); });
      owned.set_size(size() + count);
    }
  }

  template <class Source>
  void insert(std::size_t index, std::size_t count, const Source& source) {
    if (index == size() || count == 0) return append(count, source);
    refuse_wait_for(count, source);
    if (!has_room_for(count)) return grow(index, count, builder(source));
    before_shift();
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
    if (count == 0) return shrink_to(0);
    refuse_wait_for(count, source);
    if (!can_hold(count)) return replace_with(count, source);
    if (Space == memory_space::device && count != size()) owned.refuse_resize();
    elements().before_overwrite(source);
    before_build(source);
    if constexpr (needs_destroy<A>) owned.truncate(0);
    build_at(0, count, builder(source));
  }

  template <class Source>
  void resize(std::size_t count, const Source& source) {
    if (count <= size()) return shrink_to(count);
    append(count - size(), source);
  }

  void shrink_to(std::size_t count) {
    if (Space == memory_space::device && count != size()) owned.refuse_resize();
    owned.truncate(count);
  }

  /// Frees before it allocates, so that the old and the new block never have to fit together.
  template <class Source>
  void resize_discarding(std::size_t count, const Source& source) {
    if (count > owned.max_size()) detail::throw_too_long(count, owned.max_size());
    if (!can_hold(count)) {
      owned.check_replaceable();
      if (Space != memory_space::pageable && !on().in_scope().is_ordered)
        detail::refuse_wait("resize_discarding", wait_reason::blocking_call);
      owned.reset();
    }
    assign_unrelated(count, source);
  }

  void erase(std::size_t index, std::size_t count) {
    if (count == 0) return;
    if (index + count == size()) return shrink_to(index);
    before_shift();
    T* const gap = begin() + index;
    if constexpr (!elements_type::can_shift) {
      std::move(gap + count, end(), gap);
      owned.truncate(size() - count);
    } else {
      elements().call("erase",
                      [&] { elements().shift(gap, gap + count, size() - index - count, count); });
      owned.note_write(index, size());
      owned.set_size(size() - count);
    }
  }

  void set_capacity(std::size_t capacity) {
    check_movable();
    if (capacity == 0) return owned.reset();
    if (owned.try_resize(capacity)) return;
    reallocate(capacity, size(), size(), 0, builder(from_nothing{}));
  }

  /// Takes the elements of `other` and keeps its own stream, unless it has lost that. `other` ends
  /// up empty.
  void move_from(vector_core& other) noexcept(always_takes_on_move) {
    if (this == &other) return;
    owned.note_unreplayable("a move assignment or std::swap");
    other.owned.note_unreplayable("a move assignment or std::swap");
    if constexpr (!always_takes_on_move) {
      if (allocator() != other.allocator()) {
        owned.follow_if_lost(other.owned);
        return move_each_from(other);
      }
    }
    // One of the old elements may own `other`.
    vector_core taken(std::move(other));
    owned.reset();
    owned.follow_if_lost(taken.owned);
    if constexpr (traits::propagate_on_container_move_assignment::value) {
      owned.allocator() = taken.allocator();
    }
    owned.take(taken.owned);
  }

  /// As `move_from`, but the allocator stays whatever its traits say.
  void move_keeping_allocator(vector_core& other) {
    if (!traits::is_always_equal::value && allocator() != other.allocator()) {
      return move_each_from(other);
    }
    owned.take(other.owned);
  }

  /// Assigns a copy of another vector's elements, and its allocator if that propagates.
  template <class Source>
  void copy_from(const vector_core& other, const Source& source) {
    if (this == &other) return;
    if constexpr (traits::propagate_on_container_copy_assignment::value) {
      if (allocator() != other.allocator()) {
        owned.check_replaceable();
        vector_core copy(on(), other.allocator());
        copy.assign_unrelated(other.size(), source);
        owned.reset();
        owned.allocator() = other.allocator();
        return owned.take(copy.owned);
      }
      owned.allocator() = other.allocator();
    }
    assign_unrelated(other.size(), source);
  }

  buffer_type owned;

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
  using alias_of = decltype(detail::possible_alias<Space>(std::declval<const Source&>()));

  [[nodiscard]] std::size_t size() const noexcept { return owned.size(); }
  [[nodiscard]] const bound_stream& on() const noexcept { return owned.on(); }
  [[nodiscard]] const A& allocator() const noexcept { return owned.allocator(); }
  [[nodiscard]] T* begin() const noexcept { return owned.memory().get(); }
  [[nodiscard]] T* end() const noexcept { return begin() + size(); }
  elements_type elements() {
    if constexpr (Space == memory_space::device) owned.note_use();
    return {owned.allocator(), on()};
  }

  /// The spare capacity too may be the source of an upload, from before the vector shrank.
  template <class Source>
  void before_build([[maybe_unused]] const Source& source) const {
    if constexpr (is_shared_with_cpu(Space)) {
      if (elements_type::builds_on_cpu(&source)) wait_for_pending_work();
    }
  }

  void before_shift() {
    if (Space == memory_space::device) owned.refuse_resize();
    elements().before_overwrite(from_nothing{});
    if constexpr (is_shared_with_cpu(Space)) wait_for_pending_work();
  }

  void wait_for_pending_work() const {
    if (owned.memory().record != nullptr) owned.memory().record->wait(true);
  }

  /// Of the sources, only a range can make a stream-ordered vector wait for certain.
  template <class Source>
  static void refuse_wait_for(std::size_t /*count*/, const Source& /*source*/) noexcept {}
  template <class It>
  static void refuse_wait_for([[maybe_unused]] std::size_t count,
                              const from_iterator<It>& /*source*/) {
    if constexpr (Space == memory_space::device) detail::refuse_long_upload<T, It>(count);
  }

  template <class Source>
  void replace_with(std::size_t count, const Source& source) {
    reallocate(count, 0, 0, count, builder(source));
  }
  template <class It>
  void replace_with(std::size_t count, const from_iterator<It>& source) {
    const auto build = [&] { reallocate(count, 0, 0, count, builder(source)); };
    if constexpr (Space == memory_space::device && hands_out_pool_blocks<A> &&
                  is_detected<carried_stream_of, It> &&
                  iterator_space<It> == memory_space::device) {
      const bound_stream from = gpucontainers_stream_of(source.first);
      if (from.is_ordered && !on().is_ordered && on().device == unknown_device &&
          this_thread().scope == nullptr && from.find_device() == backend::current_device())
        return owned.build_beside(from, build);
    }
    build();
  }

  static constexpr void check_movable() {
    static_assert(
        std::is_move_constructible_v<T>,
        "gpucontainers: a vector of elements that cannot move keeps the size it was made with");
  }

  // Both grow the block in place if they must and the allocator can.
  bool can_hold(std::size_t count) {
    return count <= owned.memory().capacity || owned.try_resize(count);
  }
  bool has_room_for(std::size_t count) {
    return count <= owned.memory().capacity - size() ||
           (count <= owned.max_size() && owned.try_resize(size() + count));
  }

  /// Where `wanted` does not fit in memory, takes about half of what there is beyond `least`, so
  /// that growth stays amortised to the end.
  block allocate_between(std::size_t least, std::size_t wanted) {
    for (std::size_t extra = wanted - least; extra != 0; extra /= 2) {
      try {
        return owned.allocate(least + extra);
      } catch (const out_of_memory& error) {
        extra = (std::min)(extra, (std::max)(error.free_bytes() / sizeof(T), least) - least);
      } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch)
      }
    }
    return owned.allocate(least);
  }

  GPUCONTAINERS_DETAIL_OUTLINED void grow(std::size_t index, std::size_t count, builder build) {
    check_movable();
    const std::size_t limit = owned.max_size();
    if (count > limit - size()) detail::throw_too_long((std::max)(count, size() + count), limit);
    const std::size_t capacity = (std::min)(size() + (std::max)(size(), count), limit);
    reallocate(capacity, size(), index, count, build);
  }

  /// Moves to a new block that has the first `kept` elements, with `count` new ones at `index`. The
  /// new ones are built first, since they may be copies of old ones.
  GPUCONTAINERS_DETAIL_OUTLINED void reallocate(std::size_t capacity, std::size_t kept,
                                                std::size_t index, std::size_t count,
                                                builder build) {
    if (capacity > owned.max_size()) detail::throw_too_long(capacity, owned.max_size());
    owned.check_replaceable();
    if (kept != 0) owned.wait_for_host_access();
    block fresh;
    std::size_t built_first = index;
    std::size_t built_last = index;
    rollback undo([&] {
      if (fresh.capacity == 0) return;
      elements().destroy(fresh.get() + built_first, built_last - built_first);
      owned.deallocate(fresh);
    });
    elements().call("allocating a container", [&] {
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
    owned.replace(fresh, kept + count);
    owned.note_write(0, size());
  }

  /// Calls `use` with a source that survives changes to this vector's elements: `source` itself, or
  /// a temporary copy if it might read them.
  template <class Source, class Use>
  void with_stable(std::size_t count, const Source& source, const Use& use) {
    if constexpr (is_detected<alias_of, Source>) {
      if (size() != 0 && detail::may_read(detail::possible_alias<Space>(source), begin(), end())) {
        vector_core copy(on(), allocator());
        const device_guard guard(on().device);
        copy.reallocate(count, 0, 0, count, builder(source));
        return use(from_moved<T>{copy.begin()});
      }
    }
    use(source);
  }

  /// Builds the last `count` elements, where there is room and nothing to destroy.
  GPUCONTAINERS_DETAIL_OUTLINED void build_at(std::size_t index, std::size_t count, builder build) {
    elements().call("assigning or appending to a container",
                    [&] { build(elements(), begin() + index, count); });
    owned.note_write(index, index + count);
    owned.set_size(index + count);
  }

  /// Inlined, it makes GCC warn of a negative `tail`, which the caller has ruled out.
  GPUCONTAINERS_DETAIL_OUTLINED void insert_in_gap(std::size_t index, std::size_t count,
                                                   builder build) {
    T* const gap = begin() + index;
    const std::size_t tail = size() - index;
    elements().call("insert", [&] {
      elements().shift(gap + count, gap, tail);
      rollback close_gap([&] { elements().shift(gap, gap + count, tail); });
      build(elements(), gap, count);
      close_gap.dismiss();
    });
    owned.set_size(size() + count);
    owned.note_write(index, size());
  }

  void move_each_from(vector_core& other) {
    if (other.size() != 0) {
      other.owned.wait_for_host_access();
      const auto move_all = [&] { assign_unrelated(other.size(), from_moved<T>{other.begin()}); };
      if constexpr (Space == memory_space::device) {
        detail::run_call<call_kind::step>(on(), move_all,
                                          detail::device_operand(other.begin(), other.on()));
      } else {
        move_all();
      }
    }
    owned.truncate(other.size());
    other.owned.truncate(0);
    other.owned.note_moved_from();
  }
};

GPUCONTAINERS_DETAIL_END
