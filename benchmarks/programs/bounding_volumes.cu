// Builds a bounding volume hierarchy: sorts boxes along the Morton curve, and joins neighbours
// level by level up to the root.
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/reduce.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>
#include <thrust/tabulate.h>
#include <thrust/transform.h>
#include <thrust/unique.h>

#include "contest.hpp"

namespace {

using programs::answer;

struct bounding_volumes {
  static constexpr const char* name = "BVH build";
  static constexpr int children = 8;
  using input = programs::problem_size;

  struct box {
    float low[3];
    float high[3];
  };

  struct random_box {
    __host__ __device__ box operator()(std::size_t i) const {
      box made{};
      for (int axis = 0; axis < 3; ++axis) {
        made.low[axis] = static_cast<float>(bench::scramble{}(3 * i + axis) % 100'000);
        made.high[axis] = made.low[axis] + static_cast<float>(i % 16 + 1);
      }
      return made;
    }
  };

  struct enclose {
    __host__ __device__ box operator()(box a, const box& b) const {
      for (int axis = 0; axis < 3; ++axis) {
        a.low[axis] = fminf(a.low[axis], b.low[axis]);
        a.high[axis] = fmaxf(a.high[axis], b.high[axis]);
      }
      return a;
    }
  };

  struct morton_code {
    box scene;

    __host__ __device__ unsigned operator()(const box& each) const {
      unsigned code = 0;
      for (int axis = 0; axis < 3; ++axis) {
        const float centre = (each.low[axis] + each.high[axis]) / 2;
        auto bits = static_cast<unsigned>(1023 * (centre - scene.low[axis]) /
                                          (scene.high[axis] - scene.low[axis]));
        bits = bits * 0x00010001U & 0xff0000ffU;
        bits = bits * 0x00000101U & 0x0f00f00fU;
        bits = bits * 0x00000011U & 0xc30c30c3U;
        code = 2 * code + (bits * 0x00000005U & 0x49249249U);
      }
      return code;
    }
  };

  struct join_children {
    const box* level;
    int count;

    __host__ __device__ box operator()(int parent) const {
      const int first = parent * children;
      box joined = level[first];
      for (int i = first + 1; i < count && i < first + children; ++i) {
        joined = enclose{}(joined, level[i]);
      }
      return joined;
    }
  };

  template <template <class> class Vector, bool Hoists, class... Stream, class... Policy>
  static answer run(const input& size, Stream... stream, Policy... policy) {
    Vector<box> boxes(stream..., size.count);
    thrust::tabulate(policy..., boxes.begin(), boxes.end(), random_box{});
    const box scene =
        thrust::reduce(policy..., boxes.begin(), boxes.end(), random_box{}(0), enclose{});

    Vector<unsigned> codes(stream..., size.count);
    thrust::transform(policy..., boxes.begin(), boxes.end(), codes.begin(), morton_code{scene});
    Vector<int> objects(stream..., size.count);
    thrust::sequence(policy..., objects.begin(), objects.end());
    thrust::stable_sort_by_key(policy..., codes.begin(), codes.end(),
                               thrust::make_zip_iterator(boxes.begin(), objects.begin()));
    const auto distinct = thrust::unique_count(policy..., codes.begin(), codes.end());

    Vector<box> nodes(stream..., size.count / (children - 1) + 16);
    const box* level = boxes.data().get();
    int used = 0;
    for (int count = size.count; count > 1; used += count) {
      const join_children join{level, count};
      count = (count + children - 1) / children;
      thrust::tabulate(policy..., nodes.begin() + used, nodes.begin() + used + count, join);
      level = nodes.data().get() + used;
    }
    const box root = nodes[used - 1];
    const int middle_object = objects[size.count / 2];
    return {root.low[0], root.high[2], static_cast<double>(distinct),
            static_cast<double>(middle_object)};
  }
};

const programs::entry entry = programs::entry_for<bounding_volumes>(programs::style::sorting);

}  // namespace
