// The partitions' other forms, and the searches of a sorted range.
#include <thrust/binary_search.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/partition.h>
#include <thrust/sort.h>

#include "differential/trial.hpp"

TEST_CASE("partitions are Thrust's" * doctest::test_suite("Thrust copies padding")) {
  using picked = test::is_picked<test::guarded>;
  test::for_each_trial<test::guarded>([](const auto& inputs, test::spread /*kind*/) {
    inputs.compare("stable_partition", [](auto r, auto... policy) {
      return thrust::stable_partition(policy..., r.a, r.a_end, picked{}) - r.a;
    });
    inputs.compare("partition by a stencil", [](auto r, auto... policy) {
      return thrust::partition(policy..., r.a, r.a_end, r.b, picked{}) - r.a;
    });
    inputs.compare("partition_copy", [](auto r, auto... policy) {
      const auto ends =
          thrust::partition_copy(policy..., r.b, r.b + (r.a_end - r.a), r.a, r.out, picked{});
      return (ends.first - r.a) * 3 + (ends.second - r.out);
    });
    inputs.compare("stable_partition_copy by a stencil", [](auto r, auto... policy) {
      return thrust::stable_partition_copy(policy..., r.b, r.b + (r.a_end - r.a), r.b, r.a, r.out,
                                           picked{})
                 .second -
             r.out;
    });
  });
}

TEST_CASE("a search for one value is Thrust's") {
  test::for_each_trial<float>([](const auto& inputs, test::spread kind) {
    if (kind == test::spread::with_nans) return;
    for (const float value : {-0.F, 0.5F, 1.F, HUGE_VALF, NAN}) {
      inputs.compare("equal_range and binary_search", [&](auto r, auto... policy) {
        thrust::sort(policy..., r.a, r.a_end);
        const auto found = thrust::equal_range(policy..., r.a, r.a_end, value);
        const bool is_there = thrust::binary_search(policy..., r.a, r.a_end, value);
        return ((found.first - r.a) * (r.a_end - r.a + 1) + (found.second - r.a)) * 2 + is_there;
      });
    }
  });
  test::for_each_trial<test::guarded>([](const auto& inputs, test::spread /*kind*/) {
    inputs.compare("upper_bound", [](auto r, auto... policy) {
      thrust::stable_sort(policy..., r.a, r.a_end);
      test::take_stray_uses();
      return thrust::upper_bound(policy..., r.a, r.a_end, test::guarded::of(1)) - r.a;
    });
  });
}

TEST_CASE("a search for many values is Thrust's, in whatever order they come") {
  constexpr auto limit = static_cast<std::ptrdiff_t>(test::threshold::narrowed_needles);
  for (const std::ptrdiff_t count : {0, 1, 5000, 900'000, 5'000'000}) {
    for (const std::ptrdiff_t needle_count : {limit - 1, limit, limit + 1025}) {
      CAPTURE(count);
      CAPTURE(needle_count);
      auto sorted = test::draw<unsigned>(count, {200'000});
      thrust::sort(sorted.begin(), sorted.end());
      auto any = test::draw<int>(needle_count, {300'000, -50'000, 1, 1});
      auto rising = any;
      thrust::sort(rising.begin(), rising.end() - 3000);
      const auto search = [&](auto first, auto... policy) {
        gc::device_vector<long> found(4 * any.size());
        const auto end = first(sorted) + count;
        const thrust::counting_iterator<double> halves(-7.5);
        auto to = thrust::lower_bound(policy..., first(sorted), end, first(any),
                                      first(any) + needle_count, first(found),
                                      cuda::std::less<unsigned>());
        to = thrust::upper_bound(policy..., first(sorted), end, first(rising),
                                 first(rising) + needle_count, to, cuda::std::less<unsigned>());
        to = thrust::binary_search(policy..., first(sorted), end, first(rising),
                                   first(rising) + needle_count, to, cuda::std::less<unsigned>());
        thrust::lower_bound(policy..., first(sorted), end, halves, halves + needle_count, to);
        return found;
      };
      test::compare_with_thrust(search);
    }
  }
}
