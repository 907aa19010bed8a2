// Thrust's calls over pointers and its own vectors, which the target hands to the library.
#include <thrust/copy.h>
#include <thrust/count.h>
#include <thrust/device_vector.h>
#include <thrust/fill.h>
#include <thrust/for_each.h>
#include <thrust/host_vector.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/system_error.h>

#include "neighbours/users_systems.hpp"

/// Its `==` is not const, and only a kernel can call it.
struct device_compared : thrust::counting_iterator<int> {
  using counting_iterator::counting_iterator;

  __device__ bool operator==(const device_compared& other) { return **this == *other; }
  __host__ __device__ device_compared operator+(difference_type steps) const {
    return device_compared(**this + static_cast<int>(steps));
  }
};

namespace {

constexpr int count = systems::count;

__global__ void sum_in_kernel(int* first) {
  const auto buffer = thrust::get_temporary_buffer<int>(thrust::device, 4).first;
  thrust::fill_n(thrust::device, buffer.get(), 4, 5);
  *first = thrust::reduce(thrust::device, buffer.get(), buffer.get() + 4);
  thrust::return_temporary_buffer(thrust::device, buffer, 4);
}

struct write_seven {
  int* to;

  __device__ void operator()(int i) const { to[i] = 7; }
};

int* temporary_ints(std::ptrdiff_t length) {
  return thrust::get_temporary_buffer<int>(thrust::device, length).first.get();
}

}  // namespace

TEST_CASE("the library runs calls over pointers, device_ptr and Thrust's vectors") {
  thrust::device_vector<int> v(count, 1);
  int* const p = v.data().get();
  const auto check = [](const auto& sum) {
    CHECK(test::library_waits_in([&] { return sum(); }) == 1);
    CHECK(sum() == count);
  };
  check([&] { return thrust::reduce(v.begin(), v.end()); });
  check([&] { return thrust::reduce(v.data(), v.data() + count); });
  check([&] { return thrust::reduce(thrust::device, p, p + count); });
  check([&] { return thrust::reduce(thrust::cuda::par_nosync.on(nullptr), p, p + count); });
  CHECK(test::pool_peak_of([&] { thrust::inclusive_scan(thrust::device, p, p + count, p); }) != 0);
  CHECK(v.back() == count);
}

TEST_CASE("a call follows its own stream, and waits for no other") {
  const gc::stream own(gc::non_blocking);
  const gc::stream other(gc::non_blocking);
  thrust::device_vector<int> v(std::size_t{count} * 100);
  int* const p = v.data().get();
  const auto scan_ones = [&](auto policy, int length) {
    test::fill_late(own, p, static_cast<std::size_t>(length), 1);
    thrust::inclusive_scan(policy, p, p + length, p);
  };
  for (const int length : {100, count, 100 * count}) {
    CAPTURE(length);
    // Loading a kernel may wait for the device.
    scan_ones(thrust::cuda::par.on(own), length);
    const test::held_stream held(other);
    scan_ones(thrust::cuda::par.on(own), length);
    CHECK(own.is_done());
    CHECK(v[static_cast<std::size_t>(length) - 1] == length);
    scan_ones(thrust::cuda::par_nosync.on(own), length);
    CHECK(test::is_still_held(own));
    own.synchronize();
    CHECK(v[static_cast<std::size_t>(length) - 1] == length);
    CHECK(test::is_still_held(other));
  }
}

TEST_CASE("a call that names no container waits in a scope") {
  thrust::device_vector<int> v(10);
  const gc::stream_scope scope;
  const device_compared indices(0);
  test::hold(nullptr);
  thrust::for_each(indices, indices + 10, write_seven{v.data().get()});
  CHECK(cudaStreamQuery(nullptr) == cudaSuccess);
  CHECK(thrust::count(v.begin(), v.end(), 7) == 10);
}

TEST_CASE("calls from a kernel and on the CPU are left alone") {
  thrust::device_vector<int> v(1);
  sum_in_kernel<<<1, 1>>>(v.data().get());
  CHECK(v[0] == 20);
  const test::ints numbers = test::iota(100);
  CHECK(test::library_waits_in([&] {
          CHECK(thrust::reduce(numbers.data(), numbers.data() + 100) == 4950);
          CHECK(thrust::reduce(thrust::seq, numbers.begin(), numbers.end()) == 4950);
        }) == 0);
}

