// CUB's radix sort by name alone. A file that sorts gets the rest from <thrust/sort.h>, and the
// others are spared its 16,000 lines.
#pragma once

#include <gpucontainers/detail/runtime/config.hpp>

#include <cub/util_type.cuh>
#include <type_traits>

CUB_NAMESPACE_BEGIN
struct DeviceRadixSort;  // NOLINT(readability-identifier-naming)
CUB_NAMESPACE_END

GPUCONTAINERS_DETAIL_BEGIN

/// Depends on `Key`, so that its members are looked up only in a file that sorts.
template <class Key>
using cub_radix_sort = std::enable_if_t<!std::is_void_v<Key>, cub::DeviceRadixSort>;

GPUCONTAINERS_DETAIL_END
