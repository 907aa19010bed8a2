// The ordering rule, for every container, against work that is still running.
#include "support/every_container.hpp"

#include <optional>

#include "support/slow_work.hpp"

using test::filled;
using test::starts_with;

namespace {

template <class Container>
void write_late(Container& container, int value) {
  test::fill_late(container.stream(), test::address_of(container), test::width, value);
}

}  // namespace

TEST_CASE_TEMPLATE("a blocking call has finished when it returns", C, DEVICE_CONTAINERS) {
  const gc::stream_ref blocking;
  test::hold(blocking);
  auto container = filled<C>(1);
  CHECK(blocking.is_done());
  test::hold(blocking);
  test::grow(container);
  CHECK(blocking.is_done());
  test::hold(blocking);
  const C copy = container;
  CHECK(blocking.is_done());
}

TEST_CASE_TEMPLATE("a blocking free waits for the whole device", C, EVERY_CONTAINER) {
  const gc::stream other(gc::non_blocking);
  gc::device_vector<int> result(test::width);
  {
    auto temporary = filled<C>(5);
    test::copy_late(other, result.data().get(), test::address_of(temporary), test::width);
  }
  CHECK(other.is_done());
  CHECK(starts_with(result, 5));
}

TEST_CASE_TEMPLATE("a block is not reused under its own stream's work", C, EVERY_CONTAINER) {
  const gc::stream own(gc::non_blocking);
  const gc::stream other(gc::non_blocking);
  gc::device_vector<int> result(own, test::width);
  {
    auto temporary = filled<C>(5, own);
    test::copy_late(own, result.data().get(), test::address_of(temporary), test::width);
  }
  CHECK(starts_with(filled<C>(6, other), 6));
  CHECK(starts_with(result, 5));
}

TEST_CASE_TEMPLATE("pooled device containers queue their life's work", C, gc::device_vector<int>,
                   test::matrix, test::volume, test::columns, test::ragged, test::column_major,
                   gc::bit_vector) {
  const gc::stream stream(gc::non_blocking);
  const auto work = [&] {
    auto container = filled<C>(1, stream);
    test::grow(container);
    return C(container);
  };
  work();  // Growing the pool and loading a kernel may wait.
  test::hold(stream);
  const C result = work();
  CHECK(test::is_still_held(stream));
  CHECK(starts_with(result, 1));
}

TEST_CASE_TEMPLATE("reading and growing follow the stream, and no other", C, EVERY_CONTAINER) {
  const gc::stream own(gc::non_blocking);
  const gc::stream other(gc::non_blocking);
  auto container = filled<C>(0, own);
  write_late(container, 1);
  test::grow(container);
  CHECK(starts_with(container, 1));
  write_late(container, 2);
  CHECK(starts_with(container, 2));
  test::hold(other);
  CHECK(starts_with(container, 2));
  CHECK(test::is_still_held(other));
  other.synchronize();
}

TEST_CASE_TEMPLATE("a copy is ordered both ways", C, EVERY_CONTAINER) {
  const gc::stream first(gc::non_blocking);
  const gc::stream second(gc::non_blocking);
  std::optional<C> source = filled<C>(0, first);
  auto copy = filled<C>(0, second);
  write_late(*source, 1);
  copy = *source;
  CHECK(starts_with(copy, 1));

  test::hold(second);
  test::hold(second);
  copy = *source;
  write_late(*source, 2);
  source.reset();
  CHECK(starts_with(filled<C>(3, first), 3));
  CHECK(starts_with(copy, 1));
}

TEST_CASE_TEMPLATE("queued work follows the elements to another stream", C, EVERY_CONTAINER) {
  const gc::stream first(gc::non_blocking);
  const gc::stream second(gc::non_blocking);
  auto container = filled<C>(0, first);
  write_late(container, 1);
  container.set_stream(second);
  CHECK(starts_with(container, 1));
  write_late(container, 2);
  C assigned(first);
  assigned = std::move(container);
  CHECK(assigned.stream() == first.get());
  CHECK(starts_with(assigned, 2));
  write_late(assigned, 3);
  assigned.set_blocking();
  CHECK(first.is_done());
}

TEST_CASE_TEMPLATE("construction inherits the mode, assignment keeps it, swap exchanges it", C,
                   EVERY_CONTAINER) {
  const gc::stream stream;
  auto ordered = filled<C>(1, stream);
  auto blocking = filled<C>(2);
  CHECK(C(ordered).stream() == stream.get());
  blocking = ordered;
  CHECK_FALSE(blocking.is_stream_ordered());
  ordered = filled<C>(3);
  CHECK(ordered.stream() == stream.get());
  swap(ordered, blocking);
  CHECK_FALSE(ordered.is_stream_ordered());
  CHECK(C(std::move(blocking)).stream() == stream.get());
}

TEST_CASE_TEMPLATE("a constructor given a stream and an rvalue moves", C, EVERY_CONTAINER) {
  const gc::stream first(gc::non_blocking);
  const gc::stream second(gc::non_blocking);
  auto source = filled<C>(0, first);
  const int* const address = test::address_of(source);
  write_late(source, 1);
  C moved(second, std::move(source));
  CHECK(test::is_still_held(first));
  CHECK(source.empty());  // NOLINT(bugprone-use-after-move)
  CHECK(moved.stream() == second.get());
  CHECK(test::address_of(moved) == address);
  CHECK(starts_with(moved, 1));
}
