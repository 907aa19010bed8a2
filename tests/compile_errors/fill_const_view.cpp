#include <gpucontainers/algorithm/range_algorithms.hpp>
#include <gpucontainers/view/grid_view.hpp>

void write(gpucontainers::matrix_view<const int> cells) { gpucontainers::fill(cells, 1); }
