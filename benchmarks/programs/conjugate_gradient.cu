// A fixed number of conjugate-gradient steps on Poisson's equation over a square grid.
#include <thrust/inner_product.h>
#include <thrust/tabulate.h>
#include <thrust/transform.h>

#include <cmath>

#include "conjugate_step.hpp"
#include "contest.hpp"

namespace {

using programs::answer;
using programs::laplacian;
using programs::temporary;

struct conjugate_gradient {
  static constexpr const char* name = "conjugate gradient";
  /// Changed only to time the steps alone.
  static inline int steps = 30;
  using input = programs::problem_size;

  struct random_source {
    __host__ __device__ double operator()(std::size_t index) const {
      return bench::scramble{}(index) % 1000 / 1000.0;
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

  static answer run_on_device(const input& size, gc::stream_ref stream) {
    const int side = static_cast<int>(std::sqrt(size.count));
    gc::device_vector<double> b(stream, static_cast<std::size_t>(side) * side, gc::no_init);
    gc::transform(gc::indices(b.size()), b, random_source{});
    programs::device_solver solver(stream, std::move(b), side);
    const gc::graph step = gc::capture(stream, [&] { solver.step(); });
    for (int done = 0; done < steps; ++done) step.launch();
    gc::device_scalar<double> length(stream);
    gc::inner_product_into(solver.x, solver.x, length);
    return {solver.residual.value(), length.value()};
  }
};

/// What 60 more steps add to a run, over 60.
template <class Run>
double seconds_a_step(const Run& run) {
  const auto taking = [&](int steps) {
    return [&run, steps] {
      conjugate_gradient::steps = steps;
      run();
    };
  };
  const auto [longer, usual] = bench::race({9, 1}, taking(90), taking(30));
  return (longer - usual) / 60;
}

const bench::group replayed_steps("replayed_step", [] {
  for (const auto& [power, target] : {std::pair(14, 7.0), std::pair(19, 8.0), std::pair(24, 1.7)}) {
    const programs::problem_size size{1 << power};
    const gc::stream stream;
    gc::device_pool::current().release();
    const double theirs =
        seconds_a_step([&] { conjugate_gradient::run<programs::thrust_vector, false>(size); });
    bench::report("a conjugate-gradient step, 2^" + std::to_string(power), "Thrust", theirs,
                  seconds_a_step([&] { conjugate_gradient::run_on_device(size, stream); }), target);
  }
});

const programs::entry entry = programs::entry_for<conjugate_gradient>();

}  // namespace
