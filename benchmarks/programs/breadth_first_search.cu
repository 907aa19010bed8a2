// Each vertex's depth in a random directed graph, found one frontier at a time.
#include <thrust/fill.h>
#include <thrust/iterator/permutation_iterator.h>
#include <thrust/reduce.h>
#include <thrust/remove.h>
#include <thrust/sort.h>
#include <thrust/tabulate.h>
#include <thrust/unique.h>

#include "contest.hpp"

namespace {

using programs::answer;
using programs::temporary;

struct breadth_first_search {
  static constexpr const char* name = "breadth-first search";
  static constexpr int degree = 4;
  static constexpr int unreached = -1;
  using input = programs::problem_size;

  struct random_vertex {
    unsigned vertex_count;

    __host__ __device__ int operator()(std::size_t edge) const {
      return static_cast<int>(bench::scramble{}(edge) % vertex_count);
    }
  };

  struct neighbour {
    const int* frontier;
    const int* edges;

    __host__ __device__ int operator()(int i) const {
      return edges[frontier[i / degree] * degree + i % degree];
    }
  };

  struct is_reached {
    const int* depths;
    __host__ __device__ bool operator()(int vertex) const { return depths[vertex] != unreached; }
  };

  template <template <class> class Vector, bool Hoists, class... Stream, class... Policy>
  static answer run(const input& size, Stream... stream, Policy... policy) {
    Vector<int> edges(stream..., size.count * degree);
    thrust::tabulate(policy..., edges.begin(), edges.end(),
                     random_vertex{static_cast<unsigned>(size.count)});
    Vector<int> depths(stream..., size.count, unreached);
    Vector<int> frontier(stream..., Hoists ? edges.size() : 1, 0);
    temporary<Vector<int>, Hoists> candidates(edges.size());

    answer result;
    std::ptrdiff_t width = 1;
    for (int depth = 0; width != 0; ++depth) {
      result.push_back(static_cast<double>(width));
      thrust::fill_n(policy..., thrust::make_permutation_iterator(depths.begin(), frontier.begin()),
                     width, depth);

      auto&& next = candidates.make(stream..., width * degree);
      auto last = next.begin() + width * degree;
      thrust::tabulate(policy..., next.begin(), last,
                       neighbour{frontier.data().get(), edges.data().get()});
      last = thrust::remove_if(policy..., next.begin(), last, is_reached{depths.data().get()});
      thrust::sort(policy..., next.begin(), last);
      width = thrust::unique(policy..., next.begin(), last) - next.begin();
      frontier.swap(next);
    }
    result.push_back(thrust::reduce(policy..., depths.begin(), depths.end()));
    return result;
  }

  /// Claims each unreached neighbour for the next frontier.
  struct expand {
    const int* edges;
    int* depths;
    gc::scalar_view<const int> depth;
    gc::bounded_view<int> next;

    __device__ void operator()(int vertex) const {
      const int next_depth = *depth + 1;
      for (int k = 0; k < degree; ++k) {
        const int target = edges[vertex * degree + k];
        if (depths[target] == unreached &&
            atomicCAS(depths + target, unreached, next_depth) == unreached) {
          next.push_back(target);
        }
      }
    }
  };

  struct end_round {
    gc::bounded_view<const int> frontier;
    gc::bounded_view<int> widths;
    gc::scalar_view<int> depth;
    gc::scalar_view<bool> keep_going;

    __device__ void operator()(std::size_t /*index*/) const {
      ++*depth;
      *keep_going = !frontier.empty() && widths.push_back(static_cast<int>(frontier.size()));
    }
  };

  static answer run_on_device(const input& size, gc::stream_ref stream) {
    gc::device_vector<int> edges(stream, std::size_t{degree} * size.count, gc::no_init);
    gc::transform(gc::indices(edges.size()), edges,
                  random_vertex{static_cast<unsigned>(size.count)});
    gc::device_vector<int> depths(stream, size.count, unreached);
    gc::bounded_vector<int> frontier(stream, depths.size());
    gc::bounded_vector<int> next(stream, depths.size());
    gc::bounded_vector<int> widths(stream, depths.size());
    gc::device_scalar<int> depth(stream);
    gc::device_scalar<bool> keep_going(stream, true);
    depths[0] = 0;
    frontier.push_back(0);
    widths.push_back(1);

    const gc::graph search = gc::capture_while(stream, keep_going, [&] {
      next.clear();
      gc::for_each_element(frontier, expand{edges.data().get(), depths.data().get(), depth, next});
      swap(frontier, next);
      gc::for_each_element(stream, gc::indices(1), end_round{frontier, widths, depth, keep_going});
    });
    search.launch();
    gc::reduce_into(depths, depth);
    const std::vector<int> found = gc::to_host(widths);
    answer result(found.begin(), found.end());
    result.push_back(depth.value());
    return result;
  }
};

const programs::entry entry = programs::entry_for<breadth_first_search>();

}  // namespace
