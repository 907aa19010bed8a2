// Copying the plain bytes of grids: their regions, and the kernel that suits each pair.
#pragma once

#include <gpucontainers/detail/grid/copy_region.hpp>
#include <gpucontainers/detail/grid/pack_kernel.hpp>
#include <gpucontainers/detail/grid/row_kernel.hpp>
#include <gpucontainers/detail/grid/transpose_kernel.hpp>

#include <cstddef>

GPUCONTAINERS_DETAIL_BEGIN
inline namespace GPUCONTAINERS_DETAIL_BUILD {

struct pass_on {
  template <class T>
  GPUCONTAINERS_HOST_DEVICE const T& operator()(const T& value) const noexcept {
    return value;  // NOLINT(bugprone-return-const-ref-from-parameter): used at once
  }
};

/// A thread a cell, for rows that are not dense.
template <class T>
struct scattered_cells {
  explicit scattered_cells(const region& cells) noexcept
      : first(cells.first), offsets(cells.shape) {}

  GPUCONTAINERS_DETAIL_KERNEL_CODE bytes_of<T>& operator[](std::size_t i) const {
    return *reinterpret_cast<bytes_of<T>*>(first + offsets.offset_of(i));
  }

  char* first;
  cell_offsets<3> offsets;
};

template <class T>
struct one_value {
  GPUCONTAINERS_DETAIL_KERNEL_CODE const bytes_of<T>& operator[](std::size_t /*i*/) const {
    return value;
  }

  bytes_of<T> value;
};

template <class T, class From>
struct write_scattered {
  GPUCONTAINERS_DETAIL_KERNEL_CODE void operator()(std::size_t i) const { to[i] = from[i]; }

  scattered_cells<T> to;
  From from;
};

template <class T, class From>
bool try_write_scattered([[maybe_unused]] const bound_stream& on, [[maybe_unused]] const region& to,
                         [[maybe_unused]] const From& from) {
  if constexpr (sizeof(T) <= threshold::kernel_value_bytes) {
    detail::for_each_index(on, to.shape.size(),
                           write_scattered<T, From>{scattered_cells<T>(to), from});
  }
  return sizeof(T) <= threshold::kernel_value_bytes;
}

/// A `copy_kernel`. It moves words or bytes where it can, so that cells of an awkward size cost
/// nothing extra. False where it cannot reach a region.
template <class T>
bool try_copy_by_kernel(const bound_stream& on, const region& target, const region& source) {
  using unit = typename bytes_of<T>::unit;
  region to = target;
  region from = source;
  for (region* const each : {&to, &from}) {
    if (unreachable_owner(each->first) != unknown_device) return false;
    if (each->space == memory_space::pinned) {
      each->first = static_cast<char*>(backend::device_address(each->first));
    }
  }
  const bool has_dense_rows = to.has_dense_rows() && from.has_dense_rows();
#if GPUCONTAINERS_CUDA_BACKEND && defined(__CUDACC__)
  const bool crosses_link = to.space == memory_space::pinned || from.space == memory_space::pinned;
  if (detail::try_transpose<bytes_of<T>>(on, to, from)) return true;
  if ((crosses_link || !has_dense_rows) && detail::try_pack<unit>(on, to, from)) return true;
#endif
  if (!has_dense_rows) return detail::try_write_scattered<T>(on, to, scattered_cells<T>(from));
  return detail::try_transform_rows<unit, unit>(
      on, pass_on{}, {detail::in_units<T>(to), detail::in_units<T>(from)});
}

template <class T>
constexpr copy_kernel copy_kernel_for() {
  if constexpr (has_kernels) {
    return try_copy_by_kernel<T>;
  } else {
    return nullptr;
  }
}

/// Copies any run of a grid's cells to as many consecutive elements in `space`.
template <class It>
void gpucontainers_copy_from_cells(const bound_stream& on, const It& cells, std::size_t count,
                                   value_type_of<It>* to, memory_space space) {
  detail::for_each_region(cells, count, [&](const region& part, std::size_t offset) {
    detail::copy_region(on, part.packed_at(detail::make_region(to + offset, {}).first, space), part,
                        copy_kernel_for<value_type_of<It>>());
  });
}

/// The same the other way.
template <class It>
void gpucontainers_copy_to_cells(const bound_stream& on, const It& cells, std::size_t count,
                                 const value_type_of<It>* from, memory_space space) {
  detail::for_each_region(cells, count, [&](const region& part, std::size_t offset) {
    detail::copy_region(on, part,
                        part.packed_at(detail::make_region(from + offset, {}).first, space),
                        copy_kernel_for<value_type_of<It>>());
  });
}

}  // namespace GPUCONTAINERS_DETAIL_BUILD
GPUCONTAINERS_DETAIL_END
