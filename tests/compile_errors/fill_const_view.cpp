#include <gpucontainers/detail/algorithms/copy_fill_transform.hpp>
#include <gpucontainers/detail/grid/grid_view.hpp>

void write(gpucontainers::matrix_view<const int> cells) { gpucontainers::fill(cells, 1); }
