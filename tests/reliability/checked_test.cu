// Checked mode. This file is a program of its own, since the macro must be the same throughout one.
#define GPUCONTAINERS_CHECKED

#include <thrust/for_each.h>

#include <cmath>
#include <optional>

#include "support/slow_work.hpp"
#include "support/test.hpp"

using test::ints;

TEST_CASE_TEMPLATE("vectors and spans check their indices", V, gc::device_vector<int>,
                   gc::pinned_vector<int>) {
  V v(3);
  CHECK(test::message_of<std::out_of_range>([&] { v[3]; }) ==
        "gpucontainers: index 3 is out of range for size 3");
  CHECK_THROWS_AS(std::as_const(v)[3], std::out_of_range);
  CHECK_THROWS_AS(v.view().first(2)[2], std::out_of_range);
  CHECK_THROWS_AS(V().front(), std::out_of_range);
  CHECK_THROWS_AS(V().back(), std::out_of_range);
  CHECK_THROWS_AS(static_cast<void>(v.view().first(0).back()), std::out_of_range);
  CHECK(v[2] == 0);
}

TEST_CASE("grids check each axis") {
  gc::pitched_matrix<int> m(2, 3);
  CHECK(test::message_of<std::out_of_range>([&] { m(0, 3); }) ==
        "gpucontainers: column 3 is out of range for size 3");
  CHECK_THROWS_AS(m(-1, 0), std::out_of_range);
  CHECK_THROWS_AS(m.col(0)[2], std::out_of_range);
  CHECK_THROWS_AS(static_cast<void>(m.block(0, 0, 1, 1).raw(0, 1)), std::out_of_range);
  CHECK(m(1, 2) == 0);
}

TEST_CASE("unwritten elements are poisoned, and no others") {
  CHECK(std::isnan(static_cast<float>(gc::device_vector<float>(2, gc::no_init)[1])));
  gc::device_vector<int> v{1};
  v.resize(2, gc::no_init);
  v.resize(3, gc::default_init);
  CHECK(v == ints{1, -1, -1});
  v.resize_discarding(2, gc::no_init);
  CHECK(v == ints{-1, -1});
  CHECK(gc::pinned_vector<int>(2, gc::no_init) == ints{-1, -1});
  CHECK(gc::to_host(gc::pitched_matrix<int>(2, 1, gc::no_init)) == ints{-1, -1});
  gc::mirrored_vector<int> mirror{1};
  mirror.resize(2, gc::no_init);
  CHECK(gc::to_host(mirror.device_read()) == ints{1, -1});
}

TEST_CASE("a view from before its elements changed their stream is refused") {
  const gc::stream first;
  const gc::stream second;
  gc::device_vector<int> source(first, 2, 7);
  const auto view = source.view();
  gc::device_vector<int> same(first);
  same = std::move(source);
  CHECK(view[0] == 7);

  gc::device_vector<int> other(second);
  other = std::move(same);
  CHECK(test::contains(test::message_of<std::logic_error>([&] { return int{*view.begin()}; }),
                       "before its elements moved to another stream"));
  CHECK_THROWS_AS(*view.begin() = 1, std::logic_error);
  CHECK_THROWS_AS(gc::fill(view, 1), std::logic_error);
  CHECK_THROWS_AS(static_cast<void>(gc::to_host(view)), std::logic_error);
  CHECK(other.view()[1] == 7);
  CHECK(gc::device_span<int>(first, other.data().get(), 2)[1] == 7);

  gc::pitched_matrix<int, gc::pinned_allocator<int>> m(first, 2, 2);
  const auto cells = m.view();
  m.set_blocking();
  CHECK_THROWS_AS(cells(0, 0), std::logic_error);
  CHECK(m(0, 0) == 0);
}

TEST_CASE_TEMPLATE("a view or iterator is refused once its container has reallocated or died", V,
                   gc::device_vector<int>, gc::pinned_vector<int>, gc::universal_vector<int>) {
  const gc::stream stream;
  std::optional<V> v(std::in_place, stream, 2, 7);
  v->set_label("cells");
  const auto view = v->view();
  const auto first = v->begin();
  v->push_back(8);
  // This may well get the old block.
  const V other(stream, 2, 9);
  CHECK(test::contains(test::message_of<std::logic_error>([&] { view[0] = 1; }),
                       "before its container (\"cells\") reallocated or was destroyed"));
  CHECK_THROWS_AS(*first = 1, std::logic_error);
  CHECK_THROWS_AS(static_cast<void>(view.raw()), std::logic_error);
  CHECK_THROWS_AS(gc::fill(view, 1), std::logic_error);
  CHECK_THROWS_AS(v->erase(first), std::logic_error);
  CHECK(other == ints{9, 9});

  const auto fresh = v->view();
  v->push_back(9);
  const V moved = std::move(*v);
  v.reset();
  CHECK(fresh[2] == 8);
  const auto last = V(moved).begin();
  CHECK_THROWS_AS(static_cast<void>(int{*last}), std::logic_error);
}

