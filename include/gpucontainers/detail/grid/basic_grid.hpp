// What a matrix and a volume have in common.
#pragma once

#include <gpucontainers/detail/core/vector/basic_vector.hpp>
#include <gpucontainers/detail/grid/grid_view.hpp>
#include <gpucontainers/detail/grid/nested_lists.hpp>
#include <gpucontainers/detail/grid/range_calls.hpp>
#include <gpucontainers/detail/kernels/mismatch.hpp>
#include <gpucontainers/memory/malloc_pitch_allocator.hpp>
#include <gpucontainers/memory/pitched_allocator.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <new>
#include <utility>

#define GPUCONTAINERS_DETAIL_FROM_VIEW(member, source)        \
  template <class... Index>                                   \
  GPUCONTAINERS_HOST_DEVICE auto member(Index... indices)     \
      ->decltype(view_type().member(indices...)) {            \
    return source().member(indices...);                       \
  }                                                           \
  template <class... Index>                                   \
  GPUCONTAINERS_HOST_DEVICE auto member(Index... indices)     \
      const->decltype(const_view_type().member(indices...)) { \
    return source().member(indices...);                       \
  }

/// The members that a matrix or a volume takes from its view.
#define GPUCONTAINERS_DETAIL_CELL_MEMBERS                  \
  GPUCONTAINERS_DETAIL_FROM_VIEW(operator(), view_for_cpu) \
  GPUCONTAINERS_DETAIL_FROM_VIEW(at, view_for_cpu)         \
  GPUCONTAINERS_DETAIL_FROM_VIEW(raw, view)                \
  GPUCONTAINERS_DETAIL_FROM_VIEW(block, view)

GPUCONTAINERS_NAMESPACE_BEGIN

template <class T, class A>
class column_major_matrix;

