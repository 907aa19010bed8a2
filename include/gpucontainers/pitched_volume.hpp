// A volume with padded rows.
#pragma once

#include <gpucontainers/detail/algorithms/copy_fill_transform.hpp>
#include <gpucontainers/detail/grid/basic_grid.hpp>
#include <gpucontainers/detail/grid/grid_operators.hpp>
#include <gpucontainers/detail/grid/nested_lists.hpp>
#include <gpucontainers/detail/thrust/policy.hpp>
#include <gpucontainers/iterator.hpp>
#include <gpucontainers/stream.hpp>

GPUCONTAINERS_NAMESPACE_BEGIN

/// Planes of rows that are `pitch()` bytes apart, in the memory that `A` allocates.
/// `detail::basic_grid` has the other members.
///
///     pitched_volume<float> v(planes, rows, cols);
///     copy(image, v.plane(0));
template <class T, class A = pitched_allocator<T>>
class pitched_volume : public detail::basic_grid<T, A, 3> {
  using base = detail::basic_grid<T, A, 3>;
  using lists = typename detail::nested<T, 3>::type;
  using bound_stream = detail::bound_stream;

 public:
  using base::base;
  using size_type = std::size_t;

  /// Empty and blocking. Makes no CUDA call, and throws only what `A()` does.
  pitched_volume() = default;

  /// Value-initialised cells. Waits. Growth errors.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  pitched_volume(size_type planes, size_type rows, size_type cols, const A& allocator = A())
      : base(bound_stream{}, allocator, {planes, rows, cols}, detail::from_default{}) {}
  /// Copies of `value`. Waits. Growth errors.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  pitched_volume(size_type planes, size_type rows, size_type cols, const T& value,
                 const A& allocator = A())
      : base(bound_stream{}, allocator, {planes, rows, cols}, detail::from_copies<T>{value}) {}
  /// Unwritten cells. Waits. Growth errors.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  pitched_volume(size_type planes, size_type rows, size_type cols, no_init_t /*tag*/,
                 const A& allocator = A())
      : base(bound_stream{}, allocator, {planes, rows, cols}, detail::from_no_init<T>()) {}
  /// Default-initialised cells. Waits. Growth errors.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  pitched_volume(size_type planes, size_type rows, size_type cols, default_init_t /*tag*/,
                 const A& allocator = A())
      : base(bound_stream{}, allocator, {planes, rows, cols}, detail::from_default_init<T>{}) {}
  /// Throws `std::invalid_argument` if the lists are ragged. Waits. Growth errors.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  pitched_volume(lists values, const A& allocator = A())
      : base(detail::this_build{}, bound_stream{}, allocator, detail::flattened<T, 3>(values)) {}
  /// A copy of a view, or of one in other memory. Waits. Growth errors.
  template <class Grid, detail::if_other_grid<Grid, pitched_volume, 3> = nullptr>
  explicit pitched_volume(const Grid& cells, const A& allocator = A())
      : base(detail::this_build{}, bound_stream{}, allocator, cells) {}

  /// Value-initialised cells. Ordered. Growth errors.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  pitched_volume(stream_ref stream, size_type planes, size_type rows, size_type cols,
                 const A& allocator = A())
      : base(bound_stream::ordered_on(stream), allocator, {planes, rows, cols},
             detail::from_default{}) {}
  /// Copies of `value`. Ordered. Growth errors.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  pitched_volume(stream_ref stream, size_type planes, size_type rows, size_type cols,
                 const T& value, const A& allocator = A())
      : base(bound_stream::ordered_on(stream), allocator, {planes, rows, cols},
             detail::from_copies<T>{value}) {}
  /// Unwritten cells. Ordered. Growth errors.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  pitched_volume(stream_ref stream, size_type planes, size_type rows, size_type cols,
                 no_init_t /*tag*/, const A& allocator = A())
      : base(bound_stream::ordered_on(stream), allocator, {planes, rows, cols},
             detail::from_no_init<T>()) {}
  /// Default-initialised cells. Ordered. Growth errors.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  pitched_volume(stream_ref stream, size_type planes, size_type rows, size_type cols,
                 default_init_t /*tag*/, const A& allocator = A())
      : base(bound_stream::ordered_on(stream), allocator, {planes, rows, cols},
             detail::from_default_init<T>{}) {}
  /// Throws `std::invalid_argument` if the lists are ragged. Ordered. Growth errors.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  pitched_volume(stream_ref stream, lists values, const A& allocator = A())
      : base(detail::this_build{}, bound_stream::ordered_on(stream), allocator,
             detail::flattened<T, 3>(values)) {}
  /// A copy of a view, or of one in other memory. Ordered. Growth errors.
  template <class Grid, detail::if_other_grid<Grid, pitched_volume, 3> = nullptr>
  pitched_volume(stream_ref stream, const Grid& cells, const A& allocator = A())
      : base(detail::this_build{}, bound_stream::ordered_on(stream), allocator, cells) {}

  GPUCONTAINERS_DETAIL_NO_LATE_STREAM(pitched_volume, T, A);
  GPUCONTAINERS_DETAIL_NO_LATE_STREAM(void resize, T, T);

  /// Takes the shape and the values of a view, or of one in other memory. Ordered. Growth errors.
  template <class Grid, detail::if_other_grid<Grid, pitched_volume, 3> = nullptr>
  pitched_volume& operator=(const Grid& cells) {
    this->assign_cells(cells);
    return *this;
  }

  /// Keeps the cells that both shapes have, and value-initialises the rest. Ordered. Growth errors.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  void resize(size_type planes, size_type rows, size_type cols) {
    this->reshape({planes, rows, cols}, detail::from_default{});
  }
  /// Keeps the cells that both shapes have, and sets the rest to `value`. Ordered. Growth errors.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  void resize(size_type planes, size_type rows, size_type cols, const T& value) {
    this->reshape({planes, rows, cols}, detail::from_copies<T>{value});
  }
  /// Keeps the cells that both shapes have, and leaves the rest unwritten. Ordered. Growth errors.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  void resize(size_type planes, size_type rows, size_type cols, no_init_t /*tag*/) {
    this->reshape({planes, rows, cols}, detail::from_no_init<T>());
  }

  /// Never throws or waits.
  [[nodiscard]] size_type planes() const noexcept { return this->view().planes(); }

  /// The matrix at `index` along `Axis`. Throws `std::out_of_range`. Never waits.
  template <int Axis = 0>
  [[nodiscard]] auto plane(size_type index) {
    return this->view().template plane<Axis>(index);
  }
  /// The matrix at `index` along `Axis`. Throws `std::out_of_range`. Never waits.
  template <int Axis = 0>
  [[nodiscard]] auto plane(size_type index) const {
    return this->view().template plane<Axis>(index);
  }

  /// As the member `swap`.
  friend void swap(pitched_volume& a, pitched_volume& b) noexcept(noexcept(a.swap(b))) {
    a.swap(b);
  }
};

GPUCONTAINERS_NAMESPACE_END
