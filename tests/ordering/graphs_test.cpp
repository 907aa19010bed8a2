// The ordering rule for a graph's launches.
#include <gpucontainers/detail/memory/graph_references.hpp>

#include <atomic>
#include <functional>
#include <future>
#include <optional>

#include "support/late_calls.hpp"

using test::filled;
using test::starts_with;
using test::writable;

namespace {

/// A graph that copies `from` to `to`, slowly.
template <class From, class To>
class copying_graph {
 public:
#ifdef ON_STAND_IN
  // The stand-in records nothing, so this launches the like of what a capture would.
  copying_graph(gc::stream_ref stream, From& from, To& to)
      : stream_(stream), from_(writable(from).begin()), to_(writable(to).begin()) {
    for (const auto& used : gc::detail::operands_of(gc::detail::only_read(from_), to_))
      references_.add(used, false);
    references_.end_capture();
  }

  void launch() const {
    references_.prepare_launch();
    gc::detail::operand_list operands;
    references_.list_in(operands);
    gc::detail::ordered_call call(gc::detail::bound_stream::ordered_on(stream_),
                                  gc::detail::call_kind::outermost, &operands);
    test::copy_late(stream_, gc::detail::raw_address(to_), gc::detail::raw_address(from_),
                    test::width);
    call.finish();
  }

 private:
  gc::stream_ref stream_;
  decltype(writable(std::declval<From&>()).begin()) from_;
  decltype(writable(std::declval<To&>()).begin()) to_;
  gc::detail::graph_references references_;
#else
  copying_graph(gc::stream_ref stream, From& from, To& to)
      : graph_(gc::capture(stream,
                           [&] { test::launch_copy(writable(from), writable(to), stream); })) {}

  void launch() const { graph_.launch(); }

 private:
  gc::graph graph_;
#endif
};

}  // namespace

TEST_CASE_TEMPLATE("a graph is ordered with its containers, wherever they go", C,
                   WRITABLE_CONTAINERS) {
  const gc::stream captured(gc::non_blocking);
  const gc::stream own(gc::non_blocking);
  const gc::stream later(gc::non_blocking);
  auto source = filled<gc::device_vector<int>>(0, own);
  auto target = filled<C>(0, own);
  const copying_graph copy(captured, source, target);
  C moved(later, std::move(target));
  source.set_stream(later);
  test::hold(later);
  test::launch_fill(source, 1);
  writable(moved);
  copy.launch();
  gc::fill(source, 2);
  CHECK(starts_with(moved, 1));
}

TEST_CASE_TEMPLATE("a graph runs nothing once a block of its has gone", C, WRITABLE_CONTAINERS) {
  const gc::stream stream(gc::non_blocking);
  auto source = filled<gc::device_vector<int>>(1, stream);
  auto target = filled<C>(0, stream);
  std::optional<C> unrelated = filled<C>(2, stream);
  const copying_graph copy(stream, source, target);
  target = *unrelated;
  unrelated.reset();
  copy.launch();
  CHECK(starts_with(target, 1));

  gc::fill(source, 3);
  target = filled<C>(4, stream);
  CHECK_THROWS_AS(copy.launch(), std::logic_error);
  CHECK(starts_with(target, 4));
}

TEST_CASE("a graph watches a container of which another has adopted a part") {
  const gc::stream stream(gc::non_blocking);
  auto source = filled<gc::device_vector<int>>(1, stream);
  auto target = filled<gc::device_vector<int>>(0, stream);
  gc::device_vector<int> part(stream);
  part.adopt(target.data().get(), 1, [](int* /*first*/) {});
  const copying_graph copy(stream, source, target);
  copy.launch();
  target.reserve(2 * target.capacity());
  CHECK_THROWS_AS(copy.launch(), std::logic_error);
}

TEST_CASE("an assignment that fits keeps the block") {
  const test::ints numbers = test::iota(6);
  auto columns = gc::soa_vector<int, int>::from_columns(numbers, test::ints(6, 9));
  const auto first_column = columns.column<0>().data();
  columns.assign_columns(numbers, numbers);
  columns.assign_columns(columns.column<1>().last(2), columns.column<0>().first(2));
  CHECK(columns.column<0>().data() == first_column);
  CHECK(gc::to_host(columns.column<0>()) == test::ints{4, 5});
  CHECK(gc::to_host(columns.column<1>()) == test::ints{0, 1});

  auto rows = test::ragged::from_lengths(test::ints{2, 4}, numbers);
  const auto first_value = rows.values().data();
  rows.assign_lengths(test::ints{5, 1}, rows.values());
  CHECK(rows.values().data() == first_value);
  CHECK(gc::to_host(rows) == std::vector<test::ints>{{0, 1, 2, 3, 4}, {5}});
}

