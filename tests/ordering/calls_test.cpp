// The ordering rule for launches and for Thrust's calls, against work that is still running.
#include <optional>

#include "support/late_calls.hpp"

using test::filled;
using test::starts_with;
using test::writable;

TEST_CASE_TEMPLATE("a launch on another stream is ordered both ways", C, WRITABLE_CONTAINERS) {
  const gc::stream own(gc::non_blocking);
  const gc::stream other(gc::non_blocking);
  auto container = filled<C>(0, own);
  auto result = filled<gc::device_vector<int>>(0, other);
  test::launch_fill(writable(container), 1);
  CHECK(test::is_still_held(own));
  gc::launch({1, 256}, test::late_kernel(), result, writable(container), test::width, 0, 0,
             nullptr);
  CHECK(starts_with(result, 1));
  test::launch_fill(writable(container), 2, other);
  CHECK(starts_with(container, 2));
}

TEST_CASE_TEMPLATE("a Thrust call holds back the free of its source", C, WRITABLE_CONTAINERS) {
  const gc::stream own(gc::non_blocking);
  const gc::stream other(gc::non_blocking);
  auto result = filled<gc::device_vector<int>>(0, other);
  std::optional<C> source = filled<C>(1, own);
  test::copy_as_thrust(other, false, writable(*source).begin(), result.begin());
  source.reset();
  CHECK(starts_with(filled<C>(2, own), 2));
  CHECK(starts_with(result, 1));
}

TEST_CASE("plain streams take turns over a blocking container only if one writes it") {
  const gc::stream first;
  const gc::stream second;
  gc::device_vector<int> table(test::width);
  gc::device_vector<int> a(first, test::width);
  gc::device_vector<int> b(second, test::width);
  const auto read_at_once = [&] {
    gc::launch({1, 256}, test::late_kernel(), b, table, test::width, 0, 0, nullptr);
  };
  test::launch_fill(table, 1, first);
  read_at_once();
  CHECK(starts_with(b, 1));

  test::launch_copy(table, a);
  gc::fill(second, table, 2);
  CHECK(starts_with(a, 1));

  table.synchronize();
  test::launch_copy(table, a);
  test::copy_as_thrust(first, true, table.cbegin(), a.begin());
  read_at_once();
  gc::copy(table, b);
  second.synchronize();
  CHECK(test::is_still_held(first));

  const gc::stream_scope scope(second);
  gc::fill(table, 3);
  CHECK(starts_with(a, 2));
}

TEST_CASE("a blocking container gets edges from our policies and in a scope, and else none") {
  const gc::stream other(gc::non_blocking);
  const gc::stream_ref legacy;
  const gc::device_vector<int> ones(other, test::width, 1);
  gc::device_vector<int> blocking(test::width);
  test::copy_as_thrust(other, true, ones.begin(), blocking.begin());
  CHECK(starts_with(blocking, 1));

  test::copy_as_thrust(other, false, ones.begin(), blocking.begin());
  legacy.synchronize();
  CHECK(test::is_still_held(other));
  other.synchronize();

  gc::device_vector<int> result(other, test::width);
  const gc::stream_scope scope;
  test::launch_fill(blocking, 2);
  CHECK(test::is_still_held(legacy));
  test::copy_as_thrust(other, false, blocking.cbegin(), result.begin());
  CHECK(starts_with(result, 2));
}

TEST_CASE("a launch with no stream takes the mode of what it writes") {
  const gc::stream stream(gc::non_blocking);
  gc::device_vector<int> ordered(stream, test::width, 1);
  gc::device_vector<int> blocking(test::width);
  test::launch_copy(ordered, blocking);
  CHECK(gc::stream_ref().is_done());
  test::launch_copy(blocking, ordered.begin());
  CHECK(test::is_still_held(stream));
  test::launch_copy(ordered, blocking.data());
  CHECK(test::is_still_held(stream));
  stream.synchronize();
  test::launch_fill(blocking.data(), 3);
  CHECK(gc::stream_ref().is_done());
  CHECK(starts_with(blocking, 3));
}

TEST_CASE("a launch reads or writes a mirror as its parameter is const or not") {
  const gc::stream stream(gc::non_blocking);
  test::mirror from(stream, test::width, 1);
  test::mirror to(stream, test::width, 0);
  from.host_write()[0] = 1;
  test::launch_copy(from, to);
  const std::size_t moved = from.transferred_bytes();
  CHECK(starts_with(from, 1));
  CHECK(from.transferred_bytes() == moved);
  CHECK(starts_with(to, 1));
}

TEST_CASE("a launch that cannot run throws, and changes nothing") {
  gc::device_vector<int> v(test::width, 1);
  const auto fill_with = [&](const gc::launch_config& config) {
    gc::launch(config, test::late_kernel(), v, nullptr, test::width, 2, 0, nullptr);
  };
  CHECK_THROWS_AS(fill_with({1, 2048}), gc::cuda_error);
  CHECK_THROWS_AS(fill_with({(std::size_t{1} << 32U) + 1, 1}), gc::cuda_error);
  CHECK(cudaPeekAtLastError() == cudaSuccess);
  test::matrix padded(2, test::width);
  CHECK_THROWS_AS(test::launch_fill(padded, 2), std::invalid_argument);
  CHECK(starts_with(v, 1));
}
