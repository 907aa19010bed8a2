// The real RMM, in both directions.
#include <gpucontainers/interop/pool_resource.hpp>
#include <gpucontainers/interop/resource_allocator.hpp>

#include <rmm/cuda_stream.hpp>
#include <rmm/device_uvector.hpp>
#include <rmm/mr/device/cuda_memory_resource.hpp>
#include <rmm/mr/device/pool_memory_resource.hpp>
#include <rmm/mr/device/statistics_resource_adaptor.hpp>

#include "support/slow_work.hpp"
#include "support/test.hpp"

TEST_CASE_TEMPLATE("RMM's pool backs our containers", Handle, rmm::device_async_resource_ref,
                   rmm::mr::device_memory_resource*) {
  const gc::stream needs_a_gpu;
  rmm::mr::cuda_memory_resource upstream;
  rmm::mr::pool_memory_resource<rmm::mr::cuda_memory_resource> pool(&upstream, 1U << 20U);
  rmm::mr::statistics_resource_adaptor<rmm::mr::device_memory_resource> counted(&pool);
  using allocator = gc::resource_allocator<int, Handle>;
  static_assert(gc::allocator_traits<allocator>::is_stream_ordered);
  const rmm::cuda_stream stream;
  {
    gc::device_vector<int, allocator> ordered(stream, 3, 1, Handle(&counted));
    test::fill_late(stream.value(), ordered.data().get(), 1, 2);
    ordered.push_back(3);
    CHECK(test::is_still_held(stream));
    gc::pitched_matrix<int, allocator> blocking(2, 2, 0, Handle(&counted));
    gc::copy(ordered, blocking);
    CHECK(gc::to_host(blocking) == test::ints{2, 1, 1, 3});
    CHECK(counted.get_allocations_counter().value == 2);
    CHECK(test::pool_bytes_in_use() == 0);
  }
  CHECK(counted.get_bytes_counter().value == 0);
}

TEST_CASE("our pool backs RMM's containers") {
  gc::device_pool_resource resource;
  const rmm::cuda_stream stream;
  {
    rmm::device_uvector<int> theirs(100, stream, resource);
    CHECK(test::pool_bytes_in_use() == 100 * sizeof(int));
    test::fill_late(stream.value(), theirs.data(), theirs.size(), 4);
    theirs.resize(1U << 20U, stream);
    CHECK(theirs.element(99, stream) == 4);
  }
  CHECK(test::pool_bytes_in_use() == 0);
}
