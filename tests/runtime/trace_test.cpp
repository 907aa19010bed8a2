#define GPUCONTAINERS_NVTX

#include "support/test.hpp"

namespace {

std::string timeline;

}  // namespace

TEST_CASE("labels, calls, waits and the driver's work each get one closed NVTX range") {
  const gc::device_vector<int> starts_the_pool(1);
  gc::device_pool::current().set_retention_limit(0);
  // Takes the place of a profiler, in the table that one would fill in.
  nvtxInitialize(nullptr);
  auto& table = NVTX_VERSIONED_IDENTIFIER(nvtxGlobals);
  table.nvtxRangePushA_impl_fnptr = [](const char* name) {
    timeline.append("<").append(name);
    return 0;
  };
  table.nvtxRangePop_impl_fnptr = [] {
    timeline += '>';
    return 0;
  };
  {
    const gc::label_scope stage("stage");
    const gc::device_vector<int> v = test::iota(10);
  }
  CHECK(timeline ==
        "<stage<allocating a container<gpucontainers: allocate><gpucontainers: transfer>"
        "<a wait for a stream>><a wait for the device, as in a blocking free>"
        "<gpucontainers: free>>");
}