namespace detail {

/// The rank of one of our grids or grid views, as opposed to another range of their iterators.
template <class Grid, class = decltype(std::declval<const Grid&>().pitch())>
using grid_rank = std::enable_if_t<is_grid_iterator<typename Grid::iterator>,
                                   std::integral_constant<int, rank_of<typename Grid::iterator>>>;

template <class Grid, class Own, int Rank>
using if_other_grid =
    require_per_compiler<grid_rank<Grid>::value == Rank && !std::is_base_of_v<Own, Grid>>;

/// Padded rows in one block. A vector owns the block, padding included, which gives a grid the
/// vector's streams, allocator rules and errors. "Ordered" and "growth errors" are as in
/// `basic_vector`.
///
/// Elements whose constructors must run get no padding, which would have to be constructed too.
template <class T, class A, int Rank>
class basic_grid : public stream_owner<basic_grid<T, A, Rank>,
                                       allocator_traits<A, memory_space::device>::space> {
  using cells_type = basic_vector<T, A, memory_space::device>;
  static constexpr bool is_padded = copies_as_bytes<A> && !has_construct<A> && !needs_destroy<A>;

 public:
  /// Where the cells are.
  static constexpr memory_space space = cells_type::space;

  using value_type = T;
  using allocator_type = A;
  using size_type = std::size_t;
  using difference_type = std::ptrdiff_t;
  using view_type = grid_view<T, Rank, space, true>;
  using const_view_type = grid_view<const T, Rank, space, true>;
  using iterator = typename view_type::iterator;
  using const_iterator = typename const_view_type::iterator;
  using reference = typename view_type::reference;
  using const_reference = typename const_view_type::reference;

  /// Empty and blocking. Makes no CUDA call, and throws only what `A()` does.
  basic_grid() = default;
  /// Empty and blocking. Never throws or waits.
  explicit basic_grid(const A& allocator) noexcept : cells_(allocator) {}
  /// Empty and stream-ordered. Never throws or waits.
  explicit basic_grid(stream_ref stream, const A& allocator = A()) noexcept
      : cells_(stream, allocator) {}
  /// Inherits the mode, the stream and the pitch. Ordered. Growth errors.
  basic_grid(const basic_grid&) = default;
  /// A copy on another stream. Ordered. Growth errors.
  basic_grid(stream_ref stream, const basic_grid& other)
      : cells_(stream, other.cells_), shape_(other.shape_) {}
  /// Takes the cells and orders their old stream before `stream`. Throws as `set_stream` does, and
  /// then `other` keeps them. Never waits.
  basic_grid(stream_ref stream, basic_grid&& other)
      : cells_(stream, std::move(other.cells_)), shape_(std::exchange(other.shape_, no_cells)) {}
  /// Leaves `other` empty. Never throws or waits.
  basic_grid(basic_grid&& other) noexcept
      : cells_(std::move(other.cells_)), shape_(std::exchange(other.shape_, no_cells)) {}
  /// Ordered. Never throws.
  ~basic_grid() = default;

  /// Takes the shape and the pitch, and keeps its own stream. Ordered. Growth errors.
  basic_grid& operator=(const basic_grid& other) {  // NOLINT(*-self-assignment)
    rollback forget_shape([&] {
      if (cells_.empty()) shape_ = no_cells;
    });
    cells_ = other.cells_;
    forget_shape.dismiss();
    set_shape(other.shape_);
    return *this;
  }
  /// Leaves `other` empty. Waits and throws as a vector's move assignment does.
  // NOLINTNEXTLINE(performance-noexcept-move-constructor)
  basic_grid& operator=(basic_grid&& other) noexcept(
      std::is_nothrow_move_assignable_v<cells_type>) {
    cells_ = std::move(other.cells_);
    shape_ = std::exchange(other.shape_, no_cells);
    return *this;
  }
  /// Exchanges the cells, the modes and the streams. Throws as a vector's does. Never waits.
  void swap(basic_grid& other) noexcept(noexcept(cells_.swap(cells_))) {
    cells_.swap(other.cells_);
    std::swap(shape_, other.shape_);
  }
  /// Frees the memory and leaves no rows or columns. Ordered. Never throws.
  void clear() noexcept {
    cells_.clear();
    cells_.shrink_to_fit();
    shape_ = no_cells;
  }

  /// Never throws or waits.
  [[nodiscard]] A get_allocator() const noexcept { return cells_.get_allocator(); }

  // These are the view's, and never throw or wait.
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE view_type view() noexcept {
    return {cells_.view().begin(), shape_};
  }
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE const_view_type view() const noexcept {
    return {cells_.view().begin(), shape_};
  }
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE size_type rows() const noexcept { return view().rows(); }
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE size_type cols() const noexcept { return view().cols(); }
  /// In bytes.
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE size_type pitch() const noexcept {
    return view().pitch();
  }
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE size_type size() const noexcept { return view().size(); }
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE bool empty() const noexcept { return size() == 0; }
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE auto data() noexcept { return view().data(); }
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE auto data() const noexcept { return view().data(); }

  // In pinned and managed memory, the iterators and the members that give a cell wait as a vector's
  // do. `at` and `block` throw `std::out_of_range`.
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE iterator begin() noexcept {
    return view_for_cpu().begin();
  }
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE const_iterator begin() const noexcept {
    return view_for_cpu().begin();
  }
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE const_iterator cbegin() const noexcept { return begin(); }
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE iterator end() noexcept { return view_for_cpu().end(); }
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE const_iterator end() const noexcept {
    return view_for_cpu().end();
  }
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE const_iterator cend() const noexcept { return end(); }

  GPUCONTAINERS_DETAIL_CELL_MEMBERS

 protected:
  template <class, class>
  friend class gpucontainers::column_major_matrix;

  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE view_type view_for_cpu() noexcept {
    return {cells_.begin(), shape_};
  }
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE const_view_type view_for_cpu() const noexcept {
    return {cells_.begin(), shape_};
  }

  /// Planes, rows and columns; a matrix has one plane.
  using extents = std::array<size_type, 3>;

  template <class Source>
  basic_grid(const bound_stream& on, const A& allocator, const extents& sizes, const Source& source)
      : cells_(allocator) {
    gpucontainers_move_to_stream(cells_, on);
    const size_type lines = checked_product(sizes[0], sizes[1]);
    const size_type pitch = allocate(lines, sizes[2], source);
    shape_ = {{sizes[0], sizes[1], sizes[2]}, {sizes[1] * pitch, pitch, sizeof(T)}};
    if constexpr (is_padded) initialize(source);
  }

  /// The values of a flat range, or of any other grid with these extents.
  template <class Range>
  basic_grid(this_build /*build*/, const bound_stream& on, const A& allocator, const extents& sizes,
             Range& values)
      : basic_grid(on, allocator, sizes, first_source(values)) {
    if constexpr (is_padded) detail::copy_on({}, values, *this);
  }

  template <class U>
  basic_grid(this_build build, const bound_stream& on, const A& allocator,
             const flattened<U, Rank>& lists)
      : basic_grid(build, on, allocator, lists.extents, lists.values) {}

  template <class Grid, int = grid_rank<Grid>::value>
  basic_grid(this_build build, const bound_stream& on, const A& allocator, const Grid& cells)
      : basic_grid(build, on, allocator,
                   {detail::first_of(cells).source().shape.extent[0], cells.rows(), cells.cols()},
                   cells) {}

  /// Takes the shape and the values of another grid, and keeps the stream.
  template <class Grid, class = this_build>
  void assign_cells(const Grid& cells) {
    if (detail::have_same_extents(detail::first_of(cells), view().begin()) &&
        !detail::may_read(detail::first_of(cells), detail::raw_address(cells_.data()),
                          detail::raw_address(cells_.data()) + cells_.size())) {
      return detail::copy_on({}, cells, *this);
    }
    cells_.core_.owned.check_replaceable();
    const device_guard guard(own_stream().device);
    const open_label as_this(own_label());
    *this = basic_grid(this_build{}, own_stream(), get_allocator(), cells);
  }

  /// Keeps the cells that both shapes have. A smaller shape stays in the block where that moves no
  /// cell and leaves it at least half full, and wherever a second block does not fit.
  template <class Source, class = this_build>
  void reshape(const extents& sizes, const Source& source) {
    if (std::equal(sizes.begin(), sizes.end(), shape_.extent)) return;
    cells_.core_.owned.check_replaceable();
    const device_guard guard(own_stream().device);
    for (int axis = 0; axis < 3; ++axis) {
      const size_type extent = sizes[static_cast<size_type>(axis)];
      if (extent == 0 || extent > shape_.extent[axis]) return rebuild(sizes, source);
    }
    const size_type new_pitch = pitch_in_place(sizes[2]);
    const box smaller{{sizes[0], sizes[1], sizes[2]}, {sizes[1] * new_pitch, new_pitch, sizeof(T)}};
    const size_type count =
        (std::min)(divide_up(sizes[0] * sizes[1] * new_pitch, sizeof(T)), cells_.size());
    const bool moves_cells = (sizes[1] > 1 && new_pitch != pitch()) ||
                             (sizes[0] > 1 && smaller.stride[0] != shape_.stride[0]);
    if (moves_cells || count < cells_.capacity() / 2) {
      try {
        return rebuild(sizes, source);
      } catch (const std::bad_alloc&) {
        if (moves_cells) compact(smaller, source);
      }
    }
    cells_.core_.owned.truncate(count);
    set_shape(smaller);
  }

 private:
  friend stream_owner<basic_grid, space>;

  [[nodiscard]] bound_stream own_stream() const noexcept {
    return gpucontainers_stream_of_owner(cells_);
  }
  void note_use_if_empty() const { gpucontainers_note_use_if_empty(cells_); }
  [[nodiscard]] label_ref own_label() const noexcept { return gpucontainers_label_of(cells_); }
  void relabel(const label_ref& label) { gpucontainers_relabel(cells_, label); }
  void rebind_stream(const bound_stream& to) { gpucontainers_move_to_stream(cells_, to); }

  /// For a change within the block, which a graph that uses the old shape must learn of.
  void set_shape(const box& shape) noexcept {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      cells_.core_.owned.note_shape_change(axis, shape_.extent[axis], shape.extent[axis]);
    }
    shape_ = shape;
  }

