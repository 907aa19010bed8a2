#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/reduce.h>
#include <thrust/replace.h>
#include <thrust/unique.h>

#include <algorithm>

#include "differential/trial.hpp"

namespace {

/// The keys that Thrust documents are those of `unique_copy`; its kernel writes each run's last.
template <class Trial, class Op>
void compare_keyed_reductions(const Trial& inputs, const Op& op) {
  inputs.compare("reduce_by_key", [&](auto r) {
    const auto ends =
        thrust::reduce_by_key(r.a, r.a_end, thrust::counting_iterator<int>(0), r.out, r.places);
    if constexpr (std::is_same_v<decltype(r.places), thrust::device_vector<int>::iterator>)
      thrust::unique_copy(r.a, r.a_end, r.out);
    return ends.first - r.out;
  });
  inputs.compare("reduce_by_key of these values", [&](auto r) {
    const auto groups = thrust::make_transform_iterator(r.places, thrust::placeholders::_1 / 700);
    const auto ends =
        thrust::reduce_by_key(groups, groups + (r.a_end - r.a), r.a, thrust::discard_iterator<>(),
                              r.out, cuda::std::equal_to<int>(), op);
    // Thrust starts its first sum from zero, which turns a lone -0.0 into 0.0.
    if constexpr (std::is_same_v<Op, cuda::std::plus<float>>) {
      thrust::replace(r.out, std::min(r.out + 1, ends.second), 0.F, 0.F);
    }
    return ends.second - r.out;
  });
}

}  // namespace

TEST_CASE("keyed reductions keep the first key, and give the operator only real values") {
  test::for_each_trial<float>([](const auto& inputs, test::spread kind) {
    if (kind == test::spread::few) compare_keyed_reductions(inputs, cuda::std::plus<float>());
  });
  test::for_each_trial<test::guarded>([](const auto& inputs, test::spread /*kind*/) {
    compare_keyed_reductions(inputs, cuda::minimum<test::guarded>());
  });
}

TEST_CASE("a keyed reduction of a class may write over its input, as Thrust's can") {
  constexpr int count = 100'000;
  gc::device_vector<int> keys(count);
  gc::device_vector<test::guarded> values(count, test::guarded::of(4));
  thrust::tabulate(keys.begin(), keys.end(), thrust::placeholders::_1 / 2);
  values.back() = test::guarded::of(3);
  const auto ends =
      thrust::reduce_by_key(keys.begin(), keys.end(), values.begin(), keys.begin(), values.begin(),
                            cuda::std::equal_to<int>(), cuda::minimum<test::guarded>());
  keys.erase(ends.first, keys.end());
  CHECK((keys == test::iota(count / 2)));
  CHECK(values.begin()->value == 4);
  CHECK((ends.second - 1)->value == 3);
  CHECK(test::take_stray_uses() == 0);
}
