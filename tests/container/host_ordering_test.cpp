// The ordering rule for memory that the CPU touches, against work that is still running.
#include <optional>

#include "support/slow_work.hpp"
#include "support/test.hpp"

using test::ints;

#define VECTORS gc::pinned_vector<int>, gc::universal_vector<int>

constexpr std::size_t vector_size = 1000;

TEST_CASE_TEMPLATE("transfers are queued in both directions", V, VECTORS) {
  const gc::stream stream(gc::non_blocking);
  const V source(stream, vector_size, 1);
  V result(stream, vector_size);
  gc::device_vector<int> v(stream, vector_size);
  test::hold(stream);
  v = source;
  result = v;
  CHECK(test::is_still_held(stream));
  result.synchronize();
  CHECK(result.back() == 1);
}

TEST_CASE_TEMPLATE("growing waits for the work on the vector's stream", V, VECTORS) {
  const gc::stream stream(gc::non_blocking);
  V v(stream, vector_size);
  { const V warms_the_pool(2 * vector_size); }
  test::fill_late(stream, &v[0], vector_size, 1);
  v.push_back(2);
  CHECK(v[vector_size - 1] == 1);
}

TEST_CASE_TEMPLATE("what the CPU reads or replaces in bulk has arrived first", V, VECTORS) {
  const gc::stream stream(gc::non_blocking);
  V v(stream, vector_size);
  test::fill_late(stream, &v[0], vector_size, 1);
  CHECK(gc::host_vector<int>(v)[0] == 1);
  test::fill_late(stream, &v[0], vector_size, 2);
  CHECK(v == ints(vector_size, 2));
  test::fill_late(stream, &v[0], vector_size, 3);
  v.assign(vector_size, 4);
  stream.synchronize();
  CHECK(v[0] == 4);
}

TEST_CASE_TEMPLATE("a block stays intact under a library call on another stream", V, VECTORS) {
  const gc::stream own(gc::non_blocking);
  const gc::stream other(gc::non_blocking);
  gc::device_vector<int> v(other, vector_size);
  for (const bool is_ordered : {true, false}) {
    CAPTURE(is_ordered);
    std::optional<V> source(std::in_place, vector_size, 1);
    if (is_ordered) source->set_stream(own);
    test::hold(other);
    v = *source;
    source.reset();
    const V reusing(vector_size, 2);
    CHECK(v.back() == 1);
  }
}

TEST_CASE_TEMPLATE("a stream's order with the default stream covers frees and the CPU too", V,
                   VECTORS) {
  const gc::stream stream;
  const gc::stream_ref legacy;
  gc::device_vector<int> result(vector_size);
  {
    V source(stream, vector_size, 1);
    test::copy_late(legacy, result.data().get(), &source[0], vector_size);
  }
  V v(stream, vector_size, 2);
  CHECK(result.back() == 1);

  test::copy_late(legacy, result.data().get(), &v[0], vector_size);
  v.assign(vector_size, 3);
  CHECK(result.back() == 2);
  test::fill_late(legacy, &v[0], vector_size, 4);
  v.push_back(5);
  CHECK(v[0] == 4);
}
