// `no_wait_scope`, and the waits that it should not find.
#include <optional>

#include "support/every_container.hpp"
#include "support/slow_work.hpp"

namespace {

/// The message with which `call` is refused. It must not have waited.
template <class Call>
std::string refusal_of(const Call& call) {
  const gc::no_wait_scope scope;
  const gc::activity before = gc::thread_activity();
  std::string message = test::message_of<std::logic_error>(call);
  CHECK((gc::thread_activity() - before).waits == 0);
  scope.check();
  return message;
}

template <class Call>
bool is_refused_for_waiting(const Call& call) {
  return test::contains(refusal_of(call), "would wait in a no_wait_scope");
}

}  // namespace

TEST_CASE_TEMPLATE("a blocking container's members are refused, and change nothing", Container,
                   gc::device_vector<int>, test::matrix, test::volume, test::columns,
                   test::column_major, gc::bit_vector) {
  auto container = test::filled<Container>(1);
  const auto other = test::filled<Container>(2);
  CHECK(is_refused_for_waiting([&] { test::grow(container); }));
  CHECK(is_refused_for_waiting([&] { container = other; }));
  CHECK(is_refused_for_waiting([&] { container.synchronize(); }));
  CHECK(is_refused_for_waiting([&] { return test::contents(container); }));
  CHECK(test::contents(container) == test::ints(test::width, 1));
}

TEST_CASE("a refusal says which call would wait") {
  const gc::stream stream;
  gc::device_vector<int> queued(stream, {1, 2});
  gc::device_vector<int> blocking{3, 4};
  const gc::device_scalar<int> scalar(stream);
  gc::bounded_vector<int> bounded(2);
  bounded.assign({5});
  const gc::bounded_vector<int> other(2);
  test::ints host{7, 8};
  gc::event event;
  const auto names = [](const char* name, const auto& call) {
    CHECK(refusal_of(call).rfind("gpucontainers: " + std::string(name) + " would wait", 0) == 0);
  };
  names("reading an element", [&] { return int{queued[0]}; });
  names("gc::fill", [&] { gc::fill(blocking, 0); });
  names("gc::copy", [&] { gc::copy(stream, queued, host); });
  names("gc::to_host", [&] { return gc::to_host(queued); });
  names("resize_discarding", [&] { blocking.resize_discarding(9); });
  names("device_scalar::value", [&] { return scalar.value(); });
  names("reading a bounded size", [&] { return bounded.size(); });
  names("assigning a bounded container", [&] { bounded = other; });
  names("synchronize", [&] { stream.synchronize(); });
  names("synchronize", [&] { event.synchronize(); });
  CHECK(is_refused_for_waiting([&] { queued.set_blocking(); }));
  CHECK(is_refused_for_waiting([&] { return queued.release(); }));
  CHECK(is_refused_for_waiting([] { gc::device_pool::current().release(); }));
  CHECK(queued.is_stream_ordered());
  CHECK(queued == test::ints{1, 2});
  CHECK(blocking == test::ints{3, 4});
  CHECK(bounded.size() == 1);
  CHECK(host == test::ints{7, 8});
}

TEST_CASE("a wait in a destructor goes ahead, and is reported once") {
  const gc::stream stream;
  gc::device_vector<int> queued(stream, 1);
  std::optional<gc::device_vector<int>> first(std::in_place, 1);
  std::optional<gc::device_vector<int>> second(std::in_place, 1);
  const gc::no_wait_scope scope;
  const gc::activity before = gc::thread_activity();
  first.reset();
  CHECK((gc::thread_activity() - before).waits >= 1);
  CHECK(test::contains(test::message_of<std::logic_error>([&] { scope.check(); }),
                       "earlier, the host waited in a no_wait_scope, for a wait for the device"));
  scope.check();
  second.reset();
  CHECK_THROWS_AS(gc::fill(queued, 1), std::logic_error);
  gc::fill(queued, 1);
}

