// An overflow reaches all that is computed from the vector that had it.
#include "results/support.hpp"

using test::ints;
using test::needed_by;
using bounded = gc::bounded_vector<int>;
using result_scalar = gc::device_scalar<int>;

namespace {

/// Has room for three of the five even numbers below ten.
bounded truncated(gc::stream_ref stream) {
  bounded result(stream, 3);
  gc::copy_if_into(test::iota(10), result, test::is_even{});
  return result;
}

std::size_t needed_for(const result_scalar& result) {
  return needed_by([&] { return result.value(); });
}
std::size_t needed_for(const bounded& result) {
  return needed_by([&] { return result.size(); });
}

}  // namespace

TEST_CASE("a scalar reports the overflow of its source, once") {
  const gc::stream stream(gc::non_blocking);
  const bounded kept = truncated(stream);
  const gc::device_vector<int> ones(stream, 9, 1);
  result_scalar sum(stream);
  gc::reduce_into(kept, sum);
  CHECK(needed_for(sum) == 5);
  CHECK(sum.value() == 6);
  gc::inner_product_into(ones, kept.view(), sum);
  CHECK(needed_for(sum) == 5);
  gc::count_if_into(kept, sum, test::is_even{});
  gc::reduce_into(ones, sum);
  CHECK(needed_for(sum) == 5);

  CHECK(needed_for(kept) == 5);
  gc::reduce_into(kept, sum);
  CHECK(sum.value() == 6);
}

TEST_CASE("it passes along a chain of selections") {
  const gc::stream stream(gc::non_blocking);
  const bounded kept = truncated(stream);
  bounded distinct(stream, 100);
  bounded again(stream, 100'000);
  bounded keys(stream, 100);
  bounded totals(stream, 100);
  result_scalar sum(stream);
  gc::unique_into(kept, distinct);
  gc::copy_if_into(distinct, again, test::is_even{});
  gc::reduce_by_key_into(test::iota(50), again, keys, totals);
  gc::reduce_into(again, sum);
  for (const bounded* each : {&distinct, &again, &keys, &totals}) {
    CHECK(needed_for(*each) == 5);
    CHECK(each->size() == 3);
  }
  CHECK(test::contains(test::message_of<gc::append_overflow>([&] { return sum.value(); }),
                       "a capacity of 5 but the vector has 3"));
}

TEST_CASE("it follows copies, views and transforms") {
  const gc::stream stream(gc::non_blocking);
  const bounded kept = truncated(stream);
  bounded distinct(stream, 100);
  gc::unique_into(kept, distinct);
  bounded other(stream, 3);
  other = distinct;
  CHECK(needed_for(other) == 5);
  other.assign_range(kept.view());
  CHECK(needed_for(other) == 5);
  gc::transform(kept.view(), other.view(), cuda::std::negate<int>());
  CHECK(needed_for(other) == 5);
  CHECK(needed_by([&] { return gc::zip(kept.view(), other).size(); }) == 5);
  CHECK(needed_by([&] { return gc::strided(distinct.view(), 2); }) == 5);

  result_scalar sum(stream);
  result_scalar next(stream);
  gc::reduce_into(kept, sum);
  CHECK(needed_for(result_scalar(sum)) == 5);
  gc::transform(sum.view(), next.view(), cuda::std::negate<int>());
  CHECK(needed_for(next) == 5);
  gc::copy(sum.view(), next.view());
  CHECK(needed_for(next) == 5);
  gc::reduce_into(sum.view(), next);
  CHECK(needed_for(next) == 5);
}

TEST_CASE("with a plain destination the source goes on reporting it") {
  const gc::stream stream(gc::non_blocking);
  const bounded kept = truncated(stream);
  gc::device_vector<int> plain(stream, 3);
  gc::copy(kept.view(), plain);
  gc::reduce_into(kept, gc::scalar_view<int>(plain.begin()));
  CHECK(plain == ints{6, 2, 4});
  CHECK(needed_for(kept) == 5);
}

TEST_CASE("each launch of a graph passes on its own overflow, through swaps too") {
  const gc::stream stream(gc::non_blocking);
  gc::device_vector<int> input(stream, 10, 1);
  bounded kept(stream, 3);
  bounded swapped(stream, 20);
  result_scalar sum(stream);
  result_scalar result(stream);
  const gc::graph step = gc::capture(stream, [&] {
    gc::copy_if_into(input, kept, test::is_even{});
    swap(kept, swapped);
    gc::reduce_into(swapped, sum);
    swap(sum, result);
  });
  for (const std::size_t evens : {2U, 7U, 3U}) {
    gc::fill(input, 1);
    gc::fill(input.view().first(evens), 2);
    step.launch();
    CHECK(needed_for(result) == (evens > 3 ? evens : 0));
    CHECK(result.value() == 2 * static_cast<int>(std::min<std::size_t>(evens, 3)));
  }
}
