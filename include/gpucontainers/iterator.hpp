// Adaptors of ranges, and the iterators and indices of grids.
#pragma once

#include <gpucontainers/detail/algorithms/zip.hpp>
#include <gpucontainers/detail/core/iterators/adaptors.hpp>
#include <gpucontainers/detail/core/iterators/iterator_range.hpp>
#include <gpucontainers/detail/grid/cell_indices.hpp>
#include <gpucontainers/detail/grid/copy_cells.hpp>
#include <gpucontainers/detail/grid/pitched_iterator.hpp>
