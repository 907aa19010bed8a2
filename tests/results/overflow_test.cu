// An overflow is a fault of its stream, and stays with all that is computed from what it cut short.
#include <thrust/reduce.h>

#include <functional>
#include <thread>

#include "results/support.hpp"

using test::ints;
using test::needed_by;
using bounded = gc::bounded_vector<int>;
using result_scalar = gc::device_scalar<int>;

namespace {

/// Has room for three of the five even numbers below ten. Nothing has waited for it.
bounded truncated(gc::stream_ref stream) {
  bounded result(stream, 3);
  gc::copy_if_into(gc::indices(10), result, test::is_even{});
  return result;
}

std::size_t heard_on(gc::stream_ref stream) {
  return needed_by([&] { stream.synchronize(); });
}

/// The same once its stream has reported the fault.
bounded truncated_and_heard(gc::stream_ref stream) {
  bounded result = truncated(stream);
  REQUIRE(heard_on(stream) == 5);
  return result;
}

std::size_t needed_for(const result_scalar& result) {
  return needed_by([&] { return result.value(); });
}
std::size_t needed_for(const bounded& result) {
  return needed_by([&] { return result.size(); });
}

struct second {
  template <class First>
  GPUCONTAINERS_HOST_DEVICE int operator()(First /*first*/, int value) const {
    return value;
  }
};

struct note_overflow {
  gc::bounded_view<const int> list;
  gc::scalar_view<bool> found;

  GPUCONTAINERS_HOST_DEVICE void operator()(std::size_t /*index*/) const {
    *found = list.overflowed();
  }
};

}  // namespace