#ifndef ON_STAND_IN

TEST_CASE("an empty view ties a graph to no block") {
  const gc::stream stream;
  std::optional<gc::device_vector<int>> v(std::in_place, stream, 128);
  const gc::graph step = gc::capture(stream, [&] {
    gc::launch({1, 1}, test::late_kernel(), v->view().subspan(64, 0), nullptr, 0, 0, 0, nullptr);
  });
  v.reset();
  CHECK_NOTHROW(step.launch());
}

TEST_CASE_TEMPLATE("a graph notices that a container with no memory has taken some", C,
                   gc::device_vector<int>, gc::pinned_vector<int>, gc::universal_vector<int>,
                   test::matrix, test::volume, test::column_major) {
  const gc::stream stream(gc::non_blocking);
  const std::function<void(C&)> changes[] = {[](C& empty) { test::grow(empty); },
                                             [&](C& empty) { empty = filled<C>(1, stream); },
                                             [&](C& empty) {
                                               const auto full = filled<C>(1, stream);
                                               empty = full;
                                             }};
  for (const auto& change : changes) {
    C captured(stream);
    const gc::graph step = gc::capture(stream, [&] { gc::fill(captured, 7); });
    C moved(std::move(captured));
    moved = C(stream);
    CHECK_NOTHROW(step.launch());
    change(moved);
    CHECK_THROWS_AS(step.launch(), std::logic_error);
  }
}

TEST_CASE("a graph notices the first memory of a source, and of columns") {
  const gc::stream stream(gc::non_blocking);
  gc::device_vector<int> from(stream);
  gc::device_vector<int> to(stream);
  const gc::graph assignment = gc::capture(stream, [&] { to = from; });
  const gc::graph of_view = gc::capture(stream, [&] { gc::fill(from.view(), 1); });
  assignment.launch();
  from.resize(3);
  CHECK_THROWS_AS(assignment.launch(), std::logic_error);
  CHECK_NOTHROW(of_view.launch());

  test::columns rows(stream);
  test::columns copied(stream);
  const gc::graph of_columns = gc::capture(stream, [&] { copied = rows; });
  of_columns.launch();
  test::grow(rows);
  CHECK_THROWS_AS(of_columns.launch(), std::logic_error);
}

TEST_CASE("a graph's own temporaries may start with no memory") {
  const gc::stream stream(gc::non_blocking);
  gc::device_vector<int> result(stream, 4);
  const gc::graph step = gc::capture(stream, [&] {
    gc::device_vector<int> unused(stream);
    gc::device_vector<int> grown(stream);
    gc::fill(unused, 1);
    gc::fill(grown, 1);
    grown.resize(4, 2);
    gc::copy(grown, result);
  });
  step.launch();
  CHECK(gc::to_host(result) == test::ints(4, 2));
}

TEST_CASE("a graph notices the block of a member call too") {
  const gc::stream stream;
  const std::function<void(gc::device_vector<int>&)> bodies[] = {
      [](auto& v) { v[1] = 1; }, [](auto& v) { v.assign(v.size(), 1); },
      [](auto& v) { gc::fill(v, 1); }};
  for (const auto& body : bodies) {
    gc::device_vector<int> v(stream, 4);
    const gc::graph step = gc::capture(stream, [&] { body(v); });
    step.launch();
    CHECK(v[1] == 1);
    v.resize(1000);
    CHECK_THROWS_AS(step.launch(), std::logic_error);
  }
}

TEST_CASE("a graph that used a container's size runs nothing while that differs") {
  using vector = gc::device_vector<int>;
  const gc::stream stream;
  vector out(stream, 8);
  const std::function<void(vector&)> bodies[] = {
      [](vector& v) { gc::fill(v, 1); }, [](vector& v) { v.assign(v.size(), 1); },
      [&](vector& v) { gc::copy(v, out); }, [&](vector& v) { out = v; },
      [&](vector& v) { out.assign_range(v); }};
  for (const auto& body : bodies) {
    vector v(stream, 8);
    v.reserve(16);
    const gc::graph step = gc::capture(stream, [&] { body(v); });
    for (const std::size_t size : {3U, 9U}) {
      v.resize(size);
      CHECK_THROWS_AS(step.launch(), std::logic_error);
    }
    v.resize(8);
    CHECK_NOTHROW(step.launch());
  }
}

