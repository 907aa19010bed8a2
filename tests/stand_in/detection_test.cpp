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

TEST_CASE("a batch copy reads its source as late as the real driver does") {
  constexpr std::size_t limit = gc::detail::threshold::driver_inline_bytes;
  const gc::stream stream;
  const auto reads_on_return = [&](auto v) {
    std::vector<char> source(v.size(), 1);
    void* const to = gc::detail::raw_address(v.data());
    const void* const from = source.data();
    const std::size_t bytes = v.size();
    cudaMemcpyAttributes attributes{};
    attributes.srcAccessOrder = cudaMemcpySrcAccessOrderDuringApiCall;
    std::size_t first = 0;
    cudaMemcpyBatchAsync(&to, &from, &bytes, 1, &attributes, &first, 1, stream);
    source[0] = 2;
    stream.synchronize();
    return v[0] == 1;
  };
  CHECK(reads_on_return(gc::device_vector<char>(limit)));
  CHECK_FALSE(reads_on_return(gc::device_vector<char>(limit + 1)));
  CHECK_FALSE(reads_on_return(gc::universal_vector<char>(1)));
  CHECK_FALSE(reads_on_return(gc::pinned_vector<char>(1)));
}

TEST_CASE("a wait for a stream leaves out the default stream's later work") {
  const gc::stream stream;
  test::hold({});
  stream.synchronize();
  CHECK(stream.is_done());
  CHECK_FALSE(gc::stream_ref().is_done());
}
