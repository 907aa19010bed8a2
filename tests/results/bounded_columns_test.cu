// Columns whose size is on the device, and the calls that gather, append and resize.
#include <algorithm>
#include <numeric>

#include "results/support.hpp"

using test::ints;

namespace bounded_columns {

using table = gc::bounded_soa_vector<int, double>;
using doubles = std::vector<double>;
using row = cuda::std::tuple<int, double>;

doubles halves_of(const ints& numbers) {
  doubles result(numbers.begin(), numbers.end());
  for (double& each : result) each /= 2;
  return result;
}

bool holds(const table& rows, const ints& numbers) {
  return gc::to_host(rows.column<0>()) == numbers &&
         gc::to_host(rows.column<1>()) == halves_of(numbers);
}

struct has_even_number {
  GPUCONTAINERS_HOST_DEVICE bool operator()(int number, double /*half*/) const {
    return number % 2 == 0;
  }
};

struct with_half {
  GPUCONTAINERS_HOST_DEVICE row operator()(int number) const { return {number, number / 2.0}; }
};

struct twice_the_half {
  GPUCONTAINERS_HOST_DEVICE long long operator()(int /*number*/, double half) const {
    return static_cast<long long>(2 * half);
  }
};

struct append_row {
  gc::bounded_soa_view<int, double> to;

