// Whether a DLPack tensor fits a view. Each check throws `std::invalid_argument`.
#pragma once

#include <gpucontainers/interop/dlpack_tensor.hpp>

#include <algorithm>
#include <cstdint>
#include <stdexcept>
#include <string>

GPUCONTAINERS_DETAIL_BEGIN

inline std::string name_of(DLDataType type) {
  constexpr const char* kinds[] = {"int", "uint", "float", "handle", "bfloat", "complex", "bool"};
  const std::string kind = type.code < std::size(kinds)
                               ? kinds[type.code]
                               : "type code " + std::to_string(type.code) + ", bits ";
  return kind + std::to_string(type.bits) +
         (type.lanes == 1 ? "" : 'x' + std::to_string(type.lanes));
}

inline std::string name_of(DLDeviceType type) {
  switch (type) {
    case kDLCPU:
      return "CPU";
    case kDLCUDA:
      return "CUDA device";
    case kDLCUDAHost:
      return "CUDA pinned";
    case kDLCUDAManaged:
      return "CUDA managed";
    default:
      return "DLPack device type " + std::to_string(type);
  }
}

template <class T, class Managed>
void check_elements(const Managed& managed) {
  if constexpr (is_versioned<Managed>) {
    if (managed.version.major != dlpack_major_version) {
      detail::throw_error<std::invalid_argument>("the tensor has DLPack version %u, not %u",
                                                 managed.version.major, dlpack_major_version);
    }
    if ((managed.flags & dlpack_read_only) != 0 && !std::is_const_v<T>) {
      throw std::invalid_argument("gpucontainers: the tensor is read-only; ask for const elements");
    }
  }
  const std::string held = detail::name_of(managed.dl_tensor.dtype);
  const std::string wanted = detail::name_of(dlpack_type<std::remove_const_t<T>>);
  if (held == wanted) return;
  throw_error<std::invalid_argument>("the tensor holds %s, not %s", held.c_str(), wanted.c_str());
}

/// A device view takes pinned and managed memory too, as a kernel does.
inline void check_memory(DLDevice held, memory_space space) {
  const DLDeviceType wanted = dlpack_device_type(space);
  if (held.device_type == wanted || (wanted == kDLCUDA && (held.device_type == kDLCUDAHost ||
                                                           held.device_type == kDLCUDAManaged))) {
    return;
  }
  throw_error<std::invalid_argument>("the tensor is in %s memory, not %s memory",
                                     detail::name_of(held.device_type).c_str(),
                                     detail::name_of(wanted).c_str());
}

/// In whatever order the axes nest, each must step over all that the inner ones cover.
inline void check_cells_apart(const box& shape, std::size_t cell_bytes) {
  int axes[] = {0, 1, 2};
  std::sort(axes, axes + 3, [&](int a, int b) { return shape.stride[a] < shape.stride[b]; });
  std::size_t covered = cell_bytes;
  for (const int axis : axes) {
    if (shape.extent[axis] <= 1) continue;
    if (shape.stride[axis] < covered) {
      throw_error<std::invalid_argument>("the tensor's cells overlap: a stride of %zu is under %zu",
                                         shape.stride[axis] / cell_bytes, covered / cell_bytes);
    }
    covered += checked_product(shape.extent[axis] - 1, shape.stride[axis]);
  }
}

inline box checked_shape(const DLTensor& tensor, int rank, std::size_t cell_bytes,
                         bool has_dense_rows) {
  if (tensor.ndim != rank) {
    throw_error<std::invalid_argument>("the tensor has %d axes, not %d", tensor.ndim, rank);
  }
  const bool is_empty = std::count(tensor.shape, tensor.shape + rank, 0) != 0;
  box shape{{1, 1, 1}, {0, 0, 0}};
  std::size_t packed = cell_bytes;
  for (int axis = rank - 1, slot = 2; axis >= 0; --axis, --slot) {
    const long long extent = tensor.shape[axis];
    // No strides means row-major. One that is never stepped may be anything.
    const bool is_stepped = tensor.strides != nullptr && extent > 1 && !is_empty;
    const long long stride = is_stepped ? tensor.strides[axis] : 1;
    if (extent < 0 || stride < 0 || (slot == 2 && has_dense_rows && stride != 1)) {
      throw_error<std::invalid_argument>(
          "axis %d of the tensor has extent %lld and stride %lld; make the tensor contiguous", axis,
          extent, stride);
    }
    shape.extent[slot] = static_cast<std::size_t>(extent);
    shape.stride[slot] =
        is_stepped ? checked_product(static_cast<std::size_t>(stride), cell_bytes) : packed;
    packed = checked_product(shape.extent[slot], shape.stride[slot]);
  }
  if (!is_empty) check_cells_apart(shape, cell_bytes);
  return shape;
}

GPUCONTAINERS_DETAIL_END
