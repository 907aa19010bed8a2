// A program that extends Thrust: with a system, an allocator or a specialised comparison.
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/logical.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>

#include <algorithm>

#include "neighbours/users_systems.hpp"

using two_keys = cuda::std::tuple<short, unsigned>;

/// By the second member alone.
template <>
struct cuda::std::less<two_keys> {
  __host__ __device__ bool operator()(const two_keys& a, const two_keys& b) const {
    return get<1>(a) < get<1>(b);
  }
};

namespace users {

template <class Derived>
struct system : thrust::cuda::execution_policy<Derived> {
  int calls = 0;
};

struct tag final : system<tag> {
  tag() = default;
  tag(const tag&) = delete;
  tag& operator=(const tag&) = delete;
};

template <class Derived, class It, class T, class Op>
T reduce(system<Derived>& self, It first, It last, T init, Op op) {
  ++self.calls;
  return thrust::reduce(thrust::cuda::par, first, last, init, op);
}

template <class Derived, class It, class Predicate>
It find_if(system<Derived>& self, It first, It last, Predicate predicate) {
  ++self.calls;
  return thrust::find_if(thrust::cuda::par, first, last, predicate);
}

/// Gives blocks that are aligned to one byte.
struct odd_allocator {
  using value_type = char;

  char* allocate(std::ptrdiff_t bytes) {
    held += bytes;
    return gc::device_malloc<char>(static_cast<std::size_t>(bytes) + 1).get() + 1;
  }
  void deallocate(char* block, std::size_t bytes) {
    held -= static_cast<std::ptrdiff_t>(bytes);
    gc::device_free(gc::device_ptr<char>(block - 1));
  }

  std::ptrdiff_t held = 0;
};

struct tens_of {
  __host__ __device__ float operator()(int value) const { return floorf(float(value) / 10); }
};

}  // namespace users

TEST_CASE("a final system's overloads are called, behind the container's work") {
  const gc::stream stream(gc::non_blocking);
  gc::device_vector<int> v(stream, 100);
  users::tag system;
  for (const int value : {1, 2}) {
    system.calls = 0;
    test::fill_late(stream, v.data().get(), 100, value);
    CHECK(thrust::reduce(system, v.begin(), v.end(), 0, cuda::std::plus<>()) == 100 * value);
    CHECK(system.calls == 1);
    // Thrust builds this on `find_if`.
    test::fill_late(stream, v.data().get(), 100, 10 * value);
    CHECK(thrust::all_of(system, v.begin(), v.end(), test::is_above{10 * value - 1}));
    CHECK(system.calls == 2);
  }
}

TEST_CASE("whatever a system overloads is called, and the library runs its other calls") {
  gc::device_vector<int> ones(systems::count, 1);
  systems::check_every_system(ones.begin(), ones.data().get());
}

TEST_CASE("a specialised less orders a sort, at every size") {
  for (const std::size_t count : test::counts_around<char>(
           {100, test::threshold::tile_sorted_keys<8>, test::threshold::packed_radix_keys})) {
    CAPTURE(count);
    auto firsts = test::draw<short>(std::ptrdiff_t(count), {100});
    auto seconds = test::draw<unsigned>(std::ptrdiff_t(count), {1000, 0, 1, 1});
    const auto keys = thrust::make_zip_iterator(firsts.begin(), seconds.begin());
    thrust::sort(keys, keys + std::ptrdiff_t(count), cuda::std::less<two_keys>());
    const std::vector<unsigned> sorted = test::values(seconds);
    CHECK(std::is_sorted(sorted.begin(), sorted.end()));
  }
}

TEST_CASE("scratch memory need not be aligned") {
  users::odd_allocator allocator;
  for (const std::ptrdiff_t count : {100, 10'000, 1'000'000}) {
    CAPTURE(count);
    auto keys = test::draw<long long>(count, {1000});
    gc::device_vector<double> values(keys.size(), 1);
    const auto policy = thrust::cuda::par(allocator);
    thrust::sort_by_key(policy, keys.begin(), keys.end(), values.begin());
    CHECK(thrust::is_sorted(keys.begin(), keys.end()));
    CHECK(thrust::reduce(policy, values.begin(), values.end()) == double(count));
    CHECK(allocator.held == 0);
  }
}

TEST_CASE("reduce_by_key in place reads keys that are computed from the values") {
  for (const std::size_t count : {30U, 1000U}) {
    gc::device_vector<int> v(test::iota(count));
    gc::device_vector<float> tens(count / 10);
    const auto keys = thrust::make_transform_iterator(v.begin(), users::tens_of{});
    const auto ends = thrust::reduce_by_key(keys, keys + std::ptrdiff_t(count), v.begin(),
                                            tens.begin(), v.begin());
    REQUIRE(ends.first == tens.end());
    const test::ints expected = test::iota(count / 10);
    CHECK(test::values(tens) == std::vector<float>(expected.begin(), expected.end()));
    CHECK(v[2] == 245);
  }
}