  static constexpr box no_cells{{Rank == 3 ? 0 : 1, 0, 0}, {0, 0, sizeof(T)}};

  /// Builds the new grid beside the old one, so that a failure changes nothing.
  template <class Source, class = this_build>
  void rebuild(const extents& sizes, const Source& source) {
    const open_label as_this(own_label());
    basic_grid fresh(own_stream(), get_allocator(), sizes, source);
    box from = shape_;
    box to = fresh.shape_;
    for (int axis = 0; axis < 3; ++axis) {
      from.extent[axis] = to.extent[axis] = (std::min)(from.extent[axis], to.extent[axis]);
    }
    move_cells({cells_.begin(), from}, {fresh.cells_.begin(), to});
    *this = std::move(fresh);
  }

  /// Moves the cells that stay to their places in `smaller`, a band at a time. None moves up, so no
  /// band overwrites a later one.
  template <class Source, class = this_build>
  void compact(const box& smaller, const Source& source) {
    const size_type* const extent = smaller.extent;
    const size_type cols = (std::min)(extent[2], chunk_elements<T>);
    const size_type rows = (std::min)(extent[1], chunk_elements<T> / cols);
    const size_type planes = (std::min)(extent[0], chunk_elements<T> / (rows * cols));
    basic_grid spare_owner(own_stream(), get_allocator(), {1, 1, planes * rows * cols}, source);
    const view_type spare(
        spare_owner.cells_.begin(),
        {{planes, rows, cols}, {rows * cols * sizeof(T), cols * sizeof(T), sizeof(T)}});
    const auto part = [](const view_type& whole, const extents& first, const extents& count) {
      if constexpr (Rank == 3) {
        return whole.block(first[0], first[1], first[2], count[0], count[1], count[2]);
      } else {
        return whole.block(first[1], first[2], count[1], count[2]);
      }
    };
    detail::for_each_chunk(extent[0], planes, [&](size_type plane, size_type depth) {
      detail::for_each_chunk(extent[1], rows, [&](size_type row, size_type height) {
        detail::for_each_chunk(extent[2], cols, [&](size_type col, size_type width) {
          const extents first{plane, row, col};
          const extents count{depth, height, width};
          const view_type band = part(spare, {}, count);
          move_cells(part(view(), first, count), band);
          move_cells(band, part({cells_.begin(), smaller}, first, count));
        });
      });
    });
  }

