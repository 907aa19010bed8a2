// Sums over the interior of a volume, as a stencil solver takes them, beside a kernel by hand.
#include <cub/block/block_reduce.cuh>

#include "harness.hpp"

namespace {

constexpr unsigned lanes = 32;
constexpr unsigned warps = 8;

struct squared {
  template <class T>
  __host__ __device__ T operator()(T value) const {
    return value * value;
  }
};

/// The sum of `a * b`, or of `a * a`, without the outermost cells. Each warp takes whole rows.
template <bool IsSquare, class T>
__global__ void sum_interior(const T* __restrict__ a, const T* __restrict__ b, unsigned side,
                             std::size_t pitch, T* total) {
  const unsigned inner = side - 2;
  T sum = 0;
  for (unsigned row = blockIdx.x * warps + threadIdx.y; row < inner * inner;
       row += gridDim.x * warps) {
    const std::size_t start = (std::size_t{row / inner + 1} * side + row % inner + 1) * pitch + 1;
#pragma unroll 4
    for (unsigned x = threadIdx.x; x < inner; x += lanes)
      sum += a[start + x] * (IsSquare ? a : b)[start + x];
  }
  sum = cub::BlockReduce<T, lanes, cub::BLOCK_REDUCE_WARP_REDUCTIONS, warps>().Sum(sum);
  if (threadIdx.x == 0 && threadIdx.y == 0) atomicAdd(total, sum);
}

template <class T>
void sum_volume(const std::string& type, unsigned side, double target) {
  const gc::stream stream;
  // A sixteenth of the cells are ones, so that a sum of floats is exact in any order.
  gc::pitched_volume<T> a(stream, side, side, side, T{0});
  gc::fill(a.view().block(0, 0, 0, side / 2, side / 2, side / 4), T{1});
  const gc::pitched_volume<T> b = a;
  const auto interior = [&](const auto& v) {
    return v.view().block(1, 1, 1, side - 2, side - 2, side - 2);
  };
  gc::device_scalar<T> theirs(stream);
  gc::device_scalar<T> ours(stream);
  const auto blocks = static_cast<unsigned>(
      8 * gc::detail::backend::device_attribute(cudaDevAttrMultiProcessorCount, 0));
  const auto race = [&](const std::string& call, auto* kernel, const auto& our_call) {
    const auto by_hand = [&] {
      cudaMemsetAsync(theirs.data().get(), 0, sizeof(T), stream);
      kernel<<<blocks, dim3(lanes, warps), 0, stream>>>(a.data().get(), b.data().get(), side,
                                                        a.pitch() / sizeof(T), theirs.data().get());
    };
    const auto times = bench::race({9, 10}, by_hand, our_call);
    const std::string work = call + " over the interior of " + std::to_string(side) + "^3 " + type;
    bench::verify(ours.value() == theirs.value() && ours.value() != 0, work);
    bench::report(work, "a kernel by hand", times[0], times[1], target);
  };
  race("inner_product_into", sum_interior<false, T>,
       [&] { gc::inner_product_into(interior(a), interior(b), ours); });
  race("transform_reduce_into", sum_interior<true, T>,
       [&] { gc::transform_reduce_into(interior(a), ours, squared{}); });
}

const bench::group volume_sums("volume_sums", [] {
  for (const unsigned side : {128U, 384U}) {
    sum_volume<float>("floats", side, side == 384 ? 0.8 : bench::no_target);
    sum_volume<double>("doubles", side, side == 384 ? 0.8 : bench::no_target);
  }
});

}  // namespace
