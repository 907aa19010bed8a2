// The containers in a stream_scope. thrust_calls/scope_test.cu has Thrust's calls.
#include <optional>
#include <thread>

#include "support/every_container.hpp"
#include "support/slow_work.hpp"

using test::ints;

namespace {

/// Runs `body(stream)` in a scope on the default stream, and in one on a stream of its own.
template <class Body>
void in_each_scope(const Body& body) {
  const gc::stream own;
  for (const gc::stream_ref stream : {gc::stream_ref(), gc::stream_ref(own)}) {
    const gc::stream_scope scope(stream);
    CHECK(scope.stream().get() == stream.get());
    body(stream);
  }
}

template <class Work>
std::size_t waits_in(const Work& work) {
  const gc::activity before = gc::thread_activity();
  work();
  return (gc::thread_activity() - before).waits;
}

}  // namespace

TEST_CASE("in a scope a blocking vector queues its work and its frees") {
  const auto edit = [] {
    gc::device_vector<int> v(5, 1);
    v[0] = 2;
    v[1] = v[0];
    v.push_back(3);
    v.erase(v.begin() + 2, v.begin() + 4);
    const gc::device_vector<int> copy = v;
    v.insert(v.begin(), copy.begin() + 2, copy.end());
    gc::fill(v.view().last(2), 4);
    gc::copy(copy.view().first(1), v.view().first(1));
    v.resize(7);
    return v;
  };
  in_each_scope([&](gc::stream_ref stream) {
    edit();  // Loading a kernel or starting a pool may wait.
    gc::device_vector<int> v;
    {
      const test::held_stream held(stream);
      const std::size_t waits = waits_in([&] { v = edit(); });
      CHECK((waits == 0 || !test::caches_device_memory()));
      CHECK(test::is_still_held(stream));
    }
    CHECK(!v.is_stream_ordered());
    CHECK(v == ints{2, 3, 2, 2, 4, 4, 0});
  });
}

TEST_CASE_TEMPLATE("in a scope work follows kernels on its stream and the default one", Container,
                   EVERY_CONTAINER) {
  in_each_scope([](gc::stream_ref stream) {
    for (const gc::stream_ref kernels : {gc::stream_ref(), stream}) {
      auto container = test::filled<Container>(1);
      test::fill_late(kernels, test::address_of(container), test::width, 2);
      CHECK(test::starts_with(container, 2));
      test::fill_late(kernels, test::address_of(container), test::width, 3);
      test::grow(container);
      CHECK(test::starts_with(container, 3));
    }
  });
}

TEST_CASE("a block freed in a scope is not reused under its kernel") {
  for (const std::size_t count : {std::size_t{64}, std::size_t{1} << 19U}) {
    in_each_scope([&](gc::stream_ref stream) {
      for (const gc::stream_ref kernels : {gc::stream_ref(), stream}) {
        {
          gc::device_vector<int> gone(count, gc::no_init);
          test::fill_late(kernels, gone.data().get(), count, 1);
        }
        const gc::stream elsewhere(gc::non_blocking);
        const gc::device_vector<int> other(elsewhere, count, 2);
        ints seen;
        std::thread([&] { seen = gc::device_vector<int>(count, 3); }).join();
        const gc::device_vector<int> next(count, 4);
        CHECK((next == ints(count, 4)));
        CHECK((other == ints(count, 2)));
        CHECK((seen == ints(count, 3)));
      }
    });
  }
}

TEST_CASE_TEMPLATE("in a scope a call waits for memory that the CPU can touch", Host,
                   std::vector<int>, gc::pinned_vector<int>, gc::universal_vector<int>) {
  in_each_scope([](gc::stream_ref stream) {
    Host host(100, 1);
    gc::device_vector<int> v(100);
    const auto spoil = [&] { std::fill(host.begin(), host.end(), -1); };
    test::hold(stream);
    v = host;
    spoil();
    CHECK(v == ints(100, 1));

    test::hold(stream);
    gc::copy(v, host);
    CHECK(host[99] == 1);

    host[0] = 2;
    test::hold(stream);
    gc::copy(host, v);
    spoil();
    CHECK(v[0] == 2);
  });
}

TEST_CASE("a scope's containers stay ordered with those on other streams") {
  const gc::stream elsewhere(gc::non_blocking);
  in_each_scope([&](gc::stream_ref stream) {
    gc::device_vector<int> v(100, 1);
    gc::device_vector<int> ordered(elsewhere, 100);
    test::hold(stream);
    gc::fill(v, 2);
    ordered = v;
    CHECK(ordered == ints(100, 2));

    test::hold(elsewhere);
    ordered.assign(100, 0);
    ordered = v;
    gc::fill(v, 3);
    CHECK(ordered == ints(100, 2));

    test::hold(stream);
    gc::fill(v, 4);
    v.set_stream(elsewhere);
    CHECK(v[99] == 4);
  });
}

TEST_CASE("a write through a pointer waits in a scope, since it may point anywhere") {
  in_each_scope([](gc::stream_ref stream) {
    gc::universal_vector<int> managed(1);
    test::hold(stream);
    *gc::device_ptr<int>(managed.data()) = 5;
    CHECK(managed[0] == 5);
  });
}

TEST_CASE("a vector made in a scope has the memory of a blocking one" *
          doctest::skip(!test::caches_device_memory())) {
  gc::device_pool& pool = gc::device_pool::current();
  pool.release();
  in_each_scope([&](gc::stream_ref /*stream*/) {
    const gc::device_vector<int> v(1000);
    CHECK(gc::detail::backend::reserved_bytes(pool.get()) == 0);
  });
}

TEST_CASE("scopes nest, each waits at its end, and after the last a container blocks again") {
  const gc::stream first;
  gc::device_vector<int> v(100);
  {
    const gc::stream_scope outer(first);
    test::hold(first);
    gc::fill(v, 1);
    {
      std::optional<gc::stream> second(std::in_place);
      const gc::stream_scope inner(*second);
      second.reset();
      CHECK(v[0] == 1);
      test::hold(inner.stream());
      gc::fill(v, 2);
    }
    CHECK(v[0] == 2);
    CHECK(waits_in([&] { gc::fill(v, 3); }) == 0);
    std::thread([] {
      gc::device_vector<int> own(1);
      CHECK(waits_in([&] { gc::fill(own, 1); }) == 1);
    }).join();
    test::hold(first);
  }
  CHECK(first.is_done());
  CHECK(waits_in([&] { gc::fill(v, 4); }) == 1);
}

TEST_CASE("scopes may end out of order") {
  gc::device_vector<int> v(1);
  std::optional<gc::stream_scope> first(std::in_place);
  std::optional<gc::stream_scope> second(std::in_place);
  first.reset();
  CHECK(waits_in([&] { gc::fill(v, 1); }) == 0);
  second.reset();
  CHECK(waits_in([&] { gc::fill(v, 1); }) == 1);
}

TEST_CASE("a scope refuses a non-blocking stream") {
  const gc::stream stream(gc::non_blocking);
  CHECK(test::contains(
      test::message_of<std::invalid_argument>([&] { const gc::stream_scope scope(stream); }),
      "non-blocking"));
  gc::device_vector<int> v(1);
  CHECK(waits_in([&] { gc::fill(v, 1); }) == 1);
}
