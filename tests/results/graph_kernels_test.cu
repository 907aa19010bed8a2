#include <thrust/reduce.h>
#include <thrust/sort.h>

#include <algorithm>

#include "results/support.hpp"

using test::ints;

namespace {

/// Walks a binary tree down to `limit`.
struct append_children {
  gc::bounded_view<int> next;
  int limit;

  GPUCONTAINERS_HOST_DEVICE void operator()(int node) const {
    if (2 * node < limit) next.push_back(2 * node);
    if (2 * node + 1 < limit) next.push_back(2 * node + 1);
  }
};

struct add_to {
  gc::scalar_view<long long> total;
  gc::scalar_view<const long long> part;

  GPUCONTAINERS_HOST_DEVICE void operator()(std::size_t /*index*/) const { *total += *part; }
};

struct tree_walk {
  tree_walk(int limit, std::size_t capacity)
      : frontier(stream, capacity), next(stream, capacity + 1) {
    frontier.assign({1});
    const append_children expand{next, limit};
    loop = gc::capture_while(stream, keep_going, [this, expand] {
      gc::reduce_into(frontier, level);
      gc::for_each_element(stream, gc::indices(1), add_to{total, level});
      next.clear();
      gc::for_each_element(frontier, expand);
      swap(frontier, next);
      gc::count_if_into(frontier, keep_going, test::is_anything{});
    });
  }

  gc::stream stream{gc::non_blocking};
  gc::bounded_vector<int> frontier;
  gc::bounded_vector<int> next;
  gc::device_scalar<long long> level{stream};
  gc::device_scalar<long long> total{stream};
  gc::device_scalar<bool> keep_going{stream, true};
  gc::graph loop;
};

}  // namespace

TEST_CASE("a captured loop clears and swaps bounded vectors, with no wait") {
  for (const int limit : {2, 1000, 100'000}) {
    tree_walk walk(limit, 50'000);
    for (int run = 1; run <= 2; ++run) {
      {
        const test::held_stream held(walk.stream, run == 1);
        walk.loop.launch();
        CHECK((run == 1 || test::is_still_held(walk.stream)));
      }
      CHECK(walk.total.value() == 1LL * run * limit * (limit - 1) / 2);
      CHECK(walk.frontier.empty());
      walk.frontier.push_back(1);
      walk.keep_going = true;
    }
  }
}

TEST_CASE("an overflow in an early round of a loop is not lost") {
  tree_walk walk(256, 100);
  walk.loop.launch();
  // Both vectors have overflowed, and each wait reports one.
  const auto heard = [&] { return test::needed_by([&] { walk.stream.synchronize(); }); };
  CHECK(std::max(heard(), heard()) == 128);
}

TEST_CASE("a loop's body may sort, select and reduce through scratch memory") {
  const gc::stream stream;
  for (const std::size_t n : {100U, 5000U, 200'000U}) {
    const ints values = test::random_ints(n, 50, 8);
    gc::device_vector<int> v(stream, values);
    gc::bounded_vector<int> even(stream, n);
    gc::bounded_vector<int> distinct(stream, 26);
    gc::device_scalar<bool> keep_going(stream, true);
    const gc::graph loop = gc::capture_while(stream, keep_going, [&] {
      gc::device_vector<int> sorted = v;
      thrust::sort(sorted.policy(), sorted.begin(), sorted.end());
      gc::copy_if_into(sorted, even, test::is_even{});
      gc::unique_into(even, distinct);
      keep_going = false;
    });
    const gc::device_vector<int> unrelated(stream, n, -1);
    loop.launch();
    ints expected;
    for (int value = 0; value <= 50; value += 2) {
      if (std::count(values.begin(), values.end(), value) != 0) expected.push_back(value);
    }
    CHECK(gc::to_host(distinct) == expected);
    CHECK((unrelated == ints(n, -1)));
  }
}

TEST_CASE("a Thrust call that would run at once is refused in a capture" *
          doctest::skip(!test::on_gpu)) {
  const gc::stream stream(gc::non_blocking);
  gc::device_vector<int> v(stream, {2, 1});
  const auto sort_now = [&] { thrust::sort(v.begin(), v.end()); };
  CHECK(test::contains(
      test::message_of<std::runtime_error>([&] { return gc::capture(stream, sort_now); }),
      "cannot be captured"));
  CHECK(v == ints{2, 1});
}

#if GPUCONTAINERS_CUDA_BACKEND
TEST_CASE("a captured sum is refused once its vector has another size") {
  const gc::stream stream;
  gc::device_vector<int> v(stream, 1000, 1);
  gc::device_scalar<int> sum(stream, 0);
  const gc::graph whole = gc::capture(stream, [&] { gc::reduce_into(v, sum); });
  const gc::graph front = gc::capture(stream, [&] { gc::reduce_into(v.view().first(3), sum); });
  const gc::graph adapted = gc::capture(stream, [&] { gc::reduce_into(gc::strided(v, 2), sum); });
  v = {1, 2, 3};
  CHECK_THROWS_AS(adapted.launch(), std::logic_error);
  CHECK_THROWS_AS(whole.launch(), std::logic_error);
  front.launch();
  CHECK(sum.value() == 6);
}
#endif

TEST_CASE("a capture takes calls on a stream that is forked from it and joined again" *
          doctest::skip(!test::on_gpu)) {
  const gc::stream stream(gc::non_blocking);
  const gc::stream side(gc::non_blocking);
  gc::device_vector<int> left(stream, 100'000);
  gc::device_vector<int> right(side, left.size());
  gc::device_scalar<int> dot(stream);
  const auto capture = [&](bool forks, bool joins) {
    return gc::capture(stream, [&] {
      if (forks) gc::order(stream, side);
      gc::fill(left, 2);
      gc::fill(right, 3);
      if (!joins) return;
      gc::order(side, stream);
      gc::inner_product_into(left, right, dot);
    });
  };
  CHECK_THROWS_AS(capture(false, true), gc::cuda_error);
  CHECK_THROWS_AS(capture(true, false), gc::cuda_error);
  const gc::graph both = capture(true, true);
  {
    const test::held_stream held(side);
    gc::fill(right, 7);
    both.launch();
  }
  CHECK((dot.value() == 600'000 && right == ints(right.size(), 3)));
}
