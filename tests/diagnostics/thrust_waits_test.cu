// What the library says of the waits of Thrust's calls, held against a busy stream.
#include <thrust/adjacent_difference.h>
#include <thrust/binary_search.h>
#include <thrust/count.h>
#include <thrust/find.h>
#include <thrust/merge.h>
#include <thrust/remove.h>
#include <thrust/scan.h>
#include <thrust/set_operations.h>
#include <thrust/sort.h>
#include <thrust/unique.h>

#include "support/report.hpp"
#include "support/slow_work.hpp"

namespace {

/// `call` is refused, and counts a wait, just if it does wait for a held stream.
template <class Call>
void check_waits(bool waits, gc::stream_ref stream, const Call& call) {
  // Loading a kernel waits for the device.
  call();
  {
    const test::held_stream held(stream, waits);
    const gc::activity before = gc::thread_activity();
    call();
    CHECK(((gc::thread_activity() - before).waits != 0) == waits);
    if (!waits) CHECK(test::is_still_held(stream));
  }
  const gc::no_wait_scope scope;
  CHECK(test::contains(test::message_of<std::logic_error>(call), "would wait") == waits);
  scope.check();
}

}  // namespace

TEST_CASE("a Thrust call waits if it fetches a result or its policy blocks" *
          doctest::skip(!test::has_caches())) {
  const gc::stream stream;
  const auto queued = gc::par_nosync(stream);
  gc::device_vector<int> v(stream, test::iota(100));
  gc::device_vector<int> out(stream, 200);
  const auto first = v.begin();
  const auto last = v.end();
  const auto to = out.begin();
  check_waits(false, stream, [&] { thrust::inclusive_scan(queued, first, last, to); });
  check_waits(false, stream, [&] { thrust::copy(queued, first, last, to); });
  check_waits(false, stream, [&] { thrust::sort(queued, first, last); });
  check_waits(false, stream, [&] { thrust::adjacent_difference(queued, first, last, to); });
  check_waits(false, stream, [&] { thrust::merge(queued, first, last, first, last, to); });
  check_waits(false, stream, [&] { thrust::lower_bound(queued, first, last, first, last, to); });
  check_waits(true, stream, [&] { return thrust::lower_bound(queued, first, last, 3); });
  check_waits(true, stream, [&] { return thrust::count(queued, first, last, 3); });
  check_waits(true, stream, [&] { return thrust::find(queued, first, last, 3); });
  check_waits(true, stream, [&] { return thrust::unique(queued, first, last); });
  check_waits(true, stream, [&] { return thrust::remove(queued, first, last, -1); });
  check_waits(true, stream, [&] { thrust::set_union(queued, first, last, first, last, to); });
  check_waits(true, stream, [&] { thrust::inclusive_scan(gc::par(stream), first, last, to); });
  check_waits(true, stream, [&] { thrust::inclusive_scan(first, last, to); });

  const gc::activity before = gc::thread_activity();
  thrust::inclusive_scan(first, last, to);
  CHECK((gc::thread_activity() - before).waits_in_thrust == 1);
  const gc::no_wait_scope scope;
  CHECK(test::message_of<std::logic_error>([&] { thrust::unique(queued, first, last); }) ==
        "gpucontainers: thrust::unique would wait in a no_wait_scope");
}

TEST_CASE("Thrust's scratch memory has the scope's label, and counts against the limit") {
  gc::device_vector<int> v(1 << 20);
  const gc::label_scope scope("sorting");
  thrust::sort(v.begin(), v.end());
  CHECK(test::row_of("sorting").peak >= v.size() * sizeof(int));
  CHECK(test::row_of("sorting").bytes == 0);
  gc::device_pool::current().set_memory_limit(test::pool_bytes_in_use() + 1000);
  CHECK_THROWS_AS(thrust::sort(v.begin(), v.end()), std::bad_alloc);
  gc::device_pool::current().set_memory_limit(SIZE_MAX);
}

TEST_CASE("a graph's memory is reported for as long as it lives") {
  const gc::stream stream;
  gc::device_vector<int> v(stream, 1000);
  const std::size_t before = test::reported_bytes();
  {
    const gc::graph step = gc::capture(stream, [&] {
      for (int round = 0; round < 2; ++round) {
        gc::device_vector<int> temporary(stream, 1024);
        temporary.set_label("in a graph");
        CHECK(test::reported_bytes() - before == 4096);
      }
      thrust::inclusive_scan(v.policy(), v.begin(), v.end(), v.begin());
    });
    CHECK(test::row_of("in a graph").bytes == 0);
    CHECK(test::row_of("(graph)").bytes >= 4096);
    CHECK(test::row_of("(graph)").bytes == test::reported_bytes() - before);
  }
  CHECK(test::reported_bytes() == before);
}

TEST_CASE("a converting copy of a stream-ordered vector waits for no other stream") {
  const gc::stream own;
  const gc::stream unrelated;
  gc::device_vector<int> v(own, 3);
  static_cast<void>(gc::device_vector<long>(v));
  test::fill_late(own, v.data().get(), 3, 4);
  const test::held_stream held(unrelated);
  const gc::device_vector<long> wider = v;
  CHECK(test::is_still_held(unrelated));
  test::held_stream::let_go();
  CHECK(test::values(wider) == std::vector<long>(3, 4));
}

namespace {
struct labelled_point {
  int x;
};
}  // namespace

TEST_CASE("a default label leaves out nvcc's name for an unnamed namespace") {
  const gc::device_vector<labelled_point> points(1);
  const std::string report = test::text_of(gc::report_memory());
  CHECK((test::contains(report, "labelled_point") && !test::contains(report, "_GLOBAL__N_")));
}
