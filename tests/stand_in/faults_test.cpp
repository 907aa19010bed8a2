// Allocations and copies that fail, at every step of every operation.
#include "support/faults.hpp"

#include "stand_in/control.hpp"
#include "support/every_container.hpp"
#include "support/slow_work.hpp"

using stand_in::call;
using test::promise;

namespace {

std::size_t resources() {
  CHECK(cudaGetLastError() == cudaSuccess);
  gc::release_staging_memory();
  gc::block_pool::pinned().release();
  gc::block_pool::managed().release();
  gc::device_pool::current().release();
  return stand_in::live_resources() + test::pool_bytes_in_use() +
         gc::block_pool::pinned().statistics().in_use +
         gc::block_pool::managed().statistics().in_use;
}

/// An assignment that fits writes over the old elements, so a failed copy may leave none.
constexpr promise in_place = promise::unchanged_unless_an_element_fails;

/// Calls `run(fault)` and `run(fault, stream)` for each kind of fault.
template <class Run>
void under_every_fault(const Run& run) {
  const gc::stream stream(gc::non_blocking);
  const auto under = [&](const char* name, call kind, std::size_t count) {
    const test::fault injected{name, [=](std::size_t k) { stand_in::fail(kind, k, count); },
                               stand_in::stop_failing, resources, kind == call::copy};
    run(injected);
    run(injected, stream);
  };
  under("one failed allocation", call::allocation, 1);
  under("no more memory", call::allocation, SIZE_MAX);
  under("one failed copy", call::copy, 1);
  under("one failed event", call::handle, 1);
  under("one failed new", call::heap, 1);
}

}  // namespace

TEST_CASE_TEMPLATE("vectors survive a failure at every step", V, gc::device_vector<int>,
                   gc::device_vector<double>, test::unpooled_vector,
                   test::often_made_virtual_vector, gc::pinned_vector<int>,
                   gc::universal_vector<int>, gc::host_vector<int>) {
  under_every_fault([](const auto&... how) { test::fail_vector_operations<V>(how...); });
}

TEST_CASE_TEMPLATE("matrices survive a failure at every step", M, test::matrix,
                   gc::pitched_matrix<int, gc::pinned_allocator<int>>) {
  under_every_fault([](const auto&... how) { test::fail_matrix_operations<M>(how...); });
}

TEST_CASE("volumes survive a failure at every step") {
  using C = test::volume;
  under_every_fault([](const test::fault& injected, const auto&... stream) {
    const auto make = [&] { return C(stream..., {{{1, 2}, {3, 4}}, {{5, 6}, {7, 8}}}); };
    const test::fault_trial<C, test::ints> trial(injected, make, test::contents<C>);
    trial("resize", promise::unchanged, [](C& c, C&) { c.resize(3, 1, 3, 9); });
    trial("assign a block", promise::unchanged, [](C& c, C&) { c = c.block(0, 1, 0, 2, 1, 2); });
    trial("copy assignment", promise::unchanged_unless_an_element_fails,
          [](C& c, C& other) { c = other; });
  });
}

TEST_CASE("a mirror keeps every value through a failure at any step") {
  using C = test::mirror;
  under_every_fault([](const test::fault& injected, const auto&... stream) {
    // Each side has news, and the end is still to be filled in.
    const auto make = [&] {
      C mirror(stream..., 6, 1);
      gc::fill(mirror.host_write(0, 2), 2);
      gc::fill(mirror.device_write(2, 2), 3);
      return mirror;
    };
    const auto read = [](const C& mirror) {
      return std::pair(gc::to_host(mirror.device_read()), test::contents(mirror));
    };
    const test::fault_trial<C, std::pair<test::ints, test::ints>> trial(injected, make, read);
    const test::ints values = test::iota(20);
    constexpr promise strong = promise::unchanged;
    trial("host_write", strong, [](C& c, C&) { c.host_write(1, 4); });
    trial("device_write", strong, [](C& c, C&) { c.device_write(1, 4); });
    trial("upload", strong, [](C& c, C&) { c.upload(); });
    trial("download", strong, [](C& c, C&) { c.download(); });
    trial("drop_host", strong, [](C& c, C&) { c.drop_host(); });
    trial("drop_device", strong, [](C& c, C&) { c.drop_device(); });
    trial("resize", strong, [](C& c, C&) { c.resize(30, 4); });
    trial("push_back", strong, [](C& c, C&) { c.push_back(4); });
    trial("assign", strong, [&](C& c, C&) { c = values; });
    trial("copy assignment", in_place, [](C& c, C& other) { c = other; });
  });
}

