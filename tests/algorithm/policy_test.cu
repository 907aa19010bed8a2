#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/fill.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>

#include <algorithm>
#include <deque>
#include <list>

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

TEST_CASE("calls that name no stream start the driver's pool only for what cannot be cached" *
          doctest::skip(!test::caches_device_memory())) {
  gc::device_pool& pool = gc::device_pool::current();
  pool.release();
  gc::device_vector<int> v = test::random_ints(1U << 20U, 1000, 3);
  thrust::sort(v.begin(), v.end());
  CHECK(gc::detail::backend::reserved_bytes(pool.get()) == 0);
  pool.set_retention_limit(0);
  thrust::sort(v.begin(), v.end());
  gc::stream_ref().synchronize();
  CHECK(pool.statistics().reserved == pool.statistics().in_use);
  pool.set_retention_limit(SIZE_MAX);
}

TEST_CASE("the pool also serves calls that mix in Thrust's iterators, or transform ours") {
  static constexpr int count = 10'000;
  const ints rising = test::iota(count);
  const ints falling(rising.rbegin(), rising.rend());
  gc::device_vector<int> keys = falling;
  thrust::device_vector<int> values = falling;
  CHECK(test::pool_peak_of([&] { thrust::sort_by_key(keys.begin(), keys.end(), values.begin()); }) >
        0);
  CHECK((gc::to_host(values) == rising));

  const auto negated = thrust::make_transform_iterator(keys.begin(), cuda::std::negate<int>{});
  const std::size_t scratch =
      test::pool_peak_of([&] { CHECK(thrust::reduce(negated, negated + count) == -49'995'000); });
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

TEST_CASE("thrust::copy under our policy reads and writes host ranges") {
  const gc::stream stream(gc::non_blocking);
  const test::ints expected = test::iota(50000);
  for (const bool is_ordered : {false, true}) {
    gc::device_vector<int> v(expected.size());
    if (is_ordered) v.set_stream(stream);
    const auto round_trip = [&](auto host) {
      test::hold(v.stream());
      CHECK(thrust::copy(v.policy(), host.begin(), host.end(), v.begin()) == v.end());
      std::fill(host.begin(), host.end(), 0);
      CHECK((thrust::copy(v.policy(), v.begin(), v.end(), host.begin()) == host.end()));
      CHECK(std::equal(host.begin(), host.end(), expected.begin()));
    };
    round_trip(expected);
    round_trip(std::vector<double>(expected.begin(), expected.end()));
    round_trip(std::deque<int>(expected.begin(), expected.end()));
    round_trip(std::list<int>(expected.begin(), expected.end()));

    test::ints host;
    thrust::copy_n(v.policy(), v.rbegin(), 3, std::back_inserter(host));
    CHECK(host == test::ints{49999, 49998, 49997});
    thrust::copy(v.policy(), host.rbegin(), host.rend(), v.data().get());
    thrust::copy_n(v.policy(), v.data().get(), 2, host.data());
    thrust::copy_n(v.policy(), expected.data() + 7, 1, host.data() + 2);
    CHECK(host == test::ints{49997, 49998, 7});
  }
}

TEST_CASE("thrust::copy between raw device addresses is still queued") {
  const gc::stream stream(gc::non_blocking);
  gc::device_vector<int> v(stream, {1, 2, 0, 0});
  int* const first = v.data().get();
  thrust::copy(v.policy(), first, first + 1, first + 2);  // Loading a kernel may wait.
  test::hold(stream);
  thrust::copy(v.policy(), first, first + 2, first + 2);
  CHECK(test::is_still_held(stream));
  CHECK(v == test::ints{1, 2, 1, 2});
}
