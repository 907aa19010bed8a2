// Bad input gets a clear error, the contents stay, and the next call works.
#include <list>

#include "support/test.hpp"

using vector = gc::device_vector<int>;
using test::ints;
using test::message_of;

namespace {

/// Checks on its way out that the vector came through unharmed.
struct survivor {
  survivor() { v.reserve(10); }
  ~survivor() {
    v.push_back(4);
    CHECK(test::values(v) == ints{1, 2, 3, 4});
    CHECK(test::pool_bytes_in_use() == 10 * sizeof(int));
#if GPUCONTAINERS_CUDA_BACKEND
    CHECK(cudaPeekAtLastError() == cudaSuccess);
#endif
  }

  vector v{1, 2, 3};
};

struct unreadable {
  operator int() const { throw std::runtime_error("unreadable"); }
};

}  // namespace

TEST_CASE_FIXTURE(survivor, "positions out of range") {
  CHECK(message_of<std::out_of_range>([&] { return v.at(3); }) ==
        "gpucontainers: index 3 is out of range for size 3");
  CHECK_THROWS_AS(v.insert(v.end() + 1, 0), std::out_of_range);
  CHECK_THROWS_AS(v.erase(v.end()), std::out_of_range);
  CHECK_THROWS_AS(v.erase(v.end(), v.begin()), std::out_of_range);
  CHECK_THROWS_AS(vector().pop_back(), std::out_of_range);
}

TEST_CASE_FIXTURE(survivor, "sizes that overflow") {
  for (const std::size_t size : {v.max_size() + 1, SIZE_MAX / 4 + 2, SIZE_MAX}) {
    CHECK_THROWS_AS(v.reserve(size), std::length_error);
    CHECK_THROWS_AS(v.resize(size), std::length_error);
    CHECK_THROWS_AS(v.assign(size, 0), std::length_error);
    CHECK_THROWS_AS(v.insert(v.begin(), size, 0), std::length_error);
    CHECK_THROWS_AS(vector(size, gc::no_init), std::length_error);
  }
  CHECK_THROWS_AS(v.assign(v.end(), v.begin()), std::length_error);
}

TEST_CASE_FIXTURE(survivor, "more than there is") {
  constexpr std::size_t too_many = std::size_t{1} << 58U;
  try {
    v.resize(too_many);
    FAIL("nothing was thrown");
  } catch (const gc::out_of_memory& error) {
    CHECK(error.requested_bytes() == too_many * sizeof(int));
    CHECK(error.free_bytes() > 0);
    CHECK(test::contains(error.what(), "gpucontainers: out of device memory: asked for " +
                                           std::to_string(error.requested_bytes()) +
                                           " bytes with " + std::to_string(error.free_bytes()) +
                                           " bytes free (device 0); the largest holders are "));
  }
  CHECK_THROWS_AS(v.assign(too_many, 0), std::bad_alloc);
}

#if GPUCONTAINERS_CUDA_BACKEND
TEST_CASE_FIXTURE(survivor, "a request that just fails leaves the memory to others" *
                                doctest::test_suite("whole GPU")) {
  const std::size_t bytes = gc::detail::backend::free_device_bytes() + (std::size_t{1} << 30U);
  CHECK_THROWS_AS(v.reserve(bytes / sizeof(int)), gc::out_of_memory);
  CHECK(gc::device_pool::current().statistics().reserved <= 64U << 20U);
}
#endif

TEST_CASE_FIXTURE(survivor, "a source that throws") {
  const std::list<unreadable> few(2);
  const std::list<unreadable> many(50);
  CHECK_THROWS_AS(v.insert_range(v.begin() + 1, few), std::runtime_error);
  CHECK_THROWS_AS(v.insert_range(v.begin() + 1, many), std::runtime_error);
  CHECK_THROWS_AS(v.append_range(few), std::runtime_error);
  CHECK_THROWS_AS(v.assign_range(many), std::runtime_error);
}
