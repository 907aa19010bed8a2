// The ordering rule for the CPU's access to pinned and managed containers.
#include <algorithm>
#include <functional>
#include <future>

#include "support/late_calls.hpp"

#define HOST_SIDE_VECTORS gc::pinned_vector<int>, gc::universal_vector<int>
#define HOST_SIDE_GRIDS                                    \
  gc::pitched_matrix<int, gc::pinned_allocator<int>>,      \
      gc::pitched_matrix<int, gc::managed_allocator<int>>, \
      gc::column_major_matrix<int, gc::managed_allocator<int>>

TEST_CASE_TEMPLATE("each read through a vector waits for a queued write", V, HOST_SIDE_VECTORS) {
  const gc::stream stream(gc::non_blocking);
  const std::function<int(V&)> reads[] = {
      [](V& v) { return v[1]; },
      [](const V& v) { return v.at(1); },
      [](V& v) { return v.front(); },
      [](const V& v) { return v.back(); },
      [](V& v) { return *v.begin().operator->(); },
      [](V& v) { return *typename V::const_iterator(v.end() - 1); },
      [](const V& v) { return *std::max_element(v.begin(), v.end()); },
      [](V& v) { return v.rbegin()[2]; },
      [](const V& v) { return std::stoi(test::text_of(v).substr(1)); },
      [](const V& v) { return gc::to_host(v)[0]; }};
  for (const bool is_ordered : {false, true}) {
    V v(test::width);
    if (is_ordered) v.set_stream(stream);
    int value = 0;
    for (const auto& read : reads) {
      const gc::device_vector<int> source(stream, test::width, ++value);
      CAPTURE(value);
      test::copy_as_thrust(stream, false, source.begin(), v.view().begin());
      CHECK(read(v) == value);
    }
  }
}

TEST_CASE_TEMPLATE("each write through a vector waits for a queued read", V, HOST_SIDE_VECTORS) {
  const gc::stream stream(gc::non_blocking);
  const std::function<void(V&)> writes[] = {[](V& v) { v[0] = 0; },
                                            [](V& v) { std::fill(v.begin(), v.end(), 0); },
                                            [](V& v) { v.assign(test::width, 0); },
                                            [](V& v) { v.clear(), v.push_back(0); },
                                            [](V& v) { v.resize(1), v.resize(2); },
                                            [](V& v) { gc::copy(test::ints(test::width), v); }};
  gc::device_vector<int> result(stream, test::width);
  for (const auto& write : writes) {
    V v(test::width, 1);
    test::copy_as_thrust(stream, false, std::as_const(v).view().begin(), result.begin());
    write(v);
    CHECK(test::starts_with(result, 1));
  }
}

TEST_CASE_TEMPLATE("the CPU waits for its container's work and nothing else", V,
                   HOST_SIDE_VECTORS) {
  const gc::stream stream(gc::non_blocking);
  V v(stream, test::width);
  gc::device_vector<int> source(stream, test::width, 1);
  v = source;
  const test::held_stream held(stream);
  CHECK(v[0] == 1);

  source = v;
  CHECK(std::as_const(v)[0] == 1);
  CHECK(*v.cbegin() == 1);

  v = source;
  gc::copy(source, v);
  gc::copy(v, source);
  CHECK(v.raw().data() == gc::detail::raw_address(v.data()));
  CHECK(v.view().size() == test::width);
  CHECK(test::is_still_held(stream));
}

TEST_CASE_TEMPLATE("the CPU waits for every stream, in every thread", V, HOST_SIDE_VECTORS) {
  const gc::stream streams[] = {gc::stream(gc::non_blocking), gc::stream(gc::non_blocking)};
  const gc::device_vector<int> ones(test::width, 1);
  V v(2 * test::width);
  test::hold(streams[0]);
  test::copy_as_thrust(streams[0], false, ones.begin(), v.view().begin());
  test::copy_as_thrust(streams[1], false, ones.begin(), v.view().last(test::width).begin());
  const auto sum = [&] { return std::accumulate(v.cbegin(), v.cend(), std::size_t{0}); };
  auto other_thread = std::async(std::launch::async, sum);
  CHECK(sum() == v.size());
  CHECK(other_thread.get() == v.size());
}

TEST_CASE_TEMPLATE("the CPU waits for work on a view that was converted for a kernel", V,
                   HOST_SIDE_VECTORS) {
  const gc::stream stream(gc::non_blocking);
  V v(stream, test::width);
  test::launch_fill(gc::device_span<int>(v), 1);
  CHECK(v[0] == 1);
}

TEST_CASE("the CPU waits for a universal vector whose memory a device vector has adopted") {
  const gc::stream stream(gc::non_blocking);
  gc::universal_vector<int> v(stream, test::width);
  gc::device_vector<int> alias;
  alias.adopt(v.raw().data(), v.size(), [](int* /*first*/) {});
  test::launch_fill(v.view(), 1);
  CHECK(v[0] == 1);
}