TEST_CASE("copies between the host and Thrust's vector follow the default stream") {
  for (const std::size_t length : test::transfer_counts<int>()) {
    CAPTURE(length);
    const test::ints numbers = test::iota(length);
    thrust::device_vector<int> v(length);
    const test::held_stream held(nullptr, true);
    thrust::copy(numbers.begin(), numbers.end(), v.begin());
    const thrust::host_vector<int> back = v;
    CHECK(std::equal(numbers.begin(), numbers.end(), back.begin()));
    v[length - 1] = -1;
    CHECK(v.back() == -1);
  }
}

TEST_CASE("small numbers are filled through a pointer to any memory that a kernel can write") {
  thrust::device_vector<char> bytes(1001);
  thrust::fill_n(thrust::device, bytes.data().get() + 1, 999, 3);
  CHECK(thrust::count(bytes.begin(), bytes.end(), 3) == 999);
  gc::pinned_vector<short> pinned(1001);
  thrust::fill_n(thrust::device, pinned.data() + 1, 999, 300);
  CHECK(std::count(pinned.begin(), pinned.end(), 300) == 999);
}

TEST_CASE("as in Thrust, a call throws an error of the program's, and a copy clears it") {
  thrust::device_vector<int> v(3, 1);
  const auto fail = [] { sum_in_kernel<<<1, 5000>>>(nullptr); };
  fail();
  CHECK_THROWS_AS(thrust::reduce(v.begin(), v.end()), thrust::system_error);
  fail();
  thrust::copy(v.begin(), v.begin() + 1, v.begin() + 1);
  CHECK(thrust::reduce(v.begin(), v.end()) == 3);
  fail();
  const test::ints twos(3, 2);
  thrust::copy(twos.begin(), twos.end(), v.begin());
  CHECK(thrust::reduce(v.begin(), v.end()) == 6);
}

TEST_CASE("a program's temporary buffer is reused, and is outside the pool while it is out") {
  gc::device_pool::current().release();
  for (const std::ptrdiff_t length : {1, 1000, 300'000, 20'000'000}) {
    CAPTURE(length);
    const gc::pool_statistics before = gc::device_pool::current().statistics();
    int* const buffer = temporary_ints(length);
    CHECK(gc::device_pool::current().statistics().reserved == before.reserved);
    CHECK(test::pool_bytes_in_use() == before.in_use);
    thrust::return_temporary_buffer(thrust::device, buffer, length);
    if (test::has_caches())
      CHECK(gc::device_pool::current().statistics().reserved >=
            before.reserved + static_cast<std::size_t>(length) * sizeof(int));
    int* const again = temporary_ints(length);
    CHECK((again == buffer || !test::has_caches()));
    CHECK(cudaFree(again) == cudaSuccess);
  }
  CHECK(temporary_ints(0) == nullptr);
  CHECK_THROWS_AS(temporary_ints(std::ptrdiff_t{1} << 50), std::bad_alloc);
  CHECK_THROWS_AS(temporary_ints(-1), std::bad_alloc);
}

TEST_CASE("memory that is no cudaMalloc block goes back to the driver") {
  gc::device_pool::current().release();
  int* managed = nullptr;
  int* pooled = nullptr;
  REQUIRE(cudaMallocManaged(&managed, 4096) == cudaSuccess);
  REQUIRE(cudaMallocAsync(&pooled, 4096, nullptr) == cudaSuccess);
  REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
  thrust::return_temporary_buffer(thrust::device, managed, 1024);
  thrust::return_temporary_buffer(thrust::device, pooled, 1024);
  CHECK(gc::device_pool::current().statistics().reserved == 0);
}

TEST_CASE("whatever a system overloads is called, and the library runs its other calls") {
  thrust::device_vector<int> ones(count, 1);
  systems::check_every_system(ones.data().get(), ones.data().get());
}
