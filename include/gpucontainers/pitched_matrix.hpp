// A matrix with padded rows.
#pragma once

#include <gpucontainers/detail/algorithms/copy_fill_transform.hpp>
#include <gpucontainers/detail/grid/basic_grid.hpp>
#include <gpucontainers/detail/grid/grid_operators.hpp>
#include <gpucontainers/detail/grid/nested_lists.hpp>
#include <gpucontainers/detail/grid/transpose.hpp>
#include <gpucontainers/detail/thrust/policy.hpp>
#include <gpucontainers/iterator.hpp>
#include <gpucontainers/stream.hpp>

GPUCONTAINERS_NAMESPACE_BEGIN

/// A row-major matrix whose rows are `pitch()` bytes apart, in the memory that `A` allocates.
/// `detail::basic_grid` has the other members.
///
///     pitched_matrix<float> m(rows, cols);
///     fill(m.col(0), 1.f);
///     kernel<<<blocks, threads>>>(m.view());
template <class T, class A = pitched_allocator<T>>
class pitched_matrix : public detail::basic_grid<T, A, 2> {
  using base = detail::basic_grid<T, A, 2>;
  using lists = typename detail::nested<T, 2>::type;
  using bound_stream = detail::bound_stream;

 public:
  using base::base;
  using size_type = std::size_t;

  /// Empty and blocking. Makes no CUDA call, and throws only what `A()` does.
  pitched_matrix() = default;

  /// Value-initialised cells. Waits. Growth errors.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  pitched_matrix(size_type rows, size_type cols, const A& allocator = A())
      : base(bound_stream{}, allocator, {1, rows, cols}, detail::from_default{}) {}
  /// Copies of `value`. Waits. Growth errors.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  pitched_matrix(size_type rows, size_type cols, const T& value, const A& allocator = A())
      : base(bound_stream{}, allocator, {1, rows, cols}, detail::from_copies<T>{value}) {}
  /// Unwritten cells. Waits. Growth errors.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  pitched_matrix(size_type rows, size_type cols, no_init_t /*tag*/, const A& allocator = A())
      : base(bound_stream{}, allocator, {1, rows, cols}, detail::from_no_init<T>()) {}
  /// Default-initialised cells. Waits. Growth errors.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  pitched_matrix(size_type rows, size_type cols, default_init_t /*tag*/, const A& allocator = A())
      : base(bound_stream{}, allocator, {1, rows, cols}, detail::from_default_init<T>{}) {}
  /// Throws `std::invalid_argument` if the lists are ragged. Waits. Growth errors.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  pitched_matrix(lists values, const A& allocator = A())
      : base(detail::this_build{}, bound_stream{}, allocator, detail::flattened<T, 2>(values)) {}
  /// A copy of a view, or of one in other memory. Waits. Growth errors.
  template <class Grid, detail::if_other_grid<Grid, pitched_matrix, 2> = nullptr>
  explicit pitched_matrix(const Grid& cells, const A& allocator = A())
      : base(detail::this_build{}, bound_stream{}, allocator, cells) {}

  /// Value-initialised cells. Ordered. Growth errors.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  pitched_matrix(stream_ref stream, size_type rows, size_type cols, const A& allocator = A())
      : base(bound_stream::ordered_on(stream), allocator, {1, rows, cols}, detail::from_default{}) {
  }
  /// Copies of `value`. Ordered. Growth errors.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  pitched_matrix(stream_ref stream, size_type rows, size_type cols, const T& value,
                 const A& allocator = A())
      : base(bound_stream::ordered_on(stream), allocator, {1, rows, cols},
             detail::from_copies<T>{value}) {}
  /// Unwritten cells. Ordered. Growth errors.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  pitched_matrix(stream_ref stream, size_type rows, size_type cols, no_init_t /*tag*/,
                 const A& allocator = A())
      : base(bound_stream::ordered_on(stream), allocator, {1, rows, cols},
             detail::from_no_init<T>()) {}
  /// Default-initialised cells. Ordered. Growth errors.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  pitched_matrix(stream_ref stream, size_type rows, size_type cols, default_init_t /*tag*/,
                 const A& allocator = A())
      : base(bound_stream::ordered_on(stream), allocator, {1, rows, cols},
             detail::from_default_init<T>{}) {}
  /// Throws `std::invalid_argument` if the lists are ragged. Ordered. Growth errors.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  pitched_matrix(stream_ref stream, lists values, const A& allocator = A())
      : base(detail::this_build{}, bound_stream::ordered_on(stream), allocator,
             detail::flattened<T, 2>(values)) {}
  /// A copy of a view, or of one in other memory. Ordered. Growth errors.
  template <class Grid, detail::if_other_grid<Grid, pitched_matrix, 2> = nullptr>
  pitched_matrix(stream_ref stream, const Grid& cells, const A& allocator = A())
      : base(detail::this_build{}, bound_stream::ordered_on(stream), allocator, cells) {}

  GPUCONTAINERS_DETAIL_NO_LATE_STREAM(pitched_matrix, T, A);
  GPUCONTAINERS_DETAIL_NO_LATE_STREAM(void resize, T, T);

  /// Takes the shape and the values of a view, or of one in other memory. Ordered. Growth errors.
  template <class Grid, detail::if_other_grid<Grid, pitched_matrix, 2> = nullptr>
  pitched_matrix& operator=(const Grid& cells) {
    this->assign_cells(cells);
    return *this;
  }

  /// Keeps the cells that both shapes have, and value-initialises the rest. Ordered. Growth errors.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  void resize(size_type rows, size_type cols) {
    this->reshape({1, rows, cols}, detail::from_default{});
  }
  /// Keeps the cells that both shapes have, and sets the rest to `value`. Ordered. Growth errors.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  void resize(size_type rows, size_type cols, const T& value) {
    this->reshape({1, rows, cols}, detail::from_copies<T>{value});
  }
  /// Keeps the cells that both shapes have, and leaves the rest unwritten. Ordered. Growth errors.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  void resize(size_type rows, size_type cols, no_init_t /*tag*/) {
    this->reshape({1, rows, cols}, detail::from_no_init<T>());
  }

  /// A view of the same cells with rows and columns exchanged. Never throws or waits.
  [[nodiscard]] auto transposed() noexcept { return this->view().transposed(); }
  /// The same, to read.
  [[nodiscard]] auto transposed() const noexcept { return this->view().transposed(); }

  // The view's slices. Each throws `std::out_of_range` and never waits.
  [[nodiscard]] auto row(size_type index) { return this->view().row(index); }
  [[nodiscard]] auto row(size_type index) const { return this->view().row(index); }
  [[nodiscard]] auto col(size_type index) { return this->view().col(index); }
  [[nodiscard]] auto col(size_type index) const { return this->view().col(index); }
  [[nodiscard]] auto diagonal(std::ptrdiff_t offset = 0) { return this->view().diagonal(offset); }
  [[nodiscard]] auto diagonal(std::ptrdiff_t offset = 0) const {
    return this->view().diagonal(offset);
  }

  /// As the member `swap`.
  friend void swap(pitched_matrix& a, pitched_matrix& b) noexcept(noexcept(a.swap(b))) {
    a.swap(b);
  }
};

GPUCONTAINERS_NAMESPACE_END