  /// Both are on this grid's stream.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  void move_cells(const view_type& from, const view_type& to) {
    if constexpr (space == memory_space::device || std::is_copy_assignable_v<T>) {
      detail::copy_on({}, from, to);
    } else {
      this->synchronize();
      std::move(from.begin(), from.end(), to.begin());
    }
    // On the host side a member is CPU code, whose result is there when it returns.
    if (space != memory_space::device && !to.empty()) this->synchronize();
  }

  /// What `allocate` would give. Only our own pitched allocator tells without allocating.
  [[nodiscard]] size_type pitch_in_place(size_type cols) const {
    if constexpr (!is_padded) {
      return cols * sizeof(T);
    } else if constexpr (std::is_base_of_v<pitched_allocator<T>, A>) {
      return (std::min)(pitch(), detail::pitch_for<T>(cols, get_allocator().row_alignment()));
    } else if constexpr (allocator_traits<A>::is_pitched) {
      return pitch();
    } else {
      return detail::pitch_for<T>(cols, default_row_alignment);
    }
  }

  template <class Range, class = this_build>
  static auto first_source(Range& values) {
    if constexpr (is_padded) {
      return from_nothing{};
    } else {
      return from_iterator<iterator_of<Range>>{detail::first_of(values)};
    }
  }

  /// Returns the pitch.
  template <class Source>
  size_type allocate(size_type lines, size_type cols, const Source& source) {
    size_type pitch = detail::checked_bytes<T>(cols);
    if constexpr (!is_padded) {
      cells_.core_.assign_unrelated(detail::elements_in<T>(lines, pitch), source);
    } else if constexpr (allocator_traits<A>::is_pitched) {
      const size_type width = pitch;
      if (checked_product(lines, width) == 0) return pitch;
      pitch = cells_.core_.allocate_pitched(lines, cols);
      // The vector copies whole elements, and with an odd pitch they can end inside the last cell.
      if (cells_.size() * sizeof(T) < (lines - 1) * pitch + width) {
        pitch = cells_.core_.allocate_pitched(lines + 1, cols);
      }
    } else {
      pitch = detail::pitch_for<T>(cols, default_row_alignment);
      cells_.core_.assign_unrelated(detail::elements_in<T>(lines, pitch), from_nothing{});
    }
    return pitch;
  }

  void initialize(from_nothing /*source*/) noexcept {}
  void initialize(from_poison source) { cells_.core_.assign_unrelated(cells_.size(), source); }

  void initialize(from_default /*source*/) {
    host_scratch<T> prototype(1);
    initialize(from_copies<T>{*::new (static_cast<void*>(prototype.get())) T()});
  }

  /// One flat fill where the padding is whole elements too. The block is new, so the CPU need not
  /// wait before it writes.
  void initialize(from_copies<T> source) {
    if (space == memory_space::device && pitch() % sizeof(T) == 0) {
      cells_.core_.assign_unrelated(cells_.size(), source);
    } else if constexpr (space == memory_space::device) {
      detail::fill_on({}, *this, source.value);
    } else {
      std::uninitialized_fill_n(begin(), size(), source.value);
    }
  }

  cells_type cells_;
  box shape_ = no_cells;
};

}  // namespace detail
GPUCONTAINERS_NAMESPACE_END
