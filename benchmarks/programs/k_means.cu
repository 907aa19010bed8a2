// Lloyd's algorithm on points of the plane. Integer coordinates make the answer exact.
#include <thrust/copy.h>
#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>
#include <thrust/tabulate.h>
#include <thrust/transform.h>

#include "contest.hpp"

namespace {

using programs::answer;
using programs::temporary;

struct k_means {
  static constexpr const char* name = "k-means";
  static constexpr int cluster_count = 16;
  static constexpr int rounds = 10;
  using input = programs::problem_size;

  struct point {
    int x;
    int y;
  };

  struct total {
    long long x;
    long long y;
    long long count;

    __host__ __device__ total operator+(const total& other) const {
      return {x + other.x, y + other.y, count + other.count};
    }
  };

  struct random_point {
    __host__ __device__ point operator()(std::size_t index) const {
      const unsigned bits = bench::scramble{}(index);
      return {static_cast<int>(bits % 10007), static_cast<int>(bits / 10007 % 10007)};
    }
  };

  struct nearest {
    const point* centres;

    __host__ __device__ int operator()(point p) const {
      int best = 0;
      int best_distance = 0;
      for (int c = 0; c < cluster_count; ++c) {
        const point step{p.x - centres[c].x, p.y - centres[c].y};
        const int distance = step.x * step.x + step.y * step.y;
        if (c > 0 && distance >= best_distance) continue;
        best = c;
        best_distance = distance;
      }
      return best;
    }
  };

  struct as_total {
    __host__ __device__ total operator()(point p) const { return {p.x, p.y, 1}; }
  };

  struct move_centre {
    const int* clusters;
    const total* totals;
    point* centres;

    __host__ __device__ void operator()(int i) const {
      const total sum = totals[i];
      centres[clusters[i]] = {static_cast<int>(sum.x / sum.count),
                              static_cast<int>(sum.y / sum.count)};
    }
  };

  template <template <class> class Vector, bool Hoists, class... Stream, class... Policy>
  static answer run(const input& size, Stream... stream, Policy... policy) {
    Vector<point> points(stream..., size.count);
    thrust::tabulate(policy..., points.begin(), points.end(), random_point{});
    Vector<point> centres(stream..., points.begin(), points.begin() + cluster_count);

    temporary<Vector<int>, Hoists> new_labels(points.size());
    temporary<Vector<point>, Hoists> new_points(points.size());
    temporary<Vector<int>, Hoists> new_clusters(cluster_count);
    temporary<Vector<total>, Hoists> new_totals(cluster_count);
    for (int round = 0; round < rounds; ++round) {
      auto&& labels = new_labels.make(stream..., points.size());
      thrust::transform(policy..., points.begin(), points.end(), labels.begin(),
                        nearest{centres.data().get()});
      auto&& sorted = new_points.copy_of(points, policy...);
      thrust::sort_by_key(policy..., labels.begin(), labels.end(), sorted.begin());

      auto&& clusters = new_clusters.make(stream..., cluster_count);
      auto&& totals = new_totals.make(stream..., cluster_count);
      const auto ends =
          thrust::reduce_by_key(policy..., labels.begin(), labels.end(),
                                thrust::make_transform_iterator(sorted.begin(), as_total{}),
                                clusters.begin(), totals.begin());
      thrust::for_each_n(
          policy..., thrust::counting_iterator<int>(0), ends.first - clusters.begin(),
          move_centre{clusters.data().get(), totals.data().get(), centres.data().get()});
    }

    return as_answer(centres);
  }

  struct move_listed_centre {
    gc::bounded_view<const int> clusters;
    move_centre move;

    __device__ void operator()(std::size_t i) const {
      if (i < clusters.size()) move(static_cast<int>(i));
    }
  };

  struct label_and_copy {
    nearest label_of;

    __device__ void operator()(point p, int& label, point& copy) const {
      label = label_of(p);
      copy = p;
    }
  };

  static answer run_on_device(const input& size, gc::stream_ref stream) {
    gc::device_vector<point> points(stream, size.count, gc::no_init);
    gc::transform(gc::indices(points.size()), points, random_point{});
    gc::device_vector<point> centres(stream, points.begin(), points.begin() + cluster_count);
    gc::device_vector<int> labels(stream, points.size(), gc::no_init);
    gc::device_vector<point> sorted(stream, points.size(), gc::no_init);
    gc::bounded_vector<int> clusters(stream, cluster_count);
    gc::bounded_vector<total> totals(stream, cluster_count);
    const move_listed_centre move{
        clusters,
        {clusters.begin().base().get(), totals.begin().base().get(), centres.data().get()}};

    const gc::graph round = gc::capture(stream, [&] {
      gc::for_each_element(gc::zip(points, labels, sorted), label_and_copy{{centres.data().get()}});
      thrust::sort_by_key(labels.policy(), labels.begin(), labels.end(), sorted.begin());
      const auto terms = thrust::make_transform_iterator(sorted.begin(), as_total{});
      gc::reduce_by_key_into(labels, gc::iterator_range(terms, sorted.size()), clusters, totals);
      gc::for_each_element(stream, gc::indices(cluster_count), move);
    });
    for (int done = 0; done < rounds; ++done) round.launch();
    return as_answer(centres);
  }

  template <class Vector>
  static answer as_answer(const Vector& centres) {
    std::vector<point> found(cluster_count);
    thrust::copy(centres.begin(), centres.end(), found.begin());
    answer result;
    for (const point centre : found) result.insert(result.end(), {1.0 * centre.x, 1.0 * centre.y});
    return result;
  }
};

const programs::entry entry = programs::entry_for<k_means>();

}  // namespace