  GPUCONTAINERS_HOST_DEVICE void operator()(int number) const {
    to.push_back(number, number / 2.0);
  }
};

TEST_CASE("bounded columns are filled, copied, printed and read from the host") {
  const gc::stream stream(gc::non_blocking);
  table rows(stream, 3);
  CHECK((rows.empty() && rows.capacity() == 3));
  rows.assign_columns(ints{1}, doubles{0.5});
  rows.push_back(4, 2);
  const table copy = rows;
  CHECK((holds(copy, {1, 4}) && copy == rows));
  CHECK(test::text_of(rows) == "[(1, 0.5), (4, 2)]");
  CHECK(gc::to_host(rows) == std::vector<row>{{1, 0.5}, {4, 2}});
  rows.resize(4, 6, 3);
  rows.resize(5);
  CHECK((holds(rows, {1, 4, 6, 6, 0}) && copy != rows));
  table other;
  other = copy;
  swap(other, rows);
  CHECK((holds(rows, {1, 4}) && other.size() == 5));
  rows.reserve(9);
  rows.assign_range(other);
  CHECK(rows == other);
  CHECK_THROWS_AS(rows.assign_columns(ints(10), doubles(10)), gc::append_overflow);
  CHECK_THROWS_AS(rows.assign_columns(ints(1), doubles(2)), std::invalid_argument);
  rows.clear();
  CHECK(rows.empty());
}

TEST_CASE("bounded columns are a source and a destination, with no wait") {
  const gc::stream stream(gc::non_blocking);
  for (const std::size_t n : test::result_counts(11, 21)) {
    CAPTURE(n);
    const ints numbers = test::random_ints(n, 999, 5);
    const auto from = gc::to_device(stream, numbers);
    const auto halves = gc::to_device(stream, halves_of(numbers));
    table all(stream, n + 3);
    table even(stream, n + 100);
    table pushed(stream, n);
    // A sort carries the spare rows too, which must not come before the others.
    pushed.resize(n, -1, -1);
    table distinct(stream, 1000);
    gc::device_scalar<long long> sum(stream);
    const auto chain = [&] {
      gc::transform_into(from, all, with_half{});
      gc::copy_if_into(gc::zip(from, halves), even, has_even_number{});
      gc::append_into(gc::zip(from.view().first(std::min<std::size_t>(n, 2)),
                              halves.view().first(std::min<std::size_t>(n, 2))),
                      all);
      pushed.clear();
      gc::for_each_element(even.column<0>(), append_row{pushed});
      pushed.sort_by<1>();
      gc::copy_if_into(pushed, even, has_even_number{});
      gc::unique_into(even, distinct);
      gc::transform_reduce_into(all, sum, twice_the_half{});
    };
    chain();
    gc::capture(stream, chain).launch();

    ints expected = numbers;
    std::copy_n(numbers.begin(), std::min<std::size_t>(n, 2), std::back_inserter(expected));
    CHECK(holds(all, expected));
    CHECK(sum.value() == std::accumulate(expected.begin(), expected.end(), 0LL));
    expected.clear();
    std::copy_if(numbers.begin(), numbers.end(), std::back_inserter(expected), test::is_even{});
    std::sort(expected.begin(), expected.end());
    CHECK((holds(pushed, expected) && holds(even, expected)));
    expected.erase(std::unique(expected.begin(), expected.end()), expected.end());
    CHECK(holds(distinct, expected));
  }
}

TEST_CASE("all the columns overflow together, and a graph swaps them") {
  const gc::stream stream(gc::non_blocking);
  table small(stream, 2);
  table large(stream, 9);
  gc::transform_into(gc::to_device(stream, ints{3, 1, 2}), small, with_half{});
  CHECK(test::needed_by([&] { stream.synchronize(); }) == 3);
  CHECK(test::needed_by([&] { return gc::to_host(small.column<1>()); }) == 3);
  small.reserve(2);
  large.push_back(8, 4);
  gc::capture(stream, [&] { swap(small, large); }).launch();
  CHECK((holds(small, {8}) && holds(large, {3, 1})));
}

TEST_CASE("one column is written in place, and cannot take another size") {
  const gc::stream stream(gc::non_blocking);
  table rows(stream, 9);
  rows.assign_columns(ints{-2, -6}, doubles{1, 3});
  gc::transform_into(rows.column<0>(), rows.column<0>(), cuda::std::negate<int>());
  CHECK(holds(rows, {2, 6}));
  gc::transform_into(gc::to_device(stream, ints{1, 2, 3}), rows.column<0>(),
                     cuda::std::negate<int>());
  CHECK_THROWS_AS(stream.synchronize(), std::invalid_argument);
  CHECK_THROWS_AS(static_cast<void>(rows.size()), std::invalid_argument);
}

TEST_CASE("bounded columns can be assigned each other's values") {
  const gc::stream stream(gc::non_blocking);
  gc::bounded_soa_vector<int, int> rows(stream, 4);
  rows.assign_columns(ints{1, 2}, ints{3, 4});
  rows.assign_columns(rows.column<1>(), rows.column<0>());
  CHECK(test::text_of(rows) == "[(3, 1), (4, 2)]");
  rows.assign_columns(ints{5, 6}, rows.column<0>());
  CHECK(test::text_of(rows) == "[(5, 3), (6, 4)]");
}

TEST_CASE("gather_into follows an order whose size is on the device") {
  const gc::stream stream(gc::non_blocking);
  for (const std::size_t n : test::result_counts(12, 21)) {
    CAPTURE(n);
    const ints numbers = test::random_ints(100, 999, 6);
    const ints order = test::random_ints(n, 99, 7);
    ints expected;
    for (const int index : order) expected.push_back(numbers.begin()[index]);
    table from(stream, 200);
    from.assign_columns(numbers, halves_of(numbers));
    table to(stream, n);
    gc::gather_into(test::bounded(stream, order), from, to);
    gc::device_vector<int> plain(stream, n);
    gc::gather_into(order, numbers, plain);
    CHECK((holds(to, expected) && plain == expected));
  }
}

TEST_CASE("an index out of range reads nothing, and is reported as an overflow is") {
  const gc::stream stream(gc::non_blocking);
  const auto from = test::bounded(stream, {5, 6});
  gc::device_vector<int> plain(stream, 4, -1);
  gc::gather_into(gc::to_device(stream, ints{1, 2, -1, 0}), from, plain);
  CHECK(test::contains(test::message_of<std::out_of_range>([&] { stream.synchronize(); }),
                       "order[1]"));
  CHECK(plain == ints{6, -1, -1, 5});

  gc::bounded_vector<int> blocking(4);
  CHECK_THROWS_AS(gc::gather_into(ints{7}, ints{1}, blocking), std::out_of_range);
  CHECK_THROWS_AS(static_cast<void>(blocking.size()), std::out_of_range);
  CHECK_THROWS_AS(gc::gather_into(ints{0}, blocking, blocking), std::invalid_argument);
  gc::device_vector<int> blocking_plain(1);
  CHECK_THROWS_AS(gc::gather_into(ints{7}, ints{1}, blocking_plain), std::out_of_range);
}

TEST_CASE("resize_into sets the size and writes no element") {
  const gc::stream stream(gc::non_blocking);
  auto v = test::bounded(stream, {1, 2});
  gc::device_scalar<int> count(stream, 3);
  gc::resize_into(count, v);
  CHECK(gc::to_host(v) == ints{1, 2, 999});
  count = -1;
  gc::resize_into(count, v);
  CHECK_THROWS_AS(stream.synchronize(), gc::append_overflow);
  CHECK(v.overflowed());
}

TEST_CASE("a sort takes the claim that its keys are below a bound, and reports a wrong one") {
  const gc::stream stream(gc::non_blocking);
  for (const std::size_t n : test::result_counts(13, 21)) {
    for (const int bound : {1, 256, 257, 70'000}) {
      CAPTURE(n);
      CAPTURE(bound);
      const auto order = gc::below(static_cast<std::size_t>(bound));
      const ints keys = test::random_ints(n, bound - 1, 8);
      ints places = test::iota(n);
      std::stable_sort(places.begin(), places.end(),
                       [&](int a, int b) { return keys.begin()[a] < keys.begin()[b]; });
      gc::bounded_soa_vector<int, int, char> rows(stream, n + 50);
      rows.resize(n + 50, -1, -1, '?');
      rows.assign_columns(keys, test::iota(n), std::vector<char>(n));
      gc::bounded_vector<int> sorted(stream, n);
      gc::sort_into(rows.column<0>(), sorted, order);
      rows.sort_by<0>(order);
      CHECK((gc::to_host(rows.column<1>()) == places &&
             gc::to_host(sorted) == gc::to_host(rows.column<0>())));
    }
  }
  for (const int bad : {-1, 4, 1 << 20}) {
    gc::soa_vector<int, int> plain(stream, 3);
    gc::copy(ints{3, bad, 0}, plain.column<0>());
    auto keys = test::bounded(stream, {3, bad, 0});
    plain.sort_by<0>(gc::below(4));
    CHECK_THROWS_AS(stream.synchronize(), std::out_of_range);
    gc::sort_into(keys, keys, gc::below(4));
    CHECK_THROWS_AS(stream.synchronize(), std::out_of_range);
    CHECK(keys.overflowed());
    gc::bounded_vector<int> values(stream, 3);
    gc::sort_by_key_into(ints{3, bad, 0}, gc::indices(3), keys, values, gc::below(4));
    CHECK_THROWS_AS(stream.synchronize(), std::out_of_range);
    stream.synchronize();
    CHECK_THROWS_AS(static_cast<void>(values.size()), std::out_of_range);
  }
}

}  // namespace bounded_columns
