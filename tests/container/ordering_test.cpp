// The ordering rule, against work that is still running.
#include <optional>

#include "support/slow_work.hpp"
#include "support/test.hpp"

using vector = gc::device_vector<int>;
using test::ints;
using test::values;

namespace {

constexpr std::size_t count = 1000;

struct two_streams {
  gc::stream first{gc::non_blocking};
  gc::stream second{gc::non_blocking};
};

void fill_late(vector& v, int value) {
  test::fill_late(v.stream(), v.data().get(), v.size(), value);
}

}  // namespace

TEST_CASE("a blocking call has finished when it returns") {
  vector v(count);
  const auto finishes = [&](const auto& call) {
    test::hold(v.stream());
    call();
    return v.stream().is_done();
  };
  CHECK(finishes([&] { v.assign(count, 1); }));
  CHECK(finishes([&] { v[0] = 2; }));
  CHECK(finishes([&] { v[1] = v[0]; }));
  CHECK(finishes([&] { v.erase(v.begin()); }));
  CHECK(finishes([&] { v.push_back(3); }));
  CHECK(finishes([&] { v.reserve(2 * count); }));
}

TEST_CASE_FIXTURE(two_streams, "a blocking vector waits for the whole device before it frees") {
  vector result(count);
  {
    const vector temporary(count, 5);
    test::copy_late(first, result.data().get(), temporary.data().get(), count);
  }
  const vector reusing(count, 6);
  CHECK(first.is_done());
  CHECK(values(result) == ints(count, 5));
}

TEST_CASE_FIXTURE(two_streams, "stream-ordered calls and frees do not wait") {
  const auto work = [&] {
    vector v(first, count, 1);
    v.push_back(0x01020304);
    v.insert(v.begin(), 3, 2);
    v.erase(v.begin());
    v[1] = v.back();
    v.shrink_to_fit();
    vector copy = v;
    copy.set_stream(second);
    v = std::move(copy);
    return v;
  };
  const ints expected = work();  // Also warms the pool up, since growing it may wait.
  test::hold(first);
  const vector result = work();
  CHECK(test::is_still_held(first));
  CHECK(values(result) == expected);
}

TEST_CASE_FIXTURE(two_streams, "host values have been read when a queued call returns") {
  gc::device_vector<double> v(first);
  v.reserve(2 * count);
  test::hold(first);
  std::vector<double> source(count, 0.1);
  double value = 0.2;
  v.assign(source.begin(), source.end());
  v.push_back(value);
  CHECK(test::is_still_held(first));
  source.assign(count, 9);
  value = 9;
  CHECK(v.front() == 0.1);
  CHECK(v.back() == 0.2);
}

TEST_CASE_FIXTURE(two_streams, "a host read waits for the vector's stream and no other") {
  vector v(first, count);
  fill_late(v, 1);
  CHECK(v[1] == 1);
  fill_late(v, 2);
  CHECK(*v.crbegin() == 2);
  fill_late(v, 3);
  CHECK(v.view().subspan(5)[0] == 3);
  fill_late(v, 4);
  CHECK(v == ints(count, 4));
  test::hold(second);
  CHECK(v.front() == 4);
  CHECK(test::is_still_held(second));
}

TEST_CASE_FIXTURE(two_streams, "a copy waits for the source's earlier work") {
  vector source(first, count);
  fill_late(source, 1);
  CHECK(values(vector(second, source)) == ints(count, 1));
  fill_late(source, 2);
  vector blocking;
  blocking = source;
  CHECK(values(blocking) == ints(count, 2));
  vector other(second, count);
  fill_late(source, 3);
  other[0] = source[0];
  CHECK(other[0] == 3);
}

TEST_CASE_FIXTURE(two_streams, "the source's later work and its free wait for a copy") {
  std::optional<vector> source(std::in_place, first, count, 1);
  vector copy(second, count);
  test::hold(second);
  copy = *source;
  source->assign(count, 2);
  CHECK(values(copy) == ints(count, 1));

  test::hold(second);
  copy = *source;
  source.reset();
  const vector reusing(first, count, 3);
  CHECK(values(copy) == ints(count, 2));

  vector blocking(count, 4);
  test::hold(second);
  copy = blocking;
  blocking.assign(count, 5);
  CHECK(values(copy) == ints(count, 4));
}

TEST_CASE_FIXTURE(two_streams, "changing the stream carries the queued work along") {
  vector v(first, count);
  fill_late(v, 1);
  v.set_stream(second);
  CHECK(v[0] == 1);
  fill_late(v, 2);
  vector assigned(first);
  assigned = std::move(v);
  CHECK(assigned[0] == 2);
  fill_late(assigned, 3);
  vector constructed(second, std::move(assigned));
  CHECK(constructed[0] == 3);
  fill_late(constructed, 4);
  constructed.set_blocking();
  CHECK(second.is_done());
  CHECK(constructed.stream() == gc::stream_ref());
}

TEST_CASE_FIXTURE(two_streams, "construction inherits the stream, assignment keeps it") {
  vector ordered(first, 1);
  vector blocking(1);
  CHECK(vector(ordered).stream() == first.get());
  blocking = ordered;
  CHECK_FALSE(blocking.is_stream_ordered());
  test::hold(first);
  blocking = vector(first, 2);
  CHECK_FALSE(blocking.is_stream_ordered());
  CHECK(first.is_done());
  ordered = vector(3);
  CHECK(ordered.stream() == first.get());
  swap(ordered, blocking);
  CHECK(blocking.stream() == first.get());
  CHECK_FALSE(ordered.is_stream_ordered());
  CHECK(vector(std::move(blocking)).stream() == first.get());
}

TEST_CASE_TEMPLATE("an 8-byte write takes its turn in a busy stream", V,
                   gc::device_vector<std::uint64_t>,
                   gc::device_vector<std::uint64_t, gc::virtual_allocator<std::uint64_t>>) {
  constexpr std::uint64_t word = 0x0102'0304'0506'0708;
  const gc::stream stream(gc::non_blocking);
  V v(stream, 2);
  v.reserve(3);
  test::hold(stream);
  v.assign(2, 1);
  v[1] = word;
  v.push_back(word + 1);
  CHECK(test::is_still_held(stream));
  CHECK(gc::to_host(v) == std::vector<std::uint64_t>{1, word, word + 1});
}
