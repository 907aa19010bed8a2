// Peels a random directed graph down to its cores. It names `thrust::device` in every call, unless
// it is given a policy, and launches a kernel of its own.
#include <thrust/copy.h>
#include <thrust/count.h>
#include <thrust/execution_policy.h>
#include <thrust/extrema.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/tabulate.h>

#include "contest.hpp"

namespace {

using programs::answer;
using programs::temporary;

constexpr int out_degree = 4;
constexpr int peeled = 1 << 30;

__global__ void count_arrivals(const int* edges, int edge_count, int* degrees) {
  const int edge = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (edge < edge_count) atomicAdd(degrees + edges[edge], 1);
}

__global__ void peel(const int* vertices, int count, const int* edges, int* degrees) {
  const int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (i >= count) return;
  atomicAdd(degrees + vertices[i], peeled);
  for (int k = 0; k < out_degree; ++k) atomicSub(degrees + edges[vertices[i] * out_degree + k], 1);
}

struct k_core {
  static constexpr const char* name = "k-core";
  static constexpr int most_rounds = 30;
  using input = programs::problem_size;

  struct random_target {
    unsigned vertex_count;

    __host__ __device__ int operator()(std::size_t edge) const {
      return static_cast<int>(bench::scramble{}(edge) % vertex_count);
    }
  };

  struct is_at_most {
    int limit;
    __host__ __device__ bool operator()(int degree) const { return degree <= limit; }
  };

  static auto policy_or_device() { return thrust::device; }
  template <class Policy>
  static Policy policy_or_device(const Policy& policy) {
    return policy;
  }

  template <template <class> class Vector, bool Hoists, class... Stream, class... Policy>
  static answer run(const input& size, Stream... stream, Policy... given) {
    const auto policy = policy_or_device(given...);
    const gc::stream_ref kernels{stream...};
    const int edge_count = size.count * out_degree;
    Vector<int> edges(stream..., edge_count);
    thrust::tabulate(policy, edges.begin(), edges.end(),
                     random_target{static_cast<unsigned>(size.count)});
    Vector<int> degrees(stream..., size.count);
    count_arrivals<<<(edge_count + 255) / 256, 256, 0, kernels>>>(edges.data().get(), edge_count,
                                                                  degrees.data().get());
    temporary<Vector<int>, Hoists> lists(degrees.size());
    const thrust::counting_iterator<int> vertices(0);

    answer result;
    for (int round = 0, core = 0; round < most_rounds; ++round) {
      const auto lowest = thrust::min_element(policy, degrees.begin(), degrees.end());
      core = std::max<int>(core, *lowest);
      if (core > peeled / 2) break;
      const auto count = static_cast<int>(
          thrust::count_if(policy, degrees.begin(), degrees.end(), is_at_most{core}));
      auto&& doomed = lists.make(stream..., count);
      thrust::copy_if(policy, vertices, vertices + size.count, degrees.begin(), doomed.begin(),
                      is_at_most{core});
      peel<<<(count + 255) / 256, 256, 0, kernels>>>(doomed.data().get(), count, edges.data().get(),
                                                     degrees.data().get());
      result.insert(result.end(), {1.0 * core, 1.0 * count});
    }
    return result;
  }
};

const programs::entry entry = programs::entry_for<k_core>(programs::style::other);

}  // namespace
