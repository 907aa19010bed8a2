// Reductions of a class, and the calls over runs of equal keys.
#include <thrust/reduce.h>
#include <thrust/tabulate.h>
#include <thrust/transform_reduce.h>
#include <thrust/unique.h>

#include "classes.hpp"
#include "thrust_pool.hpp"

namespace {

using bench::of_count;
using bench::vector3;

struct scaled {
  __host__ __device__ vector3 operator()(const vector3& v) const { return {2 * v.x, v.y, -v.z}; }
};

struct added {
  template <class T>
  __host__ __device__ T operator()(const T& a, const T& b) const {
    return static_cast<T>(a + b);
  }
};

struct run_number {
  int length;

  __host__ __device__ int operator()(int i) const { return i / length; }
};

void reduce_classes(int count, double target) {
  gc::device_vector<vector3> v(count);
  thrust::tabulate(v.begin(), v.end(), bench::random_vector3{});
  bench::against_pooled_thrust(
      of_count("reduce of a 12-byte class", count), target, [] {},
      [&](auto first, auto... policy) {
        return thrust::reduce(policy..., first(v), first(v) + count, vector3());
      },
      v);
  bench::against_pooled_thrust(
      of_count("transform_reduce of a 12-byte class", count), target, [] {},
      [&](auto first, auto... policy) {
        return thrust::transform_reduce(policy..., first(v), first(v) + count, scaled{}, vector3(),
                                        added{});
      },
      v);
}

template <class Value, class Op, class Draw>
void reduce_runs(const std::string& what, int count, int length, double target, Draw draw) {
  gc::device_vector<int> keys(count);
  gc::device_vector<Value> values(count);
  gc::device_vector<int> kept(count);
  gc::device_vector<Value> totals(count);
  thrust::tabulate(keys.begin(), keys.end(), run_number{length});
  thrust::tabulate(values.begin(), values.end(), draw);
  bench::against_pooled_thrust(
      of_count("reduce_by_key of " + what + " in runs of " + std::to_string(length), count), target,
      [] {},
      [&](auto first, auto... policy) {
        const auto ends =
            thrust::reduce_by_key(policy..., first(keys), first(keys) + count, first(values),
                                  first(kept), first(totals), cuda::std::equal_to<int>(), Op());
        return ends.first - first(kept);
      },
      kept, totals);
}

void keep_first_of_runs(int count, double target) {
  gc::device_vector<int> keys(count);
  gc::device_vector<int> values(count);
  const auto refill = [&] {
    thrust::tabulate(keys.begin(), keys.end(), run_number{8});
    thrust::tabulate(values.begin(), values.end(), run_number{1});
  };
  bench::against_pooled_thrust(
      of_count("unique_by_key of ints in runs of 8", count), target, refill,
      [&](auto first, auto... policy) {
        const auto ends =
            thrust::unique_by_key(policy..., first(keys), first(keys) + count, first(values));
        return ends.first - first(keys);
      },
      keys, values);
}

const bench::group keyed("keyed", [] {
  for (const int power : {10, 14, 17, 20, 21, 22, 23, 25}) {
    const int count = 1 << power;
    const auto if_small = [&](double target) { return power <= 20 ? target : 0.95; };
    const run_number numbers{1 << 16};
    reduce_classes(count, if_small(1.5));
    keep_first_of_runs(count, if_small(1.3));
    for (const int length : {1, 8, 1000}) {
      reduce_runs<int, cuda::std::plus<int>>("ints", count, length,
                                             power == 25 && length == 8 ? 1.25 : 0.95, numbers);
    }
    reduce_runs<int, added>("ints under a user's operator", count, 8, if_small(1.3), numbers);
    reduce_runs<double, added>("doubles under a user's operator", count, 8, if_small(1.3), numbers);
    reduce_runs<char, added>("bytes under a user's operator", count, 8, 0.95, numbers);
    reduce_runs<vector3, added>("a 12-byte class under a user's operator", count, 8, if_small(1.3),
                                bench::random_vector3{});
  }
});

}  // namespace