TEST_CASE("scalars and bounded vectors survive a failure at every step") {
  under_every_fault([](const test::fault& injected, const auto&... stream) {
    using S = gc::device_scalar<int>;
    const test::fault_trial<S, int> scalar(
        injected, [&] { return S(stream..., 1); }, [](const S& s) { return s.value(); });
    scalar("copy construction", promise::unchanged, [](S& s, S&) { static_cast<void>(S(s)); });
    scalar("assign", promise::valid, [](S& s, S&) { s = 2; });

    using B = gc::bounded_vector<int>;
    const auto make = [&] {
      B v(stream..., 3);
      v.assign({1, 2});
      return v;
    };
    const test::fault_trial<B, test::ints> bounded(injected, make, test::contents<B>);
    const gc::stream other(gc::non_blocking);
    bounded("reserve", promise::unchanged, [](B& v, B&) { v.reserve(50); });
    bounded("set_stream", promise::unchanged, [&](B& v, B&) { v.set_stream(other); });
    bounded("copy assignment", promise::valid, [](B& v, B& same) { v = same; });
    bounded("assign", promise::valid, [](B& v, B&) { v.assign({3, 4, 5}); });
  });
}

TEST_CASE("every column survives a failure at every step") {
  using C = gc::soa_vector<int, char, int>;
  under_every_fault([](const test::fault& injected, const auto&... stream) {
    const test::ints nine = test::iota(9);
    const auto make = [&] { return C::from_columns(stream..., nine, std::string(9, 'a'), nine); };
    const auto read = [](const C& c) { return test::text_of(c); };
    const test::fault_trial<C, std::string> trial(injected, make, read);
    constexpr promise strong = promise::unchanged;
    trial("push_back", strong, [](C& c, C&) { c.push_back(1, 'b', 2); });
    trial("resize", strong, [](C& c, C&) { c.resize(100, 1, 'b', 2); });
    trial("reserve", strong, [](C& c, C&) { c.reserve(100); });
    trial("assign_columns", in_place,
          [&](C& c, C&) { c.assign_columns(c.column<2>(), std::string(9, 'c'), nine); });
    trial("copy construction", strong, [](C& c, C&) { static_cast<void>(C(c)); });
    trial("move assignment", strong, [](C& c, C& other) { c = std::move(other); });
    trial("copy assignment", promise::valid, [](C& c, C& other) { c = other; });
  });
}

TEST_CASE("ragged rows survive a failure at every step") {
  using C = test::ragged;
  using rows = std::vector<test::ints>;
  under_every_fault([](const test::fault& injected, const auto&... stream) {
    const auto make = [&] { return C(stream..., {{1, 2}, {}, {3}}); };
    const test::fault_trial<C, rows> trial(injected, make, [](const C& c) -> rows { return c; });
    const test::ints keys{2, 0, 2};
    constexpr promise strong = promise::unchanged;
    trial("push_back", strong, [](C& c, C&) { c.push_back(c.values()); });
    trial("reserve", strong, [](C& c, C&) { c.reserve(100, 100); });
    trial("assign_lengths", in_place, [&](C& c, C&) { c.assign_lengths(keys); });
    trial("assign_offsets", in_place, [&](C& c, C&) { c.assign_offsets(c.offsets(), keys); });
    trial("assign_keys", in_place, [&](C& c, C&) { c.assign_keys(3, keys, c.values()); });
    trial("copy assignment", promise::valid, [](C& c, C& other) { c = other; });
  });
}

