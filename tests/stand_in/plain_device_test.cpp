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

TEST_CASE("the CPU touches managed memory only while no kernel runs") {
  const gc::detail::device_guard guard(stand_in::plain_device);
  const gc::stream own(gc::non_blocking);
  const gc::stream other(gc::non_blocking);
  gc::universal_vector<int> v(own);
  v.reserve(10);
  const auto waits_for_all = [&](const auto& touch) {
    test::hold(other);
    touch();
    return other.is_done();
  };
  CHECK(waits_for_all([&] { v.push_back(1); }));
  CHECK(waits_for_all([&] { v.assign(3, 2); }));
  CHECK(waits_for_all([&] { v.erase(v.begin()); }));
  CHECK(waits_for_all([&] { v.reserve(100); }));
  CHECK(waits_for_all([&] { v.synchronize(); }));
  CHECK(waits_for_all([&] { gc::copy(test::ints{4, 5}, v); }));
  CHECK(waits_for_all([&] { CHECK(gc::to_host(v) == test::ints{4, 5}); }));
}

TEST_CASE("the device gets its own address of registered and write-combined memory") {
  const gc::detail::device_guard guard(stand_in::plain_device);
  const gc::stream stream;
  using allocator = gc::pinned_allocator<int, gc::pinned_flags::write_combined>;
  gc::pinned_vector<int, allocator> combined(4);
  gc::pitched_matrix<int, allocator> matrix(2, 2);
  test::ints host(4);
  const gc::scoped_pin pin(host);
  for (const gc::pinned_span<int>& pinned : {combined.view(), pin.view()}) {
    gc::fill(stream, pinned, 0x01020304);
    test::fill_late(stream, gc::device_span<int>(pinned).data().get(), 1, 5);
    CHECK(gc::to_host(stream, pinned) == test::ints{5, 0x01020304, 0x01020304, 0x01020304});
  }
  gc::fill(stream, matrix, 6);
  test::fill_late(stream, gc::matrix_view<int>(matrix).data().get(), 1, 5);
  CHECK(gc::to_host(stream, matrix) == test::ints{5, 6, 6, 6});
}

TEST_CASE("a graph takes a copy of managed memory") {
  const gc::detail::device_guard guard(stand_in::plain_device);
  const gc::stream stream(gc::non_blocking);
  gc::universal_vector<int> managed(stream, 4);
  gc::device_vector<int> v(stream, 4);
  REQUIRE(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal) == cudaSuccess);
  CHECK_NOTHROW(gc::copy(managed, v));
  CHECK_NOTHROW(gc::copy(v, managed));
  cudaGraph_t graph = nullptr;
  REQUIRE(cudaStreamEndCapture(stream, &graph) == cudaSuccess);
  cudaGraphDestroy(graph);
}
