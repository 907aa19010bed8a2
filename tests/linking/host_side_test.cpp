// Built twice, with this file's object before and after nvcc's on the linker's command line.
#include "linking/device_side.hpp"
#include "support/test.hpp"

using device_side::vector;

TEST_CASE("a vector passes between the compilers' files") {
  const gc::stream stream;
  vector v = device_side::make(stream, 100, 0.25);
  v.append_range(vector(stream, 100, 0.5));
  device_side::negate(v);
  CHECK(v.stream() == stream.get());
  CHECK(device_side::sum(v) == -75.0);
  CHECK(device_side::first(v.data(), v.end() - 1) == -0.75);
  CHECK(device_side::sum(v.rbegin(), v.rbegin() + 2) == -1.0);
  CHECK(&device_side::pool() == &gc::device_pool::current());
}

TEST_CASE("each compiler keeps its own version of a member that may use a kernel") {
  const device_side::resize_function here = &vector::resize<>;
  CHECK((here != device_side::resize()) == test::on_gpu);
  const device_side::assign_function also_here = &vector::assign<const int*>;
  CHECK((also_here != device_side::assign()) == test::on_gpu);
}

TEST_CASE("a file that leaves its calls to Thrust links with one that does not") {
  const vector v(100, 0.25);
  const std::size_t waits = gc::thread_activity().waits;
  CHECK(device_side::plain_sum(v) == 25.F);
  // The wait inside Thrust's own reduction counts too.
  CHECK(gc::thread_activity().waits ==
        waits + (THRUST_DEVICE_SYSTEM == THRUST_DEVICE_SYSTEM_CPP ? 0 : 1));
  CHECK(device_side::plain_reversed_sum(v) == 25.0);
}

TEST_CASE("exceptions cross in both directions") {
  CHECK_THROWS_AS(device_side::exhaust_memory(), gc::out_of_memory);
  CHECK_THROWS_AS(device_side::fail_in_cuda(), gc::cuda_error);
  CHECK(device_side::catches_out_of_memory([] { vector().reserve(std::size_t{1} << 58U); }));
}