TEST_CASE("a view, an iterator or a pointer parameter does not tie a graph to a size") {
  const gc::stream stream;
  gc::device_vector<int> v(stream, test::width);
  gc::device_vector<int> out(stream, test::width);
  const gc::graph step = gc::capture(stream, [&] {
    test::launch_fill(v, 1);
    gc::fill(v.view().first(1), 2);
    out.assign(v.begin(), v.end());
  });
  v.resize(2);
  step.launch();
  CHECK(v == test::ints{2, 1});
}

TEST_CASE("a graph notices a new shape, and new sizes of columns and bits") {
  const gc::stream stream;
  const auto expect_refusal = [&](auto& container, const auto& change) {
    auto copy = container;
    const gc::graph step = gc::capture(stream, [&] { copy = container; });
    step.launch();
    change();
    CHECK_THROWS_AS(step.launch(), std::logic_error);
  };
  gc::pitched_matrix<int> matrix(stream, 4, 8);
  expect_refusal(matrix, [&] { matrix.resize(4, 7); });
  gc::soa_vector<int, char> columns(stream, 10);
  expect_refusal(columns, [&] { columns.resize(9); });
  gc::bit_vector bits(stream, 10);
  expect_refusal(bits, [&] { bits.resize(9); });
}

TEST_CASE("a launch holds the CPU back, whichever operand named the block first") {
  const gc::stream stream(gc::non_blocking);
  gc::universal_vector<int> v(stream, test::width);
  const gc::device_span<int> tail(stream, v.raw().data() + 1, 1);
  const gc::graph step = gc::capture(stream, [&] {
    gc::fill(tail, 0);
    test::launch_fill(gc::device_span<int>(v), 1);
  });
  step.launch();
  CHECK(v[0] == 1);
}

TEST_CASE("each launch brings a mirror up to date, and marks what it writes") {
  const gc::stream stream;
  auto from = filled<test::mirror>(1, stream);
  auto to = filled<test::mirror>(0, stream);
  const gc::graph step =
      gc::capture(stream, [&] { gc::copy(from.device_read(), to.device_overwrite()); });
  CHECK(starts_with(to, 0));
  test::mirror moved = std::move(from);
  for (const int value : {2, 3}) {
    gc::fill(moved.host_write(), value);
    step.launch();
    CHECK(starts_with(to, value));
  }
  const auto read_back = [&] {
    gc::fill(to.device_write(), 4);
    to.host_read();
  };
  CHECK_THROWS_AS(static_cast<void>(gc::capture(stream, read_back)), gc::cuda_error);
}

TEST_CASE_TEMPLATE("a change of size in a capture is refused before it is made", C,
                   gc::device_vector<int>, test::columns, gc::bit_vector) {
  const gc::stream stream;
  auto container = filled<C>(1, stream);
  const std::size_t size = container.size() - 1;
  container.resize(size);
  for (const std::size_t wanted : {size - 1, size + 1}) {
    CHECK_THROWS_AS(static_cast<void>(gc::capture(stream, [&] { container.resize(wanted); })),
                    gc::cuda_error);
    CHECK(container.size() == size);
  }
}

TEST_CASE("another thread's blocking calls take turns with captures") {
  const gc::stream stream;
  gc::device_vector<int> captured(stream, 1);
  gc::device_vector<int> blocking(1);
  std::atomic<bool> is_over{false};
  auto counting = std::async(std::launch::async, [&] {
    int rounds = 0;
    const gc::stream own(gc::non_blocking);
    gc::device_vector<int> ordered(own, 1);
    for (; !is_over; ++rounds) {
      blocking[0] += 1;
      gc::copy(blocking, ordered);
      blocking.reserve(2);
      blocking.shrink_to_fit();
    }
    return rounds;
  });
  {
    const gc::detail::rollback stop([&] { is_over = true; });
    for (int round = 1; round <= 200; ++round) {
      gc::capture(stream, [&] { gc::fill(captured, round); }).launch();
    }
  }
  const int rounds = counting.get();
  CHECK(blocking[0] == rounds);
  CHECK(captured[0] == 200);
}

#endif
