// Compiled at run time, by nvrtc_test.cpp.
#include <gpucontainers/views.hpp>

namespace gc = gpucontainers;

extern "C" {

__global__ void use_spans(gc::device_span<const int> from, gc::device_span<int> to,
                          gc::scalar_view<int> total) {
  const unsigned i = threadIdx.x;
  // A name keeps the value, as under nvcc.
  const auto factor = from.subspan(1).front();
  to[i] = from.rbegin()[i];
  const auto before = to[i];
  to[i] = 0;
  to[i] += before * factor;
  atomicAdd(&total.raw(), to.raw()[i]);
}

__global__ void use_grids(gc::volume_view<const int> volume, gc::matrix_view<int> sums,
                          gc::strided_view<int> last_cells) {
  const unsigned plane = threadIdx.x;
  for (const int cell : volume.plane(plane)) sums(plane, 0) += cell;
  for (const int cell : volume.plane(plane).row(1)) sums.transposed()(1, plane) += cell;
  last_cells[plane] = *(volume.plane(plane).end() - 1);
}

__global__ void use_appenders(gc::bounded_view<const int> from, gc::bounded_view<int> odd,
                              gc::appender<int> even) {
  if (threadIdx.x >= from.size()) return;
  const int value = from[threadIdx.x];
  value % 2 != 0 ? odd.push_back(value) : even.push_back(value);
}

__global__ void use_bounded_columns(gc::bounded_span<const int> from,
                                    gc::bounded_soa_view<int, double> halves) {
  if (threadIdx.x < from.size() && !from.overflowed())
    halves.push_back(from[threadIdx.x], from.raw()[threadIdx.x] / 2.0);
}

__global__ void use_structures(gc::ragged_view<const int> rows, gc::const_bit_view wanted,
                               gc::soa_view<int, double> sizes_and_means, gc::bit_view seen) {
  const unsigned i = threadIdx.x;
  if (!wanted[i]) return;
  double sum = 0;
  for (const int value : rows[i]) {
    sum += value;
    seen.set(value);
  }
  const auto size = static_cast<int>(rows[i].size());
  sizes_and_means[i] = thrust::make_tuple(size, sum / size);
}

}  // extern "C"