TEST_CASE("bits survive a failure at every step, and those past the end stay zero") {
  using C = gc::bit_vector;
  using seen = std::pair<std::size_t, test::ints>;
  under_every_fault([](const test::fault& injected, const auto&... stream) {
    const auto read = [](const C& c) { return seen(c.size(), test::contents(c)); };
    const test::fault_trial<C, seen> trial(
        injected, [&] { return C(stream..., 40, true); }, read);
    constexpr promise strong = promise::unchanged;
    trial("push_back", strong, [](C& c, C&) { c.push_back(true); });
    trial("grow", strong, [](C& c, C&) { c.resize(5000, true); });
    trial("shrink", strong, [](C& c, C&) { c.resize(7); });
    trial("assign_range", promise::valid, [](C& c, C&) { c.assign_range(test::iota(33)); });
    trial("copy assignment", promise::valid, [](C& c, C& other) { c = other; });
  });
}

TEST_CASE("column-major matrices and device objects survive a failure at every step") {
  under_every_fault([](const test::fault& injected, const auto&... stream) {
    test::fail_matrix_operations<test::column_major>(injected, stream...);
    using P = gc::device_shared_ptr<int>;
    const test::fault_trial<P, int> pointer(
        injected, [&] { return gc::make_device_shared<int>(stream..., 1); },
        [](const P& p) -> int { return *p.view().begin(); });
    pointer("make", promise::unchanged,
            [&](P& p, P&) { p = gc::make_device_shared<int>(stream..., 2); });
  });
}

TEST_CASE("a call across streams holds the source back even when it fails") {
  using V = gc::device_vector<int>;
  const gc::stream other(gc::non_blocking);
  under_every_fault([&](const test::fault& injected, const auto&... stream) {
    const auto make = [&] { return V(stream..., {1, 2, 3}); };
    const test::fault_trial<V, test::ints> trial(injected, make, test::contents<V>);
    trial("append", promise::unchanged, [&](V& v, V&) { v.append_range(V(other, 5, 4)); });
    trial("copy", promise::valid, [&](V& v, V&) { gc::copy(V(other, 3, 4), v); });
    trial("element", promise::valid, [&](V& v, V&) { v[0] = V(other, 3, 4)[1]; });
    trial("set_stream", promise::unchanged, [&](V& v, V&) { v.set_stream(other); });
    trial("batch", promise::valid, [](V& v, V&) {
      gc::batch_inserter out(v);
      out = 4;
      out.flush();
    });
  });
}

TEST_CASE("a staged transfer survives a failure on the calling thread") {
  using V = gc::device_vector<int>;
  gc::set_transfer_threads(2);
  const test::ints large = test::iota(test::least_staged_upload);
  for (const call kind : {call::allocation, call::copy, call::handle, call::heap}) {
    const test::fault injected{"a failure", [=](std::size_t k) { stand_in::fail(kind, k, 1); },
                               stand_in::stop_failing, resources, false};
    const test::fault_trial<V, test::ints> trial(
        injected, [] { return V(1); }, test::contents<V>);
    trial("upload", promise::unchanged, [&](V& v, V&) { v = large; });
  }
}

TEST_CASE("cudaMalloc serves a stream whose pool refuses, and its block is freed in order") {
  const gc::stream stream(gc::non_blocking);
  const std::size_t before = resources();
  for (const std::size_t count : {std::size_t{10}, std::size_t{1} << 20U}) {
    stand_in::fail(call::allocation, 0, 2);
    gc::device_vector<int> v(stream, count, 1);
    CHECK(stand_in::stop_failing());
    CHECK(v.back() == 1);
    test::fill_late(stream, v.data().get(), count, 2);
    v = {};
    v.shrink_to_fit();
    CHECK(test::is_still_held(stream));
    CHECK(gc::device_vector<int>(count, 3).back() == 3);
  }
  CHECK(resources() == before);
}
