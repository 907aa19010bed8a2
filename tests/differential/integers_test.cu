#include <thrust/count.h>
#include <thrust/extrema.h>
#include <thrust/fill.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>
#include <thrust/transform.h>

#include "differential/trial.hpp"

namespace {

template <class T, class Trial>
void compare_integer_calls(const Trial& inputs) {
  inputs.compare("reduce", [](auto r, auto... policy) {
    return thrust::reduce(policy..., r.a, r.a_end, 1ULL);
  });
  inputs.compare("reads that start between two packs", [](auto r, auto... policy) {
    const auto first = r.a + (r.a_end - r.a) % 23 / 2;
    return thrust::reduce(policy..., first, r.a_end, 1ULL) +
           3ULL * static_cast<std::size_t>(thrust::count(policy..., first, r.a_end, T{1})) +
           5ULL * static_cast<std::size_t>(
                      thrust::minmax_element(policy..., first, r.a_end).second - r.a);
  });
  inputs.compare("max_element", [](auto r, auto... policy) {
    return thrust::max_element(policy..., r.a, r.a_end) - r.a;
  });
  inputs.compare("sort",
                 [](auto r, auto... policy) { return thrust::sort(policy..., r.a, r.a_end), 0; });
  inputs.compare("stable_sort_by_key", [](auto r, auto... policy) {
    return thrust::stable_sort_by_key(policy..., r.a, r.a_end, r.places, cuda::std::greater<T>()),
           0;
  });
  inputs.compare("fill", [](auto r, auto... policy) {
    return thrust::fill(policy..., r.a + (r.a_end - r.a) / 3, r.a_end, 200), 0;
  });
  inputs.compare("transform", [](auto r, auto... policy) {
    return thrust::transform(policy..., r.a, r.a_end, r.b, r.out, test::mixed_digests<T>{}) - r.out;
  });
}

}  // namespace

TEST_CASE_TEMPLATE("calls over integers are Thrust's" *
                       doctest::test_suite("Thrust copies padding"),
                   T, signed char, long long) {
  test::for_each_trial<T>(
      [](const auto& inputs, test::spread /*kind*/) { compare_integer_calls<T>(inputs); });
}
