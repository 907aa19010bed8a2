// The stand-in notices the mistakes that it is there to notice.
#include "stand_in/control.hpp"
#include "support/slow_work.hpp"
#include "support/test.hpp"

TEST_CASE("work runs only when something waits for it") {
  const gc::stream stream;
  gc::pinned_vector<int> v(stream, 1);
  test::fill_late(stream, v.data(), 1, 7);
  CHECK(v[0] == 0);
  stream.synchronize();
  CHECK(v[0] == 7);
}

TEST_CASE("two streams may share memory only in an order") {
  const gc::stream first(gc::non_blocking);
  const gc::stream second(gc::non_blocking);
  gc::device_vector<int> v(1);
  const auto write_on = [&](gc::stream_ref stream) {
    return stand_in::violations_in([&] { test::fill_late(stream, v.data().get(), 1, 1); });
  };
  CHECK(write_on(first) == 0);
  gc::order(first, second);
  CHECK(write_on(second) == 0);
  CHECK(write_on(first) == 1);
}

TEST_CASE("a free under queued work, and a second free, are violations") {
  const gc::stream stream;
  void* block = nullptr;
  REQUIRE(cudaMalloc(&block, sizeof(int)) == cudaSuccess);
  stand_in::launch(stream, {{block, sizeof(int), false}}, [] {});
  CHECK(stand_in::violations_in([&] { cudaFree(block); }) == 1);
  CHECK(stand_in::violations_in([&] { cudaFree(block); }) == 1);
  CHECK(cudaGetLastError() == cudaErrorInvalidValue);
  stream.synchronize();
}