TEST_CASE(
    "the first call that waits for the stream throws an overflow, once, even if its container is "
    "gone") {
  const gc::stream stream(gc::non_blocking);
  gc::device_vector<int> other(stream, 100'000, 1);
  const gc::device_vector<int> same = other;
  const result_scalar number(stream, 1);
  const gc::device_scalar<bool> no(stream, false);
  ints landing(other.size());
  const bounded innocent(stream, 1);
  std::vector<std::function<void()>> waits{
      [&] { stream.synchronize(); },
      [&] { other.synchronize(); },
      [&] { static_cast<void>(innocent.size()); },
      [&] { static_cast<void>(gc::to_host(other)); },
      [&] { gc::copy(other, landing); },
      [&] { static_cast<void>(test::text_of(other.view().first(2))); },
      [&] { static_cast<void>(other == same); },
      [&] { landing[0] = number.value(); },
      [&] { gc::run_if(no, [] {}); },
  };
  // The host back end reads one element with no wait.
  if (test::on_gpu) waits.emplace_back([&] { landing[0] = other[0]; });
  for (std::size_t i = 0; i < waits.size(); ++i) {
    CAPTURE(i);
    truncated(stream);
    CHECK(needed_by(waits[i]) == 5);
    CHECK(needed_by(waits[i]) == 0);
  }
}

TEST_CASE("neither Thrust's calls nor destructors use an overflow up") {
  const gc::stream stream(gc::non_blocking);
  const gc::device_vector<int> ones(stream, 9, 1);
  truncated(stream);
  CHECK(thrust::reduce(ones.begin(), ones.end()) == 9);
  CHECK(thrust::reduce(ones.policy(), ones.begin(), ones.end()) == 9);
  { const gc::pinned_vector<int> waits_at_its_end(stream, 9); }
  CHECK(heard_on(stream) == 5);
}

TEST_CASE("every way of writing a bounded vector reports its overflow, in a graph too") {
  const gc::stream stream(gc::non_blocking);
  for (const std::size_t n :
       {std::size_t{5}, test::on_gpu ? std::size_t{300'000} : std::size_t{3000}}) {
    const gc::device_vector<int> from(stream, test::iota(n));
    const gc::device_scalar<std::size_t> count(stream, n);
    bounded to(stream, 2);
    bounded roomy(stream, n);
    const std::function<void()> writes[] = {
        [&] { gc::copy_if_into(from, to, test::is_anything{}); },
        [&] { gc::unique_into(from, to); },
        [&] { gc::reduce_by_key_into(from, from, roomy, to); },
        [&] { gc::transform_into(from, to, cuda::std::negate<int>()); },
        [&] { gc::inclusive_scan_into(from, to, test::larger{}); },
        [&] { gc::exclusive_scan_into(from, to, 0, test::larger{}); },
        [&] { gc::sort_into(from, to); },
        [&] { gc::sort_by_key_into(from, from, roomy, to); },
        [&] { gc::gather_into(from, from, to); },
        [&] { gc::append_into(from, to); },
        [&] { gc::resize_into(count, to); },
        [&] { gc::for_each_element(stream, gc::indices(n), test::append_to<int>{to}); },
    };
    for (const auto& write : writes) {
      CAPTURE(&write - writes);
      const gc::graph recorded = gc::capture(stream, write);
      for (const bool is_graph : {false, true}) {
        to.clear();
        CHECK(heard_on(stream) == 0);
        is_graph ? recorded.launch() : write();
        CHECK(heard_on(stream) == n);
        CHECK(heard_on(stream) == 0);
        CHECK((needed_for(to) == n && needed_for(to) == n));
      }
    }
  }
}

TEST_CASE("a blocking call throws its own overflow, and in a scope the next wait does") {
  bounded v(2);
  v.assign({5, 6});
  CHECK(needed_by([&] { v.push_back(7); }) == 3);
  CHECK(needed_by([&] { gc::copy_if_into(gc::indices(10), v, test::is_even{}); }) == 5);
  CHECK(heard_on(v.stream()) == 0);

  const gc::stream stream;
  const gc::stream_scope scope(stream);
  gc::copy_if_into(gc::indices(12), v, test::is_even{});
  CHECK(heard_on(stream) == 6);
  CHECK(heard_on(stream) == 0);
}

TEST_CASE("a thread hears only of the overflows of a stream that it waits for") {
  const gc::stream ours;
  const gc::stream theirs(gc::non_blocking);
  const auto in_thread = [](const auto& work) { std::thread(work).join(); };
  in_thread([&] { truncated(theirs); });
  CHECK(heard_on(ours) == 0);
  CHECK(heard_on(theirs) == 5);

  // Blocking containers share the default stream, but not their faults.
  bounded v(2);
  const gc::stream_scope scope(ours);
  gc::copy_if_into(gc::indices(10), v, test::is_even{});
  std::size_t needed_there = 1;
  in_thread([&] { needed_there = needed_by([] { return bounded(1).size(); }); });
  CHECK(needed_there == 0);
  CHECK(heard_on(ours) == 5);
}

TEST_CASE("an overflow goes with its container to another stream") {
  const gc::stream first(gc::non_blocking);
  const gc::stream second(gc::non_blocking);
  bounded kept = truncated(first);
  kept.set_stream(second);
  CHECK(heard_on(second) == 5);
  CHECK(heard_on(first) == 0);
}

#if GPUCONTAINERS_CUDA_BACKEND
TEST_CASE("a raw stream has its faults, and a later stream does not inherit them") {
  for (const bool is_heard : {false, true, false, true}) {
    cudaStream_t raw = nullptr;
    REQUIRE(cudaStreamCreateWithFlags(&raw, cudaStreamNonBlocking) == cudaSuccess);
    CHECK(heard_on(raw) == 0);
    truncated(raw);
    REQUIRE(cudaStreamSynchronize(raw) == cudaSuccess);
    if (is_heard) CHECK(heard_on(raw) == 5);
    REQUIRE(cudaStreamDestroy(raw) == cudaSuccess);
  }
}

TEST_CASE("an overflow behind a busy stream is heard, and queuing it waits for nothing") {
  const gc::stream stream(gc::non_blocking);
  truncated_and_heard(stream);  // Loading a kernel may wait.
  {
    const test::held_stream held(stream);
    truncated(stream);
    const bounded takes_another_slot(stream, 3);
    CHECK(test::is_still_held(stream));
  }
  CHECK(heard_on(stream) == 5);
}
#endif

TEST_CASE("every host read throws until there are new contents") {
  const gc::stream stream(gc::non_blocking);
  bounded kept = truncated_and_heard(stream);
  bounded other(stream, 3);
  gc::device_vector<int> plain(stream, 3);
  const std::function<void()> reads[] = {
      [&] { static_cast<void>(kept.size()); },
      [&] { static_cast<void>(kept.empty()); },
      [&] { static_cast<void>(kept.end()); },
      [&] { static_cast<void>(kept == other); },
      [&] { static_cast<void>(gc::to_host(kept)); },
      [&] { static_cast<void>(gc::to_host(kept.view())); },
      [&] { static_cast<void>(test::text_of(kept)); },
      [&] { static_cast<void>(test::text_of(kept.view())); },
      [&] { gc::copy(kept.view(), plain); },
      [&] { gc::transform(kept.view(), plain, cuda::std::negate<int>()); },
      [&] { other.assign_range(kept.view()); },
      [&] { plain.assign_range(kept.view()); },
      [&] { static_cast<void>(gc::strided(kept.view(), 2)); },
  };
  for (const auto& read : reads) {
    CAPTURE(&read - reads);
    CHECK((needed_by(read) == 5 && needed_by(read) == 5));
  }
  if (test::on_gpu) CHECK(needed_by([&] { return kept.view().size(); }) == 5);
  gc::copy_if_into(gc::indices(4), kept, test::is_even{});
  CHECK(gc::to_host(kept) == ints{0, 2});
}

TEST_CASE("overflowed, clear, reserve and resize withdraw an overflow") {
  const gc::stream stream(gc::non_blocking);
  bounded kept = truncated(stream);
  CHECK(kept.overflowed());
  CHECK((heard_on(stream) == 0 && needed_for(kept) == 5 && kept.overflowed()));

  kept = truncated(stream);
  kept.clear();
  CHECK((kept.empty() && !kept.overflowed()));
  kept = truncated(stream);
  kept.reserve(5);
  CHECK(gc::to_host(kept) == ints{0, 2, 4});
  kept = truncated(stream);
  kept.resize(4, 9);
  CHECK(gc::to_host(kept) == ints{0, 2, 4, 9});

  // They leave another container's fault.
  truncated(stream);
  CHECK_FALSE(kept.overflowed());
  kept.reserve(10);
  kept.resize(1);
  kept.clear();
  CHECK(heard_on(stream) == 5);
}

TEST_CASE("clear does not hide an overflow whose contents have been used") {
  const gc::stream stream(gc::non_blocking);
  bounded kept = truncated(stream);
  gc::device_vector<int> plain(stream, 1);
  gc::reduce_into(kept, gc::scalar_view<int>(plain.begin()));
  kept.clear();
  CHECK(heard_on(stream) == 5);

  kept = truncated(stream);
  bounded copy = kept;
  kept.clear();
  CHECK(heard_on(stream) == 5);
  kept = truncated(stream);
  copy = kept;
  kept.clear();
  kept.clear();
  CHECK(heard_on(stream) == 5);

  gc::gather_into(ints{0, 9}, plain, copy);
  copy.clear();
  CHECK_THROWS_AS(stream.synchronize(), std::out_of_range);
}

TEST_CASE("the totals of ragged rows that were cut short are not taken for good ones") {
  const gc::stream stream(gc::non_blocking);
  gc::ragged_vector<int> rows(stream, 2, 3);
  const bounded keys = test::bounded(stream, {0, 0, 1, 1, 1});
  bounded sums = test::bounded(stream, {0, 0});
  rows.assign_keys_async(keys, keys);
  CHECK(heard_on(stream) == 5);
  CHECK(needed_by([&] { gc::reduce_rows(rows, sums); }) == 5);
}

TEST_CASE("after allow_overflow the contents are simply cut short") {
  const gc::stream stream(gc::non_blocking);
  bounded kept = truncated(stream);
  kept.allow_overflow();
  result_scalar sum(stream);
  gc::device_scalar<bool> found(stream, false);
  kept.push_back(1);
  gc::reduce_into(kept, sum);
  gc::for_each_element(stream, gc::indices(1), note_overflow{kept, found});
  CHECK((sum.value() == 6 && found.value() && kept.overflowed()));
  CHECK(gc::to_host(bounded(kept)) == ints{0, 2, 4});
}

TEST_CASE("a scalar throws the overflow of its source until it has a new value") {
  const gc::stream stream(gc::non_blocking);
  const bounded kept = truncated_and_heard(stream);
  const gc::device_vector<int> ones(stream, 9, 1);
  result_scalar sum(stream);
  result_scalar next(stream);
  gc::reduce_into(kept, sum);
  CHECK((needed_for(sum) == 5 && needed_for(sum) == 5));
  CHECK(needed_for(result_scalar(sum)) == 5);
  CHECK(needed_by([&] { return gc::to_host(sum.view()); }) == 5);
  if (test::on_gpu) CHECK(needed_by([&]() -> int { return *sum.view(); }) == 5);
  gc::device_scalar<bool> any(stream);
  gc::count_if_into(kept, any, test::is_even{});
  CHECK(needed_by([&] { gc::run_if(any, [] {}); }) == 5);
  const bounded one = test::bounded(stream, {1});
  CHECK(gc::zip(one, next.view()).size() == 1);
  const std::function<void()> passes[] = {
      [&] { gc::transform(sum.view(), next.view(), cuda::std::negate<int>()); },
      [&] { gc::copy(sum.view(), next.view()); },
      [&] { gc::transform(gc::zip(gc::indices(1), sum.view()), next.view(), second{}); },
      [&] { gc::transform_into(gc::zip(gc::indices(1), sum.view()), next.view(), second{}); },
      [&] { gc::transform_reduce_into(gc::zip(one.view(), sum.view()), next, second{}); },
      [&] { gc::reduce_into(sum.view(), next); },
      [&] { gc::inner_product_into(ones, kept.view(), next); },
      [&] { gc::count_if_into(kept, next, test::is_even{}); },
  };
  for (const auto& pass : passes) {
    next = 1;
    CHECK(next.value() == 1);
    pass();
    CHECK(needed_for(next) == 5);
  }
  gc::reduce_into(ones, sum);
  gc::fill(next.view(), 2);
  CHECK((sum.value() == 9 && next.value() == 2));
}

TEST_CASE("an overflow passes along a chain of calls") {
  const gc::stream stream(gc::non_blocking);
  const bounded kept = truncated_and_heard(stream);
  bounded distinct(stream, 100);
  bounded again(stream, 100'000);
  bounded keys(stream, 100);
  bounded totals(stream, 100);
  bounded gathered(stream, 100);
  bounded longer(stream, 100);
  bounded copy(stream, 1);
  result_scalar sum(stream);
  gc::unique_into(kept, distinct);
  gc::copy_if_into(distinct, again, test::is_even{});
  gc::reduce_by_key_into(gc::indices(50), again, keys, totals);
  gc::gather_into(gc::indices(2), totals, gathered);
  gc::append_into(gathered, longer);
  copy = longer;
  gc::reduce_into(copy, sum);
  CHECK(heard_on(stream) == 0);
  for (const bounded* each : {&distinct, &again, &keys, &totals, &gathered, &longer, &copy})
    CHECK(needed_for(*each) == 5);
  CHECK(test::contains(test::message_of<gc::append_overflow>([&] { return sum.value(); }),
                       "a capacity of 5 but the vector has 3"));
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
    CHECK(heard_on(stream) == (evens > 3 ? evens : 0));
    CHECK(needed_for(result) == (evens > 3 ? evens : 0));
    if (evens <= 3) CHECK(result.value() == 2 * static_cast<int>(evens));
  }
}
