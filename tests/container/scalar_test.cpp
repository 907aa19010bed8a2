// device_scalar, and what a host compiler can do with a bounded_vector.
#include <sstream>

#include "support/slow_work.hpp"
#include "support/test.hpp"

TEST_CASE_TEMPLATE("a scalar holds a value with", A, gc::device_allocator<int>,
                   gc::device_malloc_allocator<int>, gc::pinned_allocator<int>,
                   gc::managed_allocator<int>) {
  using scalar = gc::device_scalar<int, A>;
  const gc::stream stream(gc::non_blocking);
  const gc::stream other(gc::non_blocking);
  CHECK(scalar().value() == 0);
  CHECK(scalar(stream).value() == 0);
  scalar blocking(0);
  CHECK(!blocking.is_stream_ordered());
  test::fill_late(blocking.stream(), &blocking.view().raw(), 1, 3);
  CHECK(blocking.value() == 3);

  scalar ordered(stream, 1);
  test::fill_late(stream, &ordered.view().raw(), 1, 4);
  const scalar copy(other, ordered);
  ordered = 5;
  CHECK(copy.value() == 4);
  CHECK(ordered.value() == 5);
  blocking = ordered;
  CHECK((blocking.value() == 5 && !blocking.is_stream_ordered()));

  blocking = 6;
  swap(blocking, ordered);
  CHECK((ordered.value() == 6 && blocking.stream() == stream.get()));
  test::fill_late(stream, &blocking.view().raw(), 1, 7);
  blocking.set_stream(other);
  CHECK(*blocking.view() == 7);
}

TEST_CASE("a stream-ordered scalar is made, assigned and freed with no wait") {
  const gc::stream stream(gc::non_blocking);
  gc::device_scalar<double> kept(stream, 0.5);
  const auto work = [&] {
    gc::device_scalar made(stream, 0.1);
    made = 0.3;
    kept = made;
  };
  work();
  {
    const test::held_stream held(stream);
    work();
    CHECK(test::is_still_held(stream));
  }
  std::ostringstream printed;
  printed << kept;
  CHECK(printed.str() == "0.3");
}

TEST_CASE("a stream is not taken for a bool") {
  const gc::stream stream;
  const gc::device_scalar<bool> flag{stream};
  CHECK((flag.is_stream_ordered() && !flag.value()));
  CHECK(gc::device_scalar<bool>(true).value());
  static_assert(!std::is_constructible_v<gc::device_scalar<int>, int, const gc::stream&>);
}

TEST_CASE("a scalar that was moved from says so, and can be assigned") {
  gc::device_scalar<int> from(1);
  const gc::device_scalar<int> to = std::move(from);
  // NOLINTBEGIN(bugprone-use-after-move)
  CHECK_THROWS_AS(static_cast<void>(from.value()), std::logic_error);
  from = 2;
  CHECK(from.value() + to.value() == 3);
  // NOLINTEND(bugprone-use-after-move)
}

TEST_CASE_TEMPLATE("a bounded vector is filled, copied and read from the host with", A,
                   gc::device_allocator<int>, gc::pinned_allocator<int>) {
  using bounded = gc::bounded_vector<int, A>;
  const gc::stream stream(gc::non_blocking);
  bounded v(stream, 3);
  CHECK((v.empty() && v.capacity() == 3));
  test::hold(stream);
  v.assign({1, 2});
  const bounded copy = v;
  CHECK_THROWS_AS(v.assign({5, 6, 7, 8}), gc::append_overflow);
  v.reserve(4);
  CHECK(gc::to_host(v) == test::ints{1, 2});
  v.assign_range(test::iota(4));

  bounded other;
  CHECK_THROWS_AS(static_cast<void>(other.view()), std::logic_error);
  other = copy;
  swap(v, other);
  std::ostringstream printed;
  printed << v << other;
  CHECK(printed.str() == "[1, 2][0, 1, 2, 3]");
  other.set_blocking();
  other.clear();
  CHECK((other.empty() && other.view().empty()));
  v = bounded();
  CHECK((v.empty() && v.capacity() == 0));
}
