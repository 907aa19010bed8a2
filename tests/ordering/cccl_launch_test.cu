// Our containers as arguments of `cuda::launch`.
#include <cuda/launch>

#include "support/late_calls.hpp"

namespace {

__global__ void copy_elements(gc::device_span<const int> from, gc::device_span<int> to) {
  to[threadIdx.x] = from[threadIdx.x];
}

}  // namespace

TEST_CASE("cuda::launch takes containers, and is ordered with them") {
  const gc::stream own(gc::non_blocking);
  const gc::stream other(gc::non_blocking);
  gc::device_vector<int> from(own, test::width);
  gc::pinned_vector<int> to(own, test::width);
  const auto config = cuda::make_config(cuda::grid_dims(1), cuda::block_dims<test::width>());
  for (const int value : {1, 2}) {
    test::launch_fill(from, value);
    cuda::launch(cuda::stream_ref(other.get()), config, copy_elements, std::as_const(from), to);
    CHECK(to.back() == value);
  }
}
