#include <sstream>
#include <thread>

#include "support/test.hpp"

namespace {

template <class Action>
gc::activity activity_of(const Action& action) {
  const gc::activity before = gc::thread_activity();
  action();
  return gc::thread_activity() - before;
}

}  // namespace

TEST_CASE("the counters tell a loop over elements from one transfer") {
  gc::device_vector<int> v = test::iota(100);
  const gc::activity loop =
      activity_of([&] { CHECK(std::accumulate(v.begin(), v.end(), 0) == 4950); });
  CHECK(loop.element_reads == 100);
  CHECK(loop.waits == (test::on_gpu ? 100 : 0));
  CHECK(activity_of([&] { std::fill_n(v.begin(), 7, 1); }).element_writes == 7);

  std::ostringstream text;
  text << activity_of([&] { CHECK(gc::to_host(v).size() == 100); });
  CHECK(text.str() ==
        "1 transfers of 400 bytes, 1 waits, 0 edges, 0 element reads, 0 element writes");
}

TEST_CASE("queued work counts no wait, and another thread's work counts nothing") {
  const gc::stream stream;
  gc::device_vector<int> v(stream, 10);
  const gc::activity queued = activity_of([&] { const gc::device_vector<int> copy = v; });
  CHECK(queued.transfers == 1);
  CHECK(queued.waits == (test::on_gpu && !gc::device_pool::current().is_pooled() ? 1 : 0));
  CHECK(activity_of([&] { std::thread([&] { v[0] += 1; }).join(); }).element_reads == 0);
}

TEST_CASE_TEMPLATE("a blocking free waits for the device once", V, gc::device_vector<int>,
                   gc::device_vector<int, gc::device_malloc_allocator<int>>,
                   gc::device_vector<int, gc::virtual_allocator<int>>, gc::pinned_vector<int>,
                   gc::universal_vector<int>) {
  V v(10);
  const gc::activity before = gc::thread_activity();
  v = V();
  CHECK((gc::thread_activity() - before).waits == 1);
}
