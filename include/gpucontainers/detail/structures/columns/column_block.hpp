// Several arrays in one block, which is what columns, ragged rows and bits are kept in.
#pragma once

#include <gpucontainers/detail/core/copies/operands.hpp>
#include <gpucontainers/detail/core/vector/basic_vector.hpp>
#include <gpucontainers/detail/kernels/mismatch.hpp>
#include <gpucontainers/detail/structures/columns/column_pointers.hpp>
#include <gpucontainers/memory/device_allocator.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>
#include <new>
#include <utility>

GPUCONTAINERS_DETAIL_BEGIN

/// What a column is aligned and padded to: as `cudaMalloc` would align it alone.
struct alignas(256) column_unit {
  unsigned char bytes[256];
};

/// Columns of trivially copyable elements, each with its own size, in memory that a kernel can
/// reach. One vector owns them all, so they share a stream and grow together or not at all.
/// "Ordered" and "growth errors" are as in `basic_vector`.
template <class A, class... Ts>
class column_block : public stream_owner<column_block<A, Ts...>,
                                         allocator_traits<A, memory_space::device>::space> {
  using unit_allocator = typename std::allocator_traits<A>::template rebind_alloc<column_unit>;
  using unit_traits = std::allocator_traits<unit_allocator>;
  using storage = basic_vector<column_unit, unit_allocator, memory_space::device>;
  using every_column = std::index_sequence_for<Ts...>;

  static_assert(((is_bytewise<Ts> && !std::is_const_v<Ts> && alignof(Ts) <= alignof(column_unit)) &&
                 ...) &&
                    storage::space != memory_space::pageable,
                "gpucontainers: this container holds trivially copyable elements, in memory that a "
                "kernel can reach");

 public:
  using allocator_type = A;
  using size_type = std::size_t;

  /// Empty and blocking. Makes no CUDA call, and throws only what the allocator's constructor does.
  column_block() = default;
  /// Empty and blocking. Never throws or waits.
  explicit column_block(const A& allocator) noexcept : block_(unit_allocator(allocator)) {}
  /// Empty and stream-ordered. Never throws or waits.
  explicit column_block(stream_ref stream, const A& allocator = A()) noexcept
      : block_(stream, unit_allocator(allocator)) {}
  /// Inherits the mode and the stream. Ordered. Growth errors.
  column_block(const column_block& other) : column_block(other.own_stream(), other) {}
  /// A copy on another stream. Ordered. Growth errors.
  column_block(stream_ref stream, const column_block& other)
      : column_block(bound_stream::ordered_on(stream), other) {}
  /// Leaves `other` empty. Never throws or waits.
  column_block(column_block&& other) noexcept : block_(std::move(other.block_)) {
    take_layout(other);
  }
  /// Takes the elements and orders their old stream before `stream`. Throws as `set_stream` does,
  /// and then `other` keeps them. Never waits.
  column_block(stream_ref stream, column_block&& other) : block_(stream, std::move(other.block_)) {
    take_layout(other);
  }
  /// Ordered. Never throws.
  ~column_block() = default;

  /// Keeps its own stream. Ordered. Growth errors, after which it is unchanged or empty.
  column_block& operator=(const column_block& other) {
    if (this == &other) return *this;
    detail::note_size_use(other, other.first_unit());
    if constexpr (unit_traits::propagate_on_container_copy_assignment::value) {
      if (block_.get_allocator() != other.block_.get_allocator()) {
        const storage only_an_allocator(other.block_.get_allocator());
        block_ = only_an_allocator;
        layout_ = {};
      }
    }
    const auto write = [&](const bound_stream& on, Ts*... to) { other.copy_to(on, to...); };
    overwrite(other.sizes(), write, other.first_unit());
    return *this;
  }
  /// Leaves `other` empty. Chooses its stream, waits and throws as a vector's does.
  // NOLINTNEXTLINE(performance-noexcept-move-constructor)
  column_block& operator=(column_block&& other) noexcept(
      std::is_nothrow_move_assignable_v<storage>) {
    if (this == &other) return *this;
    rollback half_moved([this] { clear(); });
    block_ = std::move(other.block_);
    half_moved.dismiss();
    take_layout(other);
    return *this;
  }

  /// Keeps the memory. Never throws or waits.
  void clear() noexcept { set_sizes({}); }
  /// Gives up the spare room. Ordered. Growth errors.
  void shrink_to_fit() {
    if (layout_.capacity != sizes()) move_to(sizes());
  }

  /// Never throws or waits.
  [[nodiscard]] A get_allocator() const noexcept { return A(block_.get_allocator()); }

 protected:
  /// A number for each column.
  using extents = std::array<size_type, sizeof...(Ts)>;

  column_block(const bound_stream& on, const A& allocator) : column_block(allocator) {
    rebind_stream(on);
  }

  [[nodiscard]] const extents& sizes() const noexcept { return layout_.size; }
  [[nodiscard]] const extents& capacities() const noexcept { return layout_.capacity; }
  [[nodiscard]] const column_pointers<Ts...>& columns() const noexcept { return layout_.columns; }
  [[nodiscard]] bound_stream own_stream() const noexcept {
    return gpucontainers_stream_of_owner(block_);
  }

  template <std::size_t Index>
  [[nodiscard]] auto column_span() const noexcept {
    using T = std::remove_pointer_t<decltype(detail::column_at<Index>(columns()))>;
    const typename device_span<T>::iterator first(detail::column_at<Index>(columns()),
                                                  own_stream());
    return device_span<T>(first, sizes()[Index]);
  }

  /// Runs `work(stream)` as one call on the container's stream, ordered with what it reads.
  template <call_kind Kind = call_kind::outermost, class Work, class... Its>
  void call(const Work& work, const Its&... sources) const {
    detail::note_size_use(*this, first_unit());
    const bound_stream on = detail::stream_for(first_unit(), sources...).bound();
    detail::run_call<Kind>(
        on, [&] { work(on); },
        detail::device_operand(const_cast<column_unit*>(detail::raw_address(first_unit())),
                               own_stream()),
        detail::only_read(sources)...);
  }

  /// Calls `write(on, the start of each column...)`.
  template <class Write>
  void pass_columns(const bound_stream& on, const Write& write) const {
    pass_columns(on, write, every_column());
  }

  /// Throws in a `capture`, where no launch would repeat the change.
  void check_resizable(const extents& wanted) const {
    if (wanted != sizes()) refuse_resize();
  }
  void refuse_resize() const { vector_access::buffer_of(block_).refuse_resize(); }

  /// The same for a member that cannot throw, which the capture reports at its end.
  void note_resize() const noexcept {
    vector_access::buffer_of(block_).note_unreplayable("changing the size of a container");
  }

  void set_sizes(const extents& wanted) noexcept {
    if (wanted != sizes()) note_resize();
    // No container has more than three columns whose sizes differ.
    for (size_type axis = 0; axis < std::min<size_type>(wanted.size(), 3); ++axis) {
      note_shape_change(axis, sizes()[axis], wanted[axis]);
    }
    layout_.size = wanted;
  }

  void note_shape_change(size_type axis, size_type before, size_type after) const noexcept {
    vector_access::buffer_of(block_).note_shape_change(axis, before, after);
  }

  void reserve_columns(extents wanted) {
    if (can_hold(wanted)) return;
    std::transform(wanted.begin(), wanted.end(), capacities().begin(), wanted.begin(),
                   [](size_type a, size_type b) { return (std::max)(a, b); });
    move_to(wanted);
  }

  /// Lengthens the columns. `write(stream, first elements...)` writes the new part of each, and may
  /// read the old elements through `sources`. A failure changes nothing.
  template <class Write, class... Its>
  void extend(const extents& wanted, const Write& write, const Its&... sources) {
    if (can_hold(wanted)) return write_in_place(wanted, write, sources...);
    extents doubled = capacities();
    for (size_type i = 0; i < wanted.size(); ++i) {
      if (wanted[i] > doubled[i]) doubled[i] = (std::max)(wanted[i], 2 * sizes()[i]);
    }
    const auto keep_and_write = [&](const bound_stream& on, Ts*... to) {
      copy_to(on, to...);
      write(on, to...);
    };
    const auto larger_block = [&] {
      try {
        return empty_with_capacity(doubled);
      } catch (const std::bad_alloc&) {
        if (doubled == wanted) throw;
        return empty_with_capacity(wanted);
      }
    };
    take_written(larger_block(), wanted, keep_and_write, sources...);
  }

  /// Replaces the contents with what `write` puts in a new block, so it may read the old ones and a
  /// failure of it changes nothing. If they fit the old block they are then copied there, since a
  /// graph may refer to that.
  template <class Write, class... Its>
  void rebuild(const extents& wanted, const Write& write, const Its&... sources) {
    column_block fresh = empty_with_capacity(wanted);
    fresh.write_in_place(wanted, write, sources...);
    if (block_.capacity() == 0 || !can_hold(wanted)) {
      *this = std::move(fresh);
    } else {
      write_over(wanted, [&](const bound_stream& on, Ts*... to) { fresh.copy_to(on, to...); });
    }
  }

  /// The same straight in the old block if that has room. A failure leaves the container empty.
  template <class Write, class... Its>
  void overwrite(const extents& wanted, const Write& write, const Its&... sources) {
    if (!can_hold(wanted)) return rebuild(wanted, write, sources...);
    write_over(wanted, write, sources...);
  }

  /// Queues a copy of `count` elements from `first` of each column.
  void copy_part(const bound_stream& on, size_type first, size_type count, Ts*... to) const {
    const auto copy_all = [&](const bound_stream& /*on*/, const Ts*... from) {
      (copy_column(on, to, from + first, count), ...);
    };
    pass_columns(on, copy_all);
  }

  /// Whether reading through `source` might touch the block.
  template <class It>
  [[nodiscard]] bool may_be_read_by(const It& source) const {
    const column_unit* const first = detail::raw_address(first_unit());
    return detail::may_read(source, first, first + block_.size());
  }

  /// Whether memory that can be seen under `source` starts in the block.
  template <class It>
  [[nodiscard]] bool holds_start_of(const It& source) const {
    const column_unit* const first = detail::raw_address(first_unit());
    return detail::starts_among(source, first, first + block_.size());
  }

  void swap_block(column_block& other) {
    block_.swap(other.block_);
    std::swap(layout_, other.layout_);
    faults_.swap(other.faults_);
  }

  /// It has no slot until `faults_with_slot`.
  [[nodiscard]] const fault_owner& faults() const noexcept { return faults_; }
  /// For a container whose members can go wrong on the device.
  fault_owner& faults_with_slot() {
    if (!faults_) {
      fault_owner fresh(own_stream(), own_label());
      if (faults_.is_allowed()) fresh.allow();
      faults_ = std::move(fresh);
    }
    return faults_;
  }

  /// Waits for both streams.
  template <class OtherA, class = this_build>
  [[nodiscard]] bool has_same_columns(const column_block<OtherA, Ts...>& other) const {
    return has_same_columns(other, every_column());
  }

 private:
  template <class, class...>
  friend class column_block;
  friend stream_owner<column_block, allocator_traits<A, memory_space::device>::space>;

  void note_use_if_empty() const { gpucontainers_note_use_if_empty(block_); }
  [[nodiscard]] label_ref own_label() const noexcept { return gpucontainers_label_of(block_); }
  void relabel(const label_ref& label) {
    gpucontainers_relabel(block_, label);
    follow_with_faults();
  }
  void rebind_stream(const bound_stream& to) {
    gpucontainers_move_to_stream(block_, to);
    follow_with_faults();
  }

  struct block_layout {
    column_pointers<Ts...> columns;
    extents size{};
    extents capacity{};
  };

  column_block(const bound_stream& on, const column_block& other)
      : column_block(
            on,
            A(unit_traits::select_on_container_copy_construction(other.block_.get_allocator()))) {
    const auto write = [&](const bound_stream& at, Ts*... to) { other.copy_to(at, to...); };
    if (other.faults_.is_allowed()) faults_.allow();
    allocate(other.sizes());
    write_in_place(other.sizes(), write, other.first_unit());
  }

  /// Stands for all the columns when a call is ordered.
  [[nodiscard]] auto first_unit() const noexcept {
    return detail::viewed_in<memory_space::device>(block_.view().begin());
  }

  [[nodiscard]] bool can_hold(const extents& wanted) const noexcept {
    return std::equal(wanted.begin(), wanted.end(), capacities().begin(),
                      [](size_type size, size_type capacity) { return size <= capacity; });
  }

  /// An empty block with the same stream and allocator, on the same device.
  [[nodiscard]] column_block empty_with_capacity(const extents& capacity) const {
    vector_access::buffer_of(block_).check_replaceable();
    const device_guard guard(own_stream().device);
    const open_label as_this(own_label());
    column_block fresh(own_stream(), get_allocator());
    fresh.allocate(capacity);
    return fresh;
  }

  template <class T>
  static size_type units_for(size_type count) {
    return detail::divide_up(detail::checked_bytes<T>(count), sizeof(column_unit));
  }

  void allocate(const extents& capacity) {
    size_type column = 0;
    size_type units = 0;
    ((units += units_for<Ts>(capacity[column++])), ...);
    const open_label by_elements(label_ref(&elements_label<Ts...>.unless(nullptr)));
    block_.resize(units, no_init);
    layout_.capacity = capacity;
    locate(every_column());
  }

  template <std::size_t... Index>
  void locate(std::index_sequence<Index...> /*indices*/) noexcept {
    auto* next = const_cast<column_unit*>(detail::raw_address(first_unit()));
    layout_.columns = {{reinterpret_cast<Ts*>(std::exchange(
        next,
        next + detail::divide_up(layout_.capacity[Index] * sizeof(Ts), sizeof(column_unit))))}...};
  }

  /// Unequal allocators move the elements to another block, so the columns are found anew.
  void take_layout(column_block& other) noexcept {
    layout_ = std::exchange(other.layout_, {});
    locate(every_column());
    // A container that takes a larger block of its own keeps its slot.
    if (other.faults_ || other.faults_.is_allowed()) faults_ = std::move(other.faults_);
    follow_with_faults();
  }

  void follow_with_faults() noexcept {
    if (faults_) faults_.follow(own_stream(), own_label());
  }

  template <class Write, std::size_t... Index>
  void pass_columns(const bound_stream& on, const Write& write,
                    std::index_sequence<Index...> /*indices*/) const {
    write(on, detail::column_at<Index>(columns())...);
  }

  template <class Write, class... Its>
  void write_in_place(const extents& wanted, const Write& write, const Its&... sources) {
    check_resizable(wanted);
    if (wanted != extents{}) {
      call<call_kind::member>([&](const bound_stream& on) { pass_columns(on, write); }, sources...);
    }
    set_sizes(wanted);
  }

  template <class Write, class... Its>
  void write_over(const extents& wanted, const Write& write, const Its&... sources) {
    bool has_begun = false;
    rollback half_written([&] { has_begun ? clear() : void(); });
    const auto begin_and_write = [&](const bound_stream& on, Ts*... to) {
      has_begun = true;
      write(on, to...);
    };
    write_in_place(wanted, begin_and_write, sources...);
    half_written.dismiss();
  }

  template <class Write, class... Its>
  void take_written(column_block fresh, const extents& wanted, const Write& write,
                    const Its&... sources) {
    fresh.write_in_place(wanted, write, sources...);
    *this = std::move(fresh);
  }

  void move_to(const extents& capacity) {
    take_written(empty_with_capacity(capacity), sizes(),
                 [&](const bound_stream& on, Ts*... to) { copy_to(on, to...); });
  }

  void copy_to(const bound_stream& on, Ts*... to) const {
    detail::note_size_use(*this, first_unit());
    const auto copy_all = [&](const bound_stream& /*on*/, const Ts*... from) {
      size_type column = 0;
      (copy_column(on, to, from, sizes()[column++]), ...);
    };
    pass_columns(on, copy_all);
  }

  template <class T>
  static void copy_column(const bound_stream& on, T* to, const T* from, size_type count) {
    if (count != 0) backend::copy(to, from, count * sizeof(T), on.handle);
  }

  template <class Other, std::size_t... Index, class = this_build>
  bool has_same_columns(const Other& other, std::index_sequence<Index...> /*indices*/) const {
    return (detail::has_same_elements(column_span<Index>(), other.template column_span<Index>()) &&
            ...);
  }

  /// It comes before the block, so that a blocking container has waited when it ends.
  fault_owner faults_;
  storage block_;
  block_layout layout_;
};

GPUCONTAINERS_DETAIL_END
