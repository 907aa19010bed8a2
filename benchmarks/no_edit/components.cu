// Connected components by contraction, over raw pointers and on a stream of the program's own. Each
// round hooks vertices to a smaller neighbour, flattens the trees, and drops the edges inside them.
#include <thrust/count.h>
#include <thrust/execution_policy.h>
#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/remove.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>
#include <thrust/transform.h>
#include <thrust/unique.h>

#include <cstdint>

#include "no_edit/components.hpp"

namespace {

/// The larger end is in the upper half.
using edge = std::uint64_t;

__host__ __device__ edge edge_between(unsigned a, unsigned b) {
  return a > b ? edge{a} << 32U | b : edge{b} << 32U | a;
}
__host__ __device__ unsigned larger_end(edge each) { return static_cast<unsigned>(each >> 32U); }
__host__ __device__ unsigned smaller_end(edge each) { return static_cast<unsigned>(each); }

struct random_edge {
  unsigned vertex_count;

  __host__ __device__ edge operator()(int number) const {
    std::uint64_t bits = (number + std::uint64_t{1}) * 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 29U) * 0xbf58476d1ce4e5b9U;
    bits ^= bits >> 32U;
    return edge_between(larger_end(bits) % vertex_count, smaller_end(bits) % vertex_count);
  }
};

struct hook {
  const edge* edges;
  unsigned* parents;

  __device__ void operator()(int i) const {
    atomicMin(parents + larger_end(edges[i]), smaller_end(edges[i]));
  }
};

struct jump {
  unsigned* parents;

  __device__ void operator()(int vertex) const { parents[vertex] = parents[parents[vertex]]; }
};

struct is_deep {
  const unsigned* parents;

  __device__ bool operator()(int vertex) const {
    return parents[vertex] != parents[parents[vertex]];
  }
};

struct is_root {
  const unsigned* parents;

  __device__ bool operator()(int vertex) const {
    return parents[vertex] == static_cast<unsigned>(vertex);
  }
};

struct between_roots {
  const unsigned* parents;

  __device__ edge operator()(edge each) const {
    return edge_between(parents[larger_end(each)], parents[smaller_end(each)]);
  }
};

struct is_loop {
  __host__ __device__ bool operator()(edge each) const {
    return larger_end(each) == smaller_end(each);
  }
};

}  // namespace

int count_components(int vertex_count) {
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  const auto policy = thrust::cuda::par.on(stream);
  const thrust::counting_iterator<int> first(0);
  const auto last_vertex = first + vertex_count;

  int edge_count = vertex_count;
  edge* edges = nullptr;
  unsigned* parents = nullptr;
  cudaMalloc(&edges, edge_count * sizeof(edge));
  cudaMalloc(&parents, vertex_count * sizeof(unsigned));
  thrust::transform(policy, first, first + edge_count, edges,
                    random_edge{static_cast<unsigned>(vertex_count)});
  thrust::sequence(policy, parents, parents + vertex_count);

  while (edge_count != 0) {
    thrust::for_each(policy, first, first + edge_count, hook{edges, parents});
    while (thrust::count_if(policy, first, last_vertex, is_deep{parents}) != 0)
      thrust::for_each(policy, first, last_vertex, jump{parents});
    thrust::transform(policy, edges, edges + edge_count, edges, between_roots{parents});
    edge* const last_edge = thrust::remove_if(policy, edges, edges + edge_count, is_loop{});
    thrust::sort(policy, edges, last_edge);
    edge_count = static_cast<int>(thrust::unique(policy, edges, last_edge) - edges);
  }
  const auto roots = thrust::count_if(policy, first, last_vertex, is_root{parents});

  cudaFree(parents);
  cudaFree(edges);
  cudaStreamDestroy(stream);
  return static_cast<int>(roots);
}
