// The stream members, constructors and comparisons that all the containers have in common.
#include "support/every_container.hpp"
#include "support/slow_work.hpp"

namespace {

using scalar = gc::device_scalar<int>;
using bounded = gc::bounded_vector<int>;
using bounded_table = gc::bounded_soa_vector<int>;

template <class Container, class... Stream>
Container make(int value, const Stream&... stream) {
  if constexpr (std::is_same_v<Container, scalar>) {
    return scalar(stream..., value);
  } else if constexpr (std::is_same_v<Container, bounded> ||
                       std::is_same_v<Container, bounded_table>) {
    Container result(stream..., 2 * test::width);
    result.resize(test::width, value);
    return result;
  } else {
    return test::filled<Container>(value, stream...);
  }
}

template <class Container>
const void* address_of(Container& container) {
  if constexpr (std::is_same_v<Container, scalar> || std::is_same_v<Container, bounded>) {
    return container.data().get();
  } else if constexpr (std::is_same_v<Container, bounded_table>) {
    return container.template column<0>().raw().data();
  } else {
    return test::address_of(container);
  }
}

template <class Container>
bool is_on(const Container& container, gc::stream_ref stream, bool is_ordered = true) {
  const gc::execution_policy policy = container.policy();
  return container.stream() == stream && container.is_stream_ordered() == is_ordered &&
         policy.stream() == stream && policy.waits() != is_ordered;
}

}  // namespace

TEST_CASE_TEMPLATE("each container has the same stream members", Container, EVERY_CONTAINER,
                   gc::host_vector<int>, scalar, bounded, bounded_table) {
  const gc::stream first(gc::non_blocking);
  const gc::stream second(gc::non_blocking);
  CHECK(is_on(Container(), {}, false));
  CHECK(is_on(Container(first), first));

  auto original = make<Container>(1, first);
  const Container copy(second, original);
  CHECK(is_on(copy, second));
  CHECK(is_on(Container(original), first));
  CHECK((copy == original));
  CHECK((copy != make<Container>(2)));

  const void* const address = address_of(original);
  Container moved(second, std::move(original));
  CHECK(is_on(moved, second));
  CHECK(address_of(moved) == address);

  moved.set_stream(first);
  CHECK(is_on(moved, first));
  test::hold(first);
  moved.synchronize();
  CHECK(first.is_done());
  moved.set_blocking();
  CHECK(is_on(moved, {}, false));
  CHECK((moved == copy));
}

TEST_CASE("a device object has them too") {
  const gc::stream stream;
  auto object = gc::make_device_unique<int>(stream, 1);
  CHECK(is_on(object, stream));
  object.set_blocking();
  CHECK(is_on(object, {}, false));
}

TEST_CASE("a bounded vector is resized from the host") {
  const gc::stream stream(gc::non_blocking);
  bounded v(stream);
  v.resize(0);
  CHECK(v.empty());
  v.resize(2, 7);
  v.reserve(10);
  v.resize(4);
  CHECK(gc::to_host(v) == test::ints{7, 7, 0, 0});
  v.resize(1);
  CHECK(gc::to_host(v) == test::ints{7});
  CHECK(v.capacity() == 10);
  CHECK(v.data()[0] == 7);
}

TEST_CASE("the host goes through ragged rows with one transfer") {
  const std::vector<test::ints> nested{{1, 2}, {}, {3, 4, 5}};
  const gc::stream stream(gc::non_blocking);
  test::ragged rows(stream, nested);
  CHECK(rows.size() == 3);
  CHECK(gc::to_host(rows) == nested);

  std::vector<std::size_t> lengths;
  lengths.reserve(rows.size());
  const gc::activity before = gc::thread_activity();
  for (const gc::device_span<const int> row : std::as_const(rows)) lengths.push_back(row.size());
  CHECK((gc::thread_activity() - before).transfers == 1);
  CHECK(lengths == std::vector<std::size_t>{2, 0, 3});

  for (const gc::device_span<int> row : rows) gc::fill(row, static_cast<int>(row.size()));
  CHECK(gc::to_host(stream, rows) == std::vector<test::ints>{{2, 2}, {}, {3, 3, 3}});
  CHECK(gc::to_host(test::ragged()).empty());
}
