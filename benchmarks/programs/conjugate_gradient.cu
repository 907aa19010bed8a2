// A fixed number of conjugate-gradient steps on Poisson's equation over a square grid.
#include <thrust/inner_product.h>
#include <thrust/tabulate.h>
#include <thrust/transform.h>

#include <cmath>

#include "contest.hpp"

namespace {

using programs::answer;
using programs::temporary;

struct conjugate_gradient {
  static constexpr const char* name = "conjugate gradient";
  static constexpr int steps = 30;
  using input = programs::problem_size;

  struct random_source {
    __host__ __device__ double operator()(std::size_t index) const {
      return bench::scramble{}(index) % 1000 / 1000.0;
    }
  };

  /// The five-point stencil, with zeros beyond the edges.
  struct laplacian {
    const double* u;
    int side;

    __host__ __device__ double operator()(int i) const {
      const int row = i / side;
      const int col = i % side;
      return 4 * u[i] - (col > 0 ? u[i - 1] : 0) - (col + 1 < side ? u[i + 1] : 0) -
             (row > 0 ? u[i - side] : 0) - (row + 1 < side ? u[i + side] : 0);
    }
  };

  struct add_scaled {
    double factor;
    __host__ __device__ double operator()(double a, double b) const { return a + factor * b; }
  };

  template <template <class> class Vector, bool Hoists, class... Stream, class... Policy>
  static answer run(const input& size, Stream... stream, Policy... policy) {
    const auto dot = [&](const Vector<double>& a, const Vector<double>& b) {
      return thrust::inner_product(policy..., a.begin(), a.end(), b.begin(), 0.0);
    };
    const int side = static_cast<int>(std::sqrt(size.count));
    Vector<double> x(stream..., side * side);
    Vector<double> r(stream..., x.size());
    thrust::tabulate(policy..., r.begin(), r.end(), random_source{});
    Vector<double> p = r;
    double residual = dot(r, r);

    temporary<Vector<double>, Hoists> products(p.size());
    for (int step = 0; step < steps; ++step) {
      auto&& ap = products.make(stream..., p.size());
      thrust::tabulate(policy..., ap.begin(), ap.end(), laplacian{p.data().get(), side});
      const double alpha = residual / dot(p, ap);
      thrust::transform(policy..., x.begin(), x.end(), p.begin(), x.begin(), add_scaled{alpha});
      thrust::transform(policy..., r.begin(), r.end(), ap.begin(), r.begin(), add_scaled{-alpha});
      const double next = dot(r, r);
      thrust::transform(policy..., r.begin(), r.end(), p.begin(), p.begin(),
                        add_scaled{next / residual});
      residual = next;
    }
    return {residual, dot(x, x)};
  }
};

const programs::entry entry = programs::entry_for<conjugate_gradient>();

}  // namespace
