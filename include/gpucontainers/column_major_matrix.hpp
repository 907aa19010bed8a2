// A matrix whose columns are contiguous, for cuBLAS and cuSOLVER.
#pragma once

#include <gpucontainers/pitched_matrix.hpp>

#include <cstddef>
#include <utility>

GPUCONTAINERS_NAMESPACE_BEGIN

/// A matrix whose columns are `leading_dimension()` elements apart, in the memory that `A`
/// allocates. It is indexed, iterated, copied and printed by (row, column) like any other, and
/// `transposed()` has the cells in the order of memory. "Ordered" and "growth errors" are as in
/// `device_vector`; copies and moves are those of `pitched_matrix`.
///
///     column_major_matrix<float> a(row_major);
///     cublasSgemv(blas, CUBLAS_OP_N, a.rows(), a.cols(), &one, a.data().get(),
///                 a.leading_dimension(), x, 1, &zero, y, 1);
template <class T, class A = pitched_allocator<T>>
class column_major_matrix
    : public detail::stream_owner<column_major_matrix<T, A>, pitched_matrix<T, A>::space> {
  using columns_type = pitched_matrix<T, A>;
  using lists = typename detail::nested<T, 2>::type;

  template <class Grid>
  using if_other = detail::if_other_grid<Grid, column_major_matrix, 2>;

 public:
  /// Where the cells are.
  static constexpr memory_space space = columns_type::space;

  using value_type = T;
  using allocator_type = A;
  using size_type = std::size_t;
  using difference_type = std::ptrdiff_t;
  using view_type = strided_matrix_view<T, space>;
  using const_view_type = strided_matrix_view<const T, space>;
  using iterator = typename view_type::iterator;
  using const_iterator = typename const_view_type::iterator;
  using reference = typename view_type::reference;
  using const_reference = typename const_view_type::reference;

  /// Empty and blocking. Makes no CUDA call, and throws only what `A()` does.
  column_major_matrix() = default;
  /// Empty and blocking. Never throws or waits.
  explicit column_major_matrix(const A& allocator) noexcept : columns_(allocator) {}
  /// Empty and stream-ordered. Never throws or waits.
  explicit column_major_matrix(stream_ref stream, const A& allocator = A()) noexcept
      : columns_(stream, allocator) {}

  /// Value-initialised cells. Waits. Growth errors.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  column_major_matrix(size_type rows, size_type cols, const A& allocator = A())
      : columns_(cols, rows, allocator) {}
  /// Copies of `value`. Waits. Growth errors.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  column_major_matrix(size_type rows, size_type cols, const T& value, const A& allocator = A())
      : columns_(cols, rows, value, allocator) {}
  /// Unwritten cells. Waits. Growth errors.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  column_major_matrix(size_type rows, size_type cols, no_init_t tag, const A& allocator = A())
      : columns_(cols, rows, tag, allocator) {}
  /// Default-initialised cells. Waits. Growth errors.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  column_major_matrix(size_type rows, size_type cols, default_init_t tag, const A& allocator = A())
      : columns_(cols, rows, tag, allocator) {}

  /// Value-initialised cells. Ordered. Growth errors.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  column_major_matrix(stream_ref stream, size_type rows, size_type cols, const A& allocator = A())
      : columns_(stream, cols, rows, allocator) {}
  /// Copies of `value`. Ordered. Growth errors.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  column_major_matrix(stream_ref stream, size_type rows, size_type cols, const T& value,
                      const A& allocator = A())
      : columns_(stream, cols, rows, value, allocator) {}
  /// Unwritten cells. Ordered. Growth errors.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  column_major_matrix(stream_ref stream, size_type rows, size_type cols, no_init_t tag,
                      const A& allocator = A())
      : columns_(stream, cols, rows, tag, allocator) {}
  /// Default-initialised cells. Ordered. Growth errors.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  column_major_matrix(stream_ref stream, size_type rows, size_type cols, default_init_t tag,
                      const A& allocator = A())
      : columns_(stream, cols, rows, tag, allocator) {}

  /// A list for each row. Throws `std::invalid_argument` if they are ragged. Waits. Growth errors.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  column_major_matrix(lists values, const A& allocator = A()) : columns_(allocator) {
    assign_lists(values);
  }
  /// The same on a stream. Ordered.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  column_major_matrix(stream_ref stream, lists values, const A& allocator = A())
      : columns_(stream, allocator) {
    assign_lists(values);
  }

  /// A copy of any matrix or view, with the same value at each (row, column). Waits. Growth errors.
  template <class Grid, if_other<Grid> = nullptr>
  explicit column_major_matrix(const Grid& cells, const A& allocator = A())
      : columns_(cells.transposed(), allocator) {}
  /// The same on a stream. Ordered. Growth errors.
  template <class Grid, if_other<Grid> = nullptr>
  column_major_matrix(stream_ref stream, const Grid& cells, const A& allocator = A())
      : columns_(stream, cells.transposed(), allocator) {}
  /// A copy on another stream. Ordered. Growth errors.
  column_major_matrix(stream_ref stream, const column_major_matrix& other)
      : columns_(stream, other.columns_) {}
  /// Takes the cells and orders their old stream before `stream`. Throws as `set_stream` does, and
  /// then `other` keeps them. Never waits.
  column_major_matrix(stream_ref stream, column_major_matrix&& other)
      : columns_(stream, std::move(other.columns_)) {}

  GPUCONTAINERS_DETAIL_NO_LATE_STREAM(column_major_matrix, T, A);

  /// Takes the shape and the values of any matrix or view. Ordered. Growth errors.
  template <class Grid, if_other<Grid> = nullptr>
  column_major_matrix& operator=(const Grid& cells) {
    columns_ = cells.transposed();
    return *this;
  }

  /// Keeps the cells that both shapes have, and value-initialises the rest. Ordered. Growth errors.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  void resize(size_type rows, size_type cols) { columns_.resize(cols, rows); }
  /// The same, with `value` in the rest.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  void resize(size_type rows, size_type cols, const T& value) {
    columns_.resize(cols, rows, value);
  }
  /// The same, with the rest unwritten.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  void resize(size_type rows, size_type cols, no_init_t tag) { columns_.resize(cols, rows, tag); }
  GPUCONTAINERS_DETAIL_NO_LATE_STREAM(void resize, T, T);

  /// Ordered. Never throws.
  void clear() noexcept { columns_.clear(); }

  // These never wait, and throw as a `pitched_matrix`'s do.
  void swap(column_major_matrix& other) noexcept(noexcept(columns_.swap(columns_))) {
    columns_.swap(other.columns_);
  }
  friend void swap(column_major_matrix& a, column_major_matrix& b) noexcept(noexcept(a.swap(b))) {
    a.swap(b);
  }
  [[nodiscard]] A get_allocator() const noexcept { return columns_.get_allocator(); }
  /// The elements from one column to the next: at least `rows()` and at least one, as BLAS asks.
  /// Throws `std::invalid_argument` if the allocator's pitch is no whole number of them. Never
  /// waits.
  [[nodiscard]] size_type leading_dimension() const {
    return detail::stride_in_elements(columns_.view(), 0);
  }

  // These never throw or wait.
  [[nodiscard]] size_type rows() const noexcept { return columns_.cols(); }
  [[nodiscard]] size_type cols() const noexcept { return columns_.rows(); }
  /// The bytes from one column to the next.
  [[nodiscard]] size_type pitch() const noexcept { return columns_.pitch(); }
  [[nodiscard]] size_type size() const noexcept { return columns_.size(); }
  [[nodiscard]] bool empty() const noexcept { return columns_.empty(); }
  [[nodiscard]] auto data() noexcept { return columns_.data(); }
  [[nodiscard]] auto data() const noexcept { return columns_.data(); }
  /// A view that can be passed to a kernel.
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE view_type view() noexcept {
    return columns_.view().transposed();
  }
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE const_view_type view() const noexcept {
    return columns_.view().transposed();
  }
  /// A `matrix_view` whose rows are this matrix's columns.
  [[nodiscard]] auto transposed() noexcept { return columns_.view(); }
  [[nodiscard]] auto transposed() const noexcept { return columns_.view(); }

  // Each slice throws `std::out_of_range` and never waits.
  /// A span.
  [[nodiscard]] auto col(size_type index) { return columns_.row(index); }
  [[nodiscard]] auto col(size_type index) const { return columns_.row(index); }
  /// A `strided_view`.
  [[nodiscard]] auto row(size_type index) { return columns_.col(index); }
  [[nodiscard]] auto row(size_type index) const { return columns_.col(index); }
  [[nodiscard]] auto diagonal(std::ptrdiff_t offset = 0) { return view().diagonal(offset); }
  [[nodiscard]] auto diagonal(std::ptrdiff_t offset = 0) const { return view().diagonal(offset); }

  // In pinned and managed memory, the iterators and the members that give a cell wait as a vector's
  // do. `at` and `block` throw `std::out_of_range`.

  /// Row by row.
  [[nodiscard]] iterator begin() noexcept { return view_for_cpu().begin(); }
  [[nodiscard]] const_iterator begin() const noexcept { return view_for_cpu().begin(); }
  [[nodiscard]] const_iterator cbegin() const noexcept { return begin(); }
  [[nodiscard]] iterator end() noexcept { return view_for_cpu().end(); }
  [[nodiscard]] const_iterator end() const noexcept { return view_for_cpu().end(); }
  [[nodiscard]] const_iterator cend() const noexcept { return end(); }
  GPUCONTAINERS_DETAIL_CELL_MEMBERS

 private:
  friend detail::stream_owner<column_major_matrix, space>;

  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE view_type view_for_cpu() noexcept {
    return columns_.view_for_cpu().transposed();
  }
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE const_view_type view_for_cpu() const noexcept {
    return columns_.view_for_cpu().transposed();
  }

  [[nodiscard]] detail::bound_stream own_stream() const noexcept {
    return gpucontainers_stream_of_owner(columns_);
  }
  void note_use_if_empty() const { gpucontainers_note_use_if_empty(columns_); }
  [[nodiscard]] detail::label_ref own_label() const noexcept {
    return gpucontainers_label_of(columns_);
  }
  void relabel(const detail::label_ref& label) { gpucontainers_relabel(columns_, label); }
  void rebind_stream(const detail::bound_stream& to) { gpucontainers_move_to_stream(columns_, to); }

  GPUCONTAINERS_DETAIL_PER_COMPILER
  void assign_lists(lists values) {
    const detail::flattened<T, 2> flat(values);
    columns_.resize(flat.extents[2], flat.extents[1]);
    detail::copy_on({}, flat.values, *this);
  }

  columns_type columns_;
};

GPUCONTAINERS_NAMESPACE_END
