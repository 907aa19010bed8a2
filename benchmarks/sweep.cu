// The calls that take a function, over element sizes, counts and the function's cost.
#include <thrust/copy.h>
#include <thrust/count.h>
#include <thrust/extrema.h>
#include <thrust/find.h>
#include <thrust/inner_product.h>
#include <thrust/mismatch.h>
#include <thrust/partition.h>
#include <thrust/tabulate.h>
#include <thrust/transform.h>
#include <thrust/transform_reduce.h>
#include <thrust/unique.h>

#include "thrust_pool.hpp"

namespace {

/// A small number, after so many dependent steps.
struct hashed {
  int steps;

  template <class... Ts>
  __host__ __device__ unsigned char operator()(Ts... values) const {
    auto state = (static_cast<unsigned>(values) + ...);
    for (int step = 0; step < steps; ++step) state = (state ^ state >> 7U) * 2654435761U;
    return static_cast<unsigned char>(state % 128);
  }
};

struct hashes_to {
  hashed hash;
  unsigned char wanted;
  bool is_equal = true;

  template <class... Ts>
  __host__ __device__ bool operator()(Ts... values) const {
    return (hash(values...) == wanted) == is_equal;
  }
};

struct hashes_lower {
  hashed hash;

  template <class T>
  __host__ __device__ bool operator()(T a, T b) const {
    return hash(a) < hash(b);
  }
};

template <class T>
void sweep_calls(int count, int steps) {
  gc::device_vector<T> in(count);
  gc::device_vector<T> out(count);
  gc::device_vector<T> rest(count);
  thrust::tabulate(in.begin(), in.end(), bench::scramble{});
  const auto compare = [&](const std::string& name, const auto& call) {
    const std::string work = name + (steps != 0 ? ", costly, " : ", cheap, ") +
                             std::to_string(count) + " x " + std::to_string(sizeof(T)) + " B";
    bench::against_pooled_thrust(
        work, 0.95, [] {},
        [&](auto first, auto... policy) {
          return call(first, first(in), first(in) + count, policy...);
        },
        out);
  };
  const hashed hash{steps};
  const hashes_to never{hash, 200};
  const hashes_to some{hash, 1};
  compare("transform", [&](auto first, auto from, auto to, auto... policy) {
    return thrust::transform(policy..., from, to, first(out), hash) - first(out);
  });
  compare("transform_reduce", [&](auto /*first*/, auto from, auto to, auto... policy) {
    return thrust::transform_reduce(policy..., from, to, hash, 0U, cuda::std::plus<unsigned>());
  });
  compare("inner_product", [&](auto first, auto from, auto to, auto... policy) {
    return thrust::inner_product(policy..., from, to, first(out), 0U, cuda::std::plus<unsigned>(),
                                 hash);
  });
  compare("count_if", [&](auto /*first*/, auto from, auto to, auto... policy) {
    return thrust::count_if(policy..., from, to, some);
  });
  compare("max_element", [&](auto /*first*/, auto from, auto to, auto... policy) {
    if (steps == 0) return thrust::max_element(policy..., from, to) - from;
    return thrust::max_element(policy..., from, to, hashes_lower{hash}) - from;
  });
  compare("find_if", [&](auto /*first*/, auto from, auto to, auto... policy) {
    return thrust::find_if(policy..., from, to, never) - from;
  });
  compare("mismatch", [&](auto first, auto from, auto to, auto... policy) {
    return thrust::mismatch(policy..., from, to, first(out), hashes_to{hash, 200, false}).first -
           from;
  });
  compare("copy_if", [&](auto first, auto from, auto to, auto... policy) {
    return thrust::copy_if(policy..., from, to, first(out), some) - first(out);
  });
  compare("unique_copy", [&](auto first, auto from, auto to, auto... policy) {
    return thrust::unique_copy(policy..., from, to, first(out), some) - first(out);
  });
  compare("partition_copy", [&](auto first, auto from, auto to, auto... policy) {
    return thrust::partition_copy(policy..., from, to, first(out), first(rest), some).first -
           first(out);
  });
}

template <class T>
void sweep_counts() {
  for (const int count : {1000, 9000, 300'000, 2'000'000}) {
    sweep_calls<T>(count, 0);
    sweep_calls<T>(count, 1000);
  }
  sweep_calls<T>(240'000'000 / sizeof(T), 0);
}

const bench::group sweep("sweep", [] {
  sweep_counts<unsigned char>();
  sweep_counts<unsigned>();
  sweep_counts<unsigned long long>();
  gc::device_vector<short> shorts(120'000'000);
  thrust::tabulate(shorts.begin(), shorts.end(), bench::scramble{});
  const auto greatest = [&](auto first, auto... policy) {
    return thrust::max_element(policy..., first(shorts), first(shorts) + shorts.size()) -
           first(shorts);
  };
  bench::against_pooled_thrust(
      "max_element, cheap, 120000000 x 2 B", 0.95, [] {}, greatest, shorts);
});

}  // namespace
