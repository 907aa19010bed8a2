// The program that check.sh stops in.
#include <gpucontainers/gpucontainers.hpp>

#include <iostream>

namespace gc = gpucontainers;

__attribute__((noinline)) void stop_here() { asm(""); }

#ifdef __CUDACC__
__device__ __noinline__ void stop_in_kernel() { asm volatile(""); }

__global__ void touch(gc::device_span<int> span, gc::matrix_view<short> view) {
  stop_in_kernel();
  view(0, 0) = static_cast<short>(span[0]);
}
#endif

int main() try {
  const gc::stream stream;
  gc::device_vector<int> vector(stream, {1, 2, 3});
  const gc::pinned_vector<double> pinned{0.5};
  const gc::device_vector<int> empty;
  gc::pitched_matrix<short> matrix{{1, 2}, {3, 4}};
  const gc::pitched_volume<int> volume{{{1}, {2}}, {{3}, {4}}};
  const gc::mirrored_vector<int> mirror{7};
  [[maybe_unused]] const auto span = vector.view().last(2);
  [[maybe_unused]] const auto column = matrix.col(1);
  [[maybe_unused]] const auto element = vector[2];
  const gc::device_scalar<int> scalar(8);
  gc::bounded_vector<int> bounded(5);
  bounded.assign({4, 6});
  gc::soa_vector<int, float> columns;
  columns.resize(2, 1, 0.5F);
  const gc::ragged_vector<int> ragged{{1, 2}, {}, {3}};
  const gc::bit_vector bits{true, false, true};
  const gc::column_major_matrix<int> by_columns{{1, 2}, {3, 4}};
  gc::bounded_soa_vector<int, float> live(3);
  live.resize(1, 2, 1.5F);
  vector.set_label("a \"label\"");
  matrix.set_label("image");
  bounded.set_label("found");
  columns.set_label("particles");
  stop_here();
#ifdef __CUDACC__
  touch<<<1, 1, 0, stream>>>(span, matrix.view());
#endif
  return vector == std::vector<int>{1, 2, 3} ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