TEST_CASE("the iterator that a universal vector's insert returns waits for the copy") {
  const gc::stream stream(gc::non_blocking);
  const gc::device_vector<int> ones(stream, test::width, 1);
  gc::universal_vector<int> v(stream, test::width);
  v.clear();
  test::hold(stream);
  CHECK(*v.insert(v.end(), ones.begin(), ones.end()) == 1);
}

TEST_CASE_TEMPLATE("the CPU's access to a grid waits too", M, HOST_SIDE_GRIDS) {
  const gc::stream stream(gc::non_blocking);
  M m(stream, 8, 8);  // With no padding, which a host compiler fills by copies that wait.
  const auto fill_late = [&](int value) {
    test::hold(stream);
    gc::fill(m, value);
    CHECK(m.rows() == 8);
    CHECK(test::is_still_held(stream));
  };
  gc::fill(m, 0);  // Loading a kernel may wait.
  fill_late(1);
  CHECK(m(2, 4) == 1);
  fill_late(2);
  CHECK(std::as_const(m).at(0, 0) == 2);
  fill_late(3);
  CHECK(std::count(m.begin(), m.end(), 3) == 64);
}

TEST_CASE("a universal vector's iterator waits for work that was queued after it was made") {
  const gc::stream stream(gc::non_blocking);
  gc::universal_vector<int> v(stream, test::width);
  const auto first = v.begin();
  const auto last = v.cend();
  const auto returned = v.erase(v.end(), v.end());
  const auto of_view = v.view().begin();
  const std::function<int()> reads[] = {
      [&] { return *first; }, [&] { return last[-1]; }, [&] { return returned[-1]; },
      [&] { return *std::max_element(first, first + test::width); }};
  int value = 0;
  for (const auto& read : reads) {
    test::launch_fill(v, ++value);
    static_cast<void>(&*of_view);
    CHECK(test::is_still_held(stream));
    CHECK(read() == value);
  }
}

TEST_CASE_TEMPLATE("the CPU's walk through an adaptor waits, and making one does not", V,
                   HOST_SIDE_VECTORS) {
  const gc::stream stream(gc::non_blocking);
  V v(stream, test::width);
  const auto older = gc::strided(v, 2);
  const std::function<int()> reads[] = {
      [&] { return older[1]; }, [&] { return gc::strided(std::as_const(v), -3)[1]; },
      [&] { return gc::repeated(v, 2)[3]; }, [&] { return gc::tiled(v, 2)[3]; },
      [&] { return cuda::std::get<1>(gc::zip(v, v)[2]); }};
  int value = 0;
  for (const auto& read : reads) {
    test::launch_fill(v, ++value);
    CAPTURE(value);
    static_cast<void>(gc::zip(gc::strided(v, 1), v));
    static_cast<void>(&gc::strided(v.view(), 2)[0]);
    CHECK(test::is_still_held(stream));
    CHECK(read() == value);
  }
}

TEST_CASE("the CPU's walk through an adaptor of a grid waits too") {
  const gc::stream stream(gc::non_blocking);
  gc::pitched_matrix<int, gc::pinned_allocator<int>> m(stream, 1, test::width);
  const auto every_other = gc::strided(m, 2);
  test::launch_fill(m.row(0), 4);
  CHECK(every_other[1] == 4);
}

TEST_CASE("calls follow a Thrust call that left a blocking universal vector's stream alone") {
  using vector = gc::universal_vector<int>;
  const gc::stream stream(gc::non_blocking);
  const gc::stream other(gc::non_blocking);
  const std::function<int(const vector&)> reads[] = {
      [](const vector& v) { return vector(v)[0]; },
      [](const vector& v) { return gc::to_host(gc::device_vector<int>(v))[0]; },
      [&](const vector& v) { return gc::to_host(gc::device_vector<int>(other, v))[0]; },
      [](const vector& v) {
        gc::device_vector<int> copy(test::width);
        test::copy_as_thrust(gc::stream_ref(), false, v.view().begin(), copy.begin());
        return gc::to_host(copy)[0];
      }};
  vector v(test::width);
  int value = 0;
  for (const auto& read : reads) {
    const gc::device_vector<int> source(stream, test::width, ++value);
    CAPTURE(value);
    test::copy_as_thrust(stream, false, source.begin(), v.view().begin());
    CHECK(read(v) == value);
    stream.synchronize();
  }
}

TEST_CASE("a call follows such a Thrust call while another thread waits for it") {
  const gc::stream stream(gc::non_blocking);
  const gc::device_vector<int> ones(stream, test::width, 1);
  gc::device_vector<int> copy(test::width);
  gc::pinned_vector<int> v(test::width);
  test::hold(stream);
  test::copy_as_thrust(stream, false, ones.begin(), v.view().begin());
  auto reader = std::async(std::launch::async, [&] { return std::as_const(v)[0]; });
  reader.wait_for(std::chrono::milliseconds(2));
  gc::copy(std::as_const(v), copy);
  CHECK(test::starts_with(copy, 1));
  CHECK(reader.get() == 1);
}
