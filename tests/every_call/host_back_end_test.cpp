// Without CUDA, the header and its target change nothing.
#include <gpucontainers/every_thrust_call.hpp>

#include <thrust/execution_policy.h>
#include <thrust/sort.h>

#include "support/test.hpp"

TEST_CASE("Thrust keeps its calls and their scratch memory") {
  test::ints v{3, 1, 2};
  CHECK(test::pool_peak_of([&] { thrust::stable_sort(thrust::device, v.data(), v.data() + 3); }) ==
        0);
  CHECK(v == test::ints{1, 2, 3});
}
