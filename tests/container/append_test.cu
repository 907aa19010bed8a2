#include <thrust/execution_policy.h>
#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>

#include <algorithm>

#include "support/test.hpp"

using std::size_t;
using test::ints;

namespace {

/// Pushes from divergent branches and loops, and leaves whole stretches of threads idle.
struct emit {
  gc::appender<int> out;

  GPUCONTAINERS_HOST_DEVICE static int copies(int i) { return i / 1500 % 3 == 1 ? 0 : i % 4; }
  GPUCONTAINERS_HOST_DEVICE void operator()(int i) const {
    for (int copy = 0; copy < copies(i); ++copy) out.push_back(i);
  }
};

struct split {
  gc::appender<int> sides[2];

  GPUCONTAINERS_HOST_DEVICE void operator()(int i) const { sides[i % 2].push_back(i); }
};

ints emitted_by(int threads) {
  ints result;
  for (int i = 0; i < threads; ++i) result.insert(result.end(), size_t(emit::copies(i)), i);
  return result;
}

template <class Vector>
size_t run(Vector& v, int threads) {
  return gc::append_on_device(v, [&](gc::appender<int> out) {
    thrust::for_each_n(v.policy(), thrust::counting_iterator<int>(0), threads, emit{out});
  });
}

template <class Vector>
ints sorted(const Vector& v) {
  ints result = v;
  std::sort(result.begin(), result.end());
  return result;
}

}  // namespace

static_assert(std::is_trivially_copyable_v<gc::appender<int>>);

TEST_CASE_TEMPLATE("every value arrives once, whether the room is exact or ample", V,
                   gc::device_vector<int>, gc::universal_vector<int>) {
  const gc::stream stream(gc::non_blocking);
  for (const int threads : {0, 2, 171, 1500, 100'000}) {
    for (const size_t spare : {0U, 1U, 1'000'000U}) {
      CAPTURE(threads);
      CAPTURE(spare);
      ints expected = emitted_by(threads);
      V v(stream, {-1});
      v.reserve(1 + expected.size() + spare);
      CHECK(run(v, threads) == expected.size());
      CHECK(v[0] == -1);
      expected.insert(expected.begin(), -1);
      CHECK((sorted(v) == expected));
    }
  }
}

TEST_CASE("overflow writes nothing out of bounds and says what was needed") {
  const size_t needed = 1 + emitted_by(50'000).size();
  for (const size_t capacity : {size_t{1}, size_t{700}, needed - 1}) {
    gc::device_vector<int> guarded(capacity + 20'000, -7);
    gc::device_vector<int> v;
    v.adopt(guarded.data().get(), capacity, [](int* /*borrowed*/) {});
    v.resize(1);
    try {
      run(v, 50'000);
      FAIL("nothing was thrown");
    } catch (const gc::append_overflow& error) {
      CHECK(error.needed() == needed);
    }
    CHECK(test::values(v) == ints{-7});
    CHECK((gc::to_host(guarded.view().subspan(capacity)) == ints(20'000, -7)));
    v.reserve(needed);
    CHECK(run(v, 50'000) == needed - 1);
  }
}

TEST_CASE("the lanes of one warp append to different vectors") {
  gc::device_vector<int> even;
  gc::device_vector<int> odd;
  even.reserve(500);
  odd.reserve(500);
  gc::append_on_device(even, [&](gc::appender<int> first) {
    gc::append_on_device(odd, [&](gc::appender<int> second) {
      thrust::for_each_n(thrust::device, thrust::counting_iterator<int>(0), 1000,
                         split{{first, second}});
    });
  });
  CHECK((sorted(odd) == gc::to_host(gc::strided(test::iota(1000, 1), 2))));
  CHECK(sorted(even).back() == 998);
}
