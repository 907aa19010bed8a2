#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/fill.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>

#include <algorithm>

#include "support/slow_work.hpp"
#include "support/test.hpp"

using test::ints;

TEST_CASE("calls without a policy take scratch memory from the pool and give it back") {
  ints expected = test::random_ints(1U << 17U, 1000, 3);
  gc::device_vector<int> v = expected;
  const std::size_t before = test::pool_bytes_in_use();
  CHECK(test::pool_peak_of([&] { thrust::sort(v.begin(), v.end()); }) > 0);
  if (test::on_gpu) {
    CHECK(test::pool_peak_of([&] { return thrust::reduce(v.begin(), v.end()); }) > 0);
    gc::device_vector<int> sums(v.size());
    CHECK(test::pool_peak_of([&] { thrust::inclusive_scan(v.begin(), v.end(), sums.begin()); }) >
          0);
  }
  CHECK(test::pool_bytes_in_use() == before);
  std::sort(expected.begin(), expected.end());
  CHECK(test::values(v) == expected);
}

TEST_CASE("the pool also serves calls that mix in Thrust's iterators, or transform ours") {
  gc::device_vector<int> keys{3, 1, 2};
  thrust::device_vector<int> values(ints{30, 10, 20});
  CHECK(test::pool_peak_of([&] { thrust::sort_by_key(keys.begin(), keys.end(), values.begin()); }) >
        0);
  CHECK(gc::to_host(values) == ints{10, 20, 30});

  const auto negated = thrust::make_transform_iterator(keys.begin(), cuda::std::negate<int>{});
  const std::size_t scratch =
      test::pool_peak_of([&] { CHECK(thrust::reduce(negated, negated + 3) == -6); });
  CHECK((scratch > 0 || !test::on_gpu));
}

TEST_CASE("the policies run on their stream with pooled scratch; only par waits") {
  const gc::stream stream(gc::non_blocking);
  gc::device_vector<int> v(stream, test::random_ints(1U << 17U, 1000, 4));
  int* const raw = v.data().get();
  // The first run loads the kernels, which waits.
  CHECK(test::pool_peak_of([&] { thrust::sort(gc::par(stream), raw, raw + v.size()); }) > 0);
  thrust::inclusive_scan(v.policy(), v.begin(), v.end(), v.begin());

  test::fill_late(stream, raw, v.size(), 2);
  thrust::inclusive_scan(gc::par_nosync(stream), v.begin(), v.end(), v.begin());
  thrust::sort(v.policy(), raw, raw + v.size());
  CHECK(test::is_still_held(stream));
  CHECK(v.back() == 1 << 18);

  test::hold(stream);
  thrust::fill(gc::par(stream), v.begin(), v.end(), 1);
  CHECK(stream.is_done());
  CHECK(thrust::reduce(v.policy(), v.begin(), v.end()) == 1 << 17);
}

TEST_CASE("a blocking vector's policy waits") {
  gc::device_vector<int> v(8);
  test::hold(v.stream());
  thrust::fill(v.policy(), v.begin(), v.end(), 1);
  CHECK(v.stream().is_done());
}
