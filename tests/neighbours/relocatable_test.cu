// Under `-rdc=true`, a function that our kernels call may be in another file.
#include "support/test.hpp"

__device__ int costly_sum(int a, int b);

namespace {

struct add_elsewhere {
  __device__ int operator()(int a, int b) const { return costly_sum(a, b); }
};

}  // namespace

TEST_CASE("a scan links with a function that needs many registers") {
  gc::device_vector<int> v(100'000, 1);
  gc::inclusive_scan_into(v, v, add_elsewhere{});
  CHECK((test::values(v) == test::iota(100'000, 1)));
}