#if GPUCONTAINERS_CUDA_BACKEND

TEST_CASE_TEMPLATE("queued work is let through", Container, gc::device_vector<int>, test::matrix,
                   test::columns, test::column_major, gc::bit_vector) {
  const gc::stream stream;
  const gc::no_wait_scope scope;
  {
    auto container = test::filled<Container>(1, stream);
    test::grow(container);
    Container copy = container;
    copy = container;
  }
  // With no caches, a free may wait.
  CHECK((gc::detail::quietly([&] { scope.check(); }) || !test::has_caches()));
}

TEST_CASE("an upload is refused just where it is too long to be queued") {
  constexpr std::size_t longest = gc::detail::threshold::staging_block_bytes;
  const gc::stream stream;
  gc::device_vector<char> v(stream, longest + 1, 'a');
  const std::vector<char> host(longest + 1, 'b');
  CHECK(is_refused_for_waiting([&] { gc::copy(host, v); }));
  CHECK(is_refused_for_waiting([&] { v.assign(host.begin(), host.end()); }));
  CHECK(is_refused_for_waiting([&] { v.insert(v.begin(), host.begin(), host.end()); }));
  CHECK(v.front() == 'a');
  const gc::no_wait_scope scope;
  v.assign(host.begin() + 1, host.end());
  CHECK_NOTHROW(scope.check());
}

TEST_CASE("the CPU's access is refused, or for [] reported, only while work is pending") {
  const gc::stream stream;
  const gc::device_vector<int> source(stream, 2, 5);
  gc::pinned_vector<int> pinned(stream, 2, 0);
  pinned.reserve(3);
  gc::mirrored_vector<int> mirror(stream, 2, 6);
  mirror.device_write();
  mirror.host_read();
  mirror.device_write();
  test::hold(stream);
  gc::copy(source, pinned);
  CHECK(is_refused_for_waiting([&] { pinned.push_back(1); }));
  CHECK(is_refused_for_waiting([&] { mirror.host_read(); }));
  {
    const gc::no_wait_scope scope;
    CHECK(pinned[1] == 5);
    CHECK_THROWS_AS(scope.check(), std::logic_error);
  }
  gc::copy(source, pinned);
  stream.synchronize();
  const gc::no_wait_scope scope;
  CHECK(pinned[1] == 5);
  CHECK(mirror.host_read()[1] == 6);
  CHECK_NOTHROW(scope.check());
}

TEST_CASE("freeing in a scope is no wait" * doctest::skip(!test::has_caches())) {
  const gc::stream stream;
  const gc::stream_scope scope(stream);
  const gc::activity before = gc::thread_activity();
  for (int round = 0; round < 3; ++round) CHECK(gc::device_vector<int>(1000).size() == 1000);
  CHECK((gc::thread_activity() - before).waits == 0);
}

TEST_CASE("an edge is counted, and is no wait") {
  const gc::stream first(gc::non_blocking);
  const gc::stream second(gc::non_blocking);
  const gc::device_vector<int> from(first, 2);
  gc::device_vector<int> to(second, 2);
  const gc::no_wait_scope scope;
  const gc::activity before = gc::thread_activity();
  gc::copy(from, to);
  CHECK((gc::thread_activity() - before).edges == 2);
}

TEST_CASE("a blocking copy of a stream-ordered vector or its view waits for no other stream") {
  const gc::stream own;
  const gc::stream unrelated;
  gc::device_vector<int> v(own, 3);
  // Loading a kernel waits for the device.
  static_cast<void>(gc::device_vector<int>(v.view()));
  test::fill_late(own, v.data().get(), 3, 4);
  const test::held_stream held(unrelated);
  const gc::device_vector<int> copy(v.view());
  CHECK(test::is_still_held(unrelated));
  test::held_stream::let_go();
  CHECK_FALSE(copy.is_stream_ordered());
  CHECK(copy.stream() == gc::stream_ref());
  CHECK(copy == test::ints(3, 4));
}

#endif
