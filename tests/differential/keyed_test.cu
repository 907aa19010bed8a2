#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/reduce.h>
#include <thrust/replace.h>
#include <thrust/unique.h>

#include <algorithm>

#include "differential/trial.hpp"

namespace {

/// Too wide for a tile in shared memory.
struct padded : test::guarded {
  int padding[50] = {};
};

struct same_parity {
  __host__ __device__ bool operator()(const test::guarded& a, const test::guarded& b) const {
    return a.get() % 2 == b.get() % 2;
  }
};

/// It is not commutative.
struct earlier_unless_odd {
  __host__ __device__ test::guarded operator()(const test::guarded& a,
                                               const test::guarded& b) const {
    return a.get() % 2 != 0 ? b : (static_cast<void>(b.get()), a);
  }
};

/// The keys that Thrust documents are those of `unique_copy`; its kernel writes each run's last.
template <class Trial, class Op>
void compare_keyed_reductions(const Trial& inputs, const Op& op) {
  inputs.compare("reduce_by_key", [&](auto r, auto... policy) {
    const auto ends = thrust::reduce_by_key(policy..., r.a, r.a_end,
                                            thrust::counting_iterator<int>(0), r.out, r.places);
    if constexpr (std::is_same_v<decltype(r.places), thrust::device_vector<int>::iterator>)
      thrust::unique_copy(policy..., r.a, r.a_end, r.out);
    return ends.first - r.out;
  });
  inputs.compare("reduce_by_key of these values", [&](auto r, auto... policy) {
    const auto groups = thrust::make_transform_iterator(r.places, thrust::placeholders::_1 / 700);
    const auto ends =
        thrust::reduce_by_key(policy..., groups, groups + (r.a_end - r.a), r.a,
                              thrust::discard_iterator<>(), r.out, cuda::std::equal_to<int>(), op);
    // Thrust starts its first sum from zero, which turns a lone -0.0 into 0.0.
    if constexpr (std::is_same_v<Op, cuda::std::plus<float>>) {
      thrust::replace(policy..., r.out, std::min(r.out + 1, ends.second), 0.F, 0.F);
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
    compare_keyed_reductions(inputs, earlier_unless_odd{});
  });
}

TEST_CASE("unique_by_key is Thrust's" * doctest::test_suite("Thrust copies padding")) {
  test::for_each_trial<test::guarded>([](const auto& inputs, test::spread /*kind*/) {
    inputs.compare("in place", [](auto r, auto... policy) {
      return thrust::unique_by_key(policy..., r.a, r.a_end, r.places).second - r.places;
    });
    inputs.compare("a copy, under a comparison", [](auto r, auto... policy) {
      return thrust::unique_by_key_copy(policy..., r.b, r.b + (r.a_end - r.a),
                                        thrust::counting_iterator<int>(0), r.out, r.places,
                                        same_parity{})
                 .first -
             r.out;
    });
  });
}

TEST_CASE_TEMPLATE("a keyed reduction of a class may write over its input, as Thrust's can", T,
                   test::guarded, padded) {
  constexpr int count = 100'000;
  gc::device_vector<int> keys(count);
  gc::device_vector<T> values(count, T{test::guarded::of(4)});
  thrust::tabulate(keys.begin(), keys.end(), thrust::placeholders::_1 / 2);
  values.back() = T{test::guarded::of(3)};
  const auto ends =
      thrust::reduce_by_key(keys.begin(), keys.end(), values.begin(), keys.begin(), values.begin(),
                            cuda::std::equal_to<int>(), cuda::minimum<T>());
  keys.erase(ends.first, keys.end());
  CHECK((keys == test::iota(count / 2)));
  CHECK(T(values.front()).value == 4);
  CHECK(T(*(ends.second - 1)).value == 3);
  CHECK(test::take_stray_uses() == 0);
}