TEST_CASE("the views of the other containers go stale too") {
  const auto cells = gc::pitched_matrix<int>(2, 2).view();
  const auto columns = gc::soa_vector<int, char>(2).view();
  const auto bits = gc::bit_vector(2).view();
  const auto rows = gc::ragged_vector<int>{{1}}.view();
  const auto scalar = gc::device_scalar<int>().view();
  const auto bounded = gc::bounded_vector<int>(2).view();
  CHECK_THROWS_AS(cells(0, 0), std::logic_error);
  CHECK_THROWS_AS(columns[0], std::logic_error);
  CHECK_THROWS_AS(bits.set(0), std::logic_error);
  CHECK_THROWS_AS(rows[0], std::logic_error);
  CHECK_THROWS_AS(*scalar = 1, std::logic_error);
  CHECK_THROWS_AS(static_cast<void>(bounded.size()), std::logic_error);
}

TEST_CASE("a view outlives growth and shrinking in place, and release") {
  gc::device_vector<int, gc::virtual_allocator<int>> v(2, 7);
  const auto view = v.view();
  v.resize(1 << 21);
  v.resize(2);
  v.shrink_to_fit();
  const auto block = v.release();
  CHECK(view[1] == 7);
}

TEST_CASE("a bounded view's [] ends at its size, and raw() at its capacity") {
  gc::bounded_vector<int> v(4);
  v.assign({1, 2});
  CHECK(v.view()[1] == 2);
  CHECK_THROWS_AS(v.view()[2], std::out_of_range);
  CHECK(v.view().raw().size() == 4);
}

#ifdef __CUDACC__

namespace {

__global__ void append_seven(gc::appender<int> out) { out.push_back(7); }

/// Only thread 2 of block 1 does anything.
template <class View, class... Index>
__global__ void write_at(View values, Index... index) {
  if (threadIdx.x != 2 || blockIdx.x != 1) return;
  if constexpr (sizeof...(Index) == 1) {
    values[(index + ...)] = 1;
  } else {
    values(index...) = 1;
  }
}

template <class View, class... Index>
void launch_write_at(const View& values, Index... index) {
  write_at<<<2, 4, 0, values.stream()>>>(values, index...);
}

/// Hides a view from the ordering rule, and leaves its elements alone.
template <class View>
struct holding {
  View view;

  __device__ void operator()(std::size_t /*index*/) const {}
};
template <class View>
holding(View) -> holding<View>;

__global__ void take(holding<gc::device_span<int>> /*parameters*/) {}

template <class View>
void use_hidden(gc::stream_ref stream, const View& view) {
  gc::for_each_element(stream, gc::indices(1), holding{view});
}

template <class Call>
bool is_a_race(const Call& call) {
  return test::contains(test::message_of<std::logic_error>(call), "would run beside an unfinished");
}

/// Two streams, of which the first is held. Each kernel has been loaded, which waits for the
/// device.
struct two_streams {
  two_streams() {
    use_hidden(first, v.view());
    use_hidden(first, std::as_const(v).view());
    use_hidden(first, m.view());
    gc::launch(first, {1, 1}, take, holding{v.view()});
    by_thrust(first);
    gc::fill(v, 1);
    first.synchronize();
    held.emplace(first);
  }

  void by_thrust(gc::stream_ref stream) {
    thrust::for_each_n(gc::par_nosync(stream), thrust::counting_iterator<std::size_t>(0), 1,
                       holding{v.view()});
  }

  gc::stream first;
  gc::stream second;
  gc::device_vector<int> v{first, 8, 0};
  gc::pitched_matrix<int> m{first, 4, 4};
  std::optional<test::held_stream> held;
};

const auto needs_held_streams = doctest::skip(test::is_under_compute_sanitizer());

}  // namespace

