#include <gpucontainers/detail/grid/grid_view.hpp>
#include <gpucontainers/detail/grid/range_calls.hpp>

void write(gpucontainers::matrix_view<const int> cells) { gpucontainers::fill(cells, 1); }
