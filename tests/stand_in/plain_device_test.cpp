// A device with no pools, no virtual memory management and no link to the others.
#include "stand_in/control.hpp"
#include "support/every_container.hpp"
#include "support/slow_work.hpp"

TEST_CASE_TEMPLATE("without pools a free waits for its stream", C, gc::device_vector<int>,
                   test::matrix, test::mirror) {
  const gc::detail::device_guard guard(stand_in::plain_device);
  CHECK_FALSE(gc::device_pool::current().is_pooled());
  const gc::stream stream(gc::non_blocking);
  {
    auto container = test::filled<C>(1, stream);
    test::fill_late(stream, test::address_of(container), test::width, 2);
    test::grow(container);
    CHECK(test::starts_with(container, 2));
    test::fill_late(stream, test::address_of(container), test::width, 3);
  }
  CHECK(stream.is_done());
  CHECK(gc::device_pool::current().statistics().reserved == 0);
}

TEST_CASE("what the device lacks gets a clear error") {
  const gc::detail::device_guard guard(stand_in::plain_device);
  CHECK(test::contains(test::message_of<gc::cuda_error>([] { test::virtual_vector(1); }),
                       "needs virtual memory management"));
  CHECK(test::message_of<std::invalid_argument>([] {
          gc::device_pool::current().grant_access(0);
        }) == "gpucontainers: device 0 cannot access the memory of device 2");
}