TEST_CASE_FIXTURE(two_streams, "a hidden view races with an unfinished use on another stream" *
                                   needs_held_streams) {
  v.set_label("table");
  gc::fill(v, 1);
  CHECK(test::contains(test::message_of<std::logic_error>([&] { use_hidden(second, v.view()); }),
                       "gc::for_each_element would run beside an unfinished gc::fill on another "
                       "stream, over the same elements (\"table\")"));
  CHECK(is_a_race([&] { use_hidden(second, std::as_const(v).view().last(1)); }));
  CHECK(is_a_race([&] { gc::launch(second, {1, 1}, take, holding{v.view()}); }));
  CHECK(is_a_race([&] { by_thrust(second); }));
  gc::device_vector<int> just_made(first, 8);
  CHECK(is_a_race([&] { use_hidden(second, just_made.view()); }));
  held.reset();
  first.synchronize();
  use_hidden(second, v.view());
  second.synchronize();
}

TEST_CASE_FIXTURE(two_streams, "a call races with an unfinished use through a hidden view" *
                                   needs_held_streams) {
  gc::device_vector<int> other(second, 8);
  second.synchronize();
  use_hidden(first, other.view());
  CHECK(is_a_race([&] { gc::fill(other, 1); }));
  gc::order(first, second);
  gc::fill(other, 1);
}

TEST_CASE_FIXTURE(two_streams, "reads, and different elements, do not race" * needs_held_streams) {
  use_hidden(first, std::as_const(v).view());
  use_hidden(second, std::as_const(v).view());
  use_hidden(first, m.block(0, 0, 4, 2));
  use_hidden(second, m.block(0, 2, 4, 2));
  CHECK(is_a_race([&] { use_hidden(second, m.block(3, 1, 1, 2)); }));
  gc::order(first, second);
  gc::order(second, first);
  gc::fill(v.view().first(4), 1);
  use_hidden(second, v.view().last(4));
  CHECK(is_a_race([&] { use_hidden(second, v.view().last(5)); }));
  gc::order(second, first);
}

TEST_CASE_FIXTURE(two_streams,
                  "any order that the library or CUDA makes is seen" * needs_held_streams) {
  const gc::stream third(gc::non_blocking);
  gc::event early;
  gc::event late;
  early.record(first);
  gc::fill(v, 1);
  late.record(first);
  gc::order(early, second);
  CHECK(is_a_race([&] { use_hidden(second, v.view()); }));
  gc::order(late, third);
  gc::order(third, second);
  use_hidden(second, v.view());
  // The default stream follows the plain ones, and they follow it.
  use_hidden(gc::stream_ref(), v.view());
  use_hidden(first, v.view());
  CHECK(is_a_race([&] { use_hidden(third, v.view()); }));
}

TEST_CASE("for kernels, a block dies in stream order, and a graph's lives as long as the graph") {
  const gc::stream stream;
  gc::device_vector<int> result(stream, 4);
  launch_write_at(result.view(), 0);
  test::hold(stream);
  launch_write_at(gc::device_vector<int>(stream, 4).view(), 3);
  const gc::graph step = gc::capture(stream, [&] {
    gc::device_vector<int> temporary(stream, 4);
    launch_write_at(temporary.view(), 3);
    gc::copy(temporary, result);
  });
  for (int launch = 0; launch < 2; ++launch) {
    gc::device_pool::current().release();
    step.launch();
  }
  CHECK(result == ints{0, 0, 0, 1});
}

TEST_CASE("what a kernel appended is kept") {
  gc::device_vector<int> v;
  v.reserve(4);
  gc::append_on_device(v, [](gc::appender<int> out) { append_seven<<<1, 2>>>(out); });
  CHECK(v == ints{7, 7});
}

// CTest runs each of these alone, and looks for its message.

TEST_CASE("trap: index" * doctest::skip()) {
  gc::device_vector<int> v(3);
  launch_write_at(v.view(), 3);
  CHECK_THROWS_AS(v.synchronize(), gc::cuda_error);
}

TEST_CASE("trap: axis" * doctest::skip()) {
  gc::pitched_matrix<int> m(5, 3);
  launch_write_at(m.view(), 4, 3);
  CHECK_THROWS_AS(m.synchronize(), gc::cuda_error);
}

TEST_CASE("trap: bounded" * doctest::skip()) {
  gc::bounded_vector<int> v(5);
  v.assign({1});
  launch_write_at(v.view(), 3);
  CHECK_THROWS_AS(v.synchronize(), gc::cuda_error);
}

TEST_CASE("trap: stale" * doctest::skip()) {
  const gc::stream stream;
  gc::device_vector<int> v(stream, 4);
  const auto view = v.view();
  v.push_back(1);
  const gc::device_vector<int> other(stream, 4);
  launch_write_at(view, 3);
  CHECK_THROWS_AS(v.synchronize(), gc::cuda_error);
}

#endif
