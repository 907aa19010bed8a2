// The ordering rule for real Thrust calls, whoever runs them and however their policy is spelled.
#include <thrust/binary_search.h>
#include <thrust/copy.h>
#include <thrust/count.h>
#include <thrust/fill.h>
#include <thrust/iterator/iterator_adaptor.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/merge.h>
#include <thrust/partition.h>
#include <thrust/reverse.h>
#include <thrust/sort.h>

#include "support/late_calls.hpp"

namespace ordered_calls {

using vector = gc::device_vector<int>;

struct is_at_least {
  int least;

  __host__ __device__ bool operator()(int value) const { return value >= least; }
};

struct stream_allocator {
  using value_type = char;

  char* allocate(std::ptrdiff_t bytes) {
    ++live;
    ++calls;
    return static_cast<char*>(
        gc::device_pool::current().allocate(stream, static_cast<std::size_t>(bytes)));
  }
  void deallocate(char* block, std::size_t bytes) {
    --live;
    gc::device_pool::current().deallocate(stream, block, bytes);
  }

  gc::stream_ref stream;
  int live = 0;
  int calls = 0;
};

/// Each check runs twice, since the first loads its kernels, and that may wait.
struct two_streams {
  template <class Check>
  void after_late_fill(const Check& check) {
    for (const int value : {1, 2}) {
      test::launch_fill(a, value);
      check(value);
    }
  }

  static constexpr auto width = static_cast<std::ptrdiff_t>(test::width);
  gc::stream s{gc::non_blocking};
  gc::stream t{gc::non_blocking};
  vector a{s, test::width};
  vector b{t, 2 * test::width};
};

TEST_CASE_FIXTURE(two_streams, "a Thrust call follows its sources") {
  after_late_fill([&](int value) { CHECK(thrust::count(a.begin(), a.end(), value) == width); });
  after_late_fill([&](int value) {
    thrust::merge(b.policy(), a.begin(), a.end(), a.rbegin(), a.rend(), b.begin());
    CHECK(b == test::ints(b.size(), value));
  });
  after_late_fill([&](int value) {
    thrust::fill(thrust::cuda::par_nosync.on(t), b.begin(), b.end(), a[0]);
    CHECK(b.back() == value);
  });
  after_late_fill([&](int value) {
    thrust::fill(b.policy(), b.begin(), b.end(), a.view()[0]);
    CHECK(b.back() == value);
  });
  after_late_fill(
      [&](int value) { CHECK(thrust::upper_bound(a.begin(), a.end(), value - 1) == a.begin()); });
  after_late_fill([&](int value) {
    CHECK(thrust::partition(b.policy(), a.begin(), a.end(), is_at_least{value}) == a.end());
  });
  after_late_fill([&](int value) {
    std::vector<long> converted(a.size());
    thrust::copy(a.begin(), a.end(), converted.begin());
    CHECK(converted.back() == value);
  });
  after_late_fill([&](int value) {
    test::ints fetched(a.size());
    thrust::copy(b.policy(), a.begin(), a.end(), fetched.begin());
    CHECK(fetched.back() == value);
  });
}

TEST_CASE_FIXTURE(two_streams, "a Thrust call holds back its results' containers") {
  after_late_fill([&](int value) {
    thrust::copy(a.policy(), a.begin(), a.end(), b.begin());
    CHECK(b[0] == value);
  });
  gc::universal_vector<int> u(t, test::width);
  after_late_fill([&](int value) {
    thrust::copy(a.policy(), a.begin(), a.end(), u.begin());
    thrust::fill(u.policy(), u.begin(), u.end() - 1, value);
    CHECK((value == 1 || test::is_still_held(s)));
    for (const int each : u) CHECK(each == value);
  });
}

TEST_CASE_TEMPLATE("Thrust's calls on another stream are ordered with every container", C,
                   WRITABLE_CONTAINERS) {
  const gc::stream own(gc::non_blocking);
  const gc::stream other(gc::non_blocking);
  const auto policy = thrust::cuda::par_nosync.on(other);
  auto container = test::filled<C>(0, own);
  vector late(other, test::width);
  for (const int value : {1, 3}) {
    test::launch_fill(test::writable(container), value);
    const auto ints = test::writable(container);
    CHECK(thrust::count(policy, ints.begin(), ints.end(), value) == two_streams::width);
    test::launch_fill(late, value + 1);
    thrust::reverse_copy(policy, late.begin(), late.end(), ints.begin());
    CHECK(test::starts_with(container, value + 1));
  }
}

TEST_CASE_FIXTURE(two_streams, "a policy with an allocator is ordered, and keeps its allocator") {
  stream_allocator allocator{t};
  after_late_fill([&](int value) {
    const auto pairs = thrust::make_zip_iterator(a.begin(), b.begin());
    b[0] = -1;
    thrust::sort(thrust::cuda::par_nosync(allocator).on(t), pairs, pairs + width);
    CHECK(thrust::count(thrust::cuda::par(allocator).on(t), a.begin(), a.end(), value) == width);
  });
  CHECK(allocator.calls >= 2);
  CHECK(allocator.live == 0);
}

TEST_CASE_FIXTURE(two_streams, "a graph refers to the containers of its Thrust calls") {
  const gc::graph step =
      gc::capture(t, [&] { thrust::copy(b.policy(), a.rbegin(), a.rend(), b.begin()); });
  after_late_fill([&](int value) {
    step.launch();
    CHECK(b[0] == value);
  });
  a.resize(1000);
  CHECK_THROWS_AS(step.launch(), std::logic_error);
}

}  // namespace ordered_calls

namespace {

/// Only its base class has our iterator in its name.
class users_iterator
    : public thrust::iterator_adaptor<users_iterator, gc::device_vector<int>::iterator> {
 public:
  using iterator_adaptor::iterator_adaptor;
};

}  // namespace

TEST_CASE("a user's own adaptor gets the edges of the container under it") {
  const gc::stream own(gc::non_blocking);
  const gc::stream other(gc::non_blocking);
  gc::device_vector<int> v(own, 100);
  const users_iterator first(v.begin());
  for (const int value : {1, 3}) {
    test::fill_late(own, v.data().get(), 100, value);
    CHECK(thrust::count(first, first + 100, value) == 100);
    test::hold(other);
    thrust::fill(thrust::cuda::par_nosync.on(other), first, first + 100, value + 1);
    CHECK(v.back() == value + 1);
  }
}

TEST_CASE_TEMPLATE("a mirror's host access follows a Thrust call on its host span", Mirror,
                   gc::mirrored_vector<int>, gc::mirrored_vector<int, gc::managed_allocator<int>>) {
  const gc::stream stream(gc::non_blocking);
  for (const std::size_t count : {10U, 100'000U, 10'000'000U}) {
    CAPTURE(count);
    gc::device_vector<int> v(stream, count, 1);
    Mirror m(count, 0);
    const auto held = [&](const auto& span) { return test::hold(stream), span; };

    thrust::copy(v.policy(), v.begin(), v.end(), held(m.host_write()).begin());
    CHECK(m.host_read().back() == 1);

    const auto written = held(m.host_write());
    thrust::fill(v.policy(), written.begin(), written.end(), 2);
    CHECK(m.host_read().back() == 2);

    const auto read = held(m.host_read());
    thrust::copy(v.policy(), read.begin(), read.end(), v.begin());
    m.host_write().back() = 3;
    CHECK(v.back() == 2);

    thrust::copy_n(v.policy(), held(m.host_read()).data(), count, v.begin());
    m.host_write().back() = 4;
    CHECK(v.back() == 3);
  }
}
