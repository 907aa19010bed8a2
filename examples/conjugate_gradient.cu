// Solves a tridiagonal system to a tolerance in one launch. The host never sees a residual.
#include <gpucontainers/gpucontainers.hpp>

#include <cmath>
#include <iostream>

namespace gc = gpucontainers;

/// Row `i` of A u, where A has 3 on its diagonal and -1 beside it.
GPUCONTAINERS_HOST_DEVICE double row_times(gc::device_span<const double> u, std::size_t i) {
  return 3 * u[i] - (i > 0 ? u[i - 1] : 0.0) - (i + 1 < u.size() ? u[i + 1] : 0.0);
}

gc::device_vector<double> solve(gc::stream_ref stream, const gc::device_vector<double>& b,
                                double tolerance) {
  gc::device_vector<double> x(stream, b.size());
  gc::device_vector<double> r(stream, b);
  gc::device_vector<double> p(stream, b);
  gc::device_vector<double> ap(stream, b.size(), gc::no_init);
  gc::device_scalar<double> residual(stream);
  gc::device_scalar<double> next(stream);
  gc::device_scalar<double> curvature(stream);
  gc::device_scalar<bool> keep_going(stream);
  gc::inner_product_into(r, r, residual);

  const gc::device_span<const double> direction = p;
  const auto rr = residual.view();
  const auto rr_next = next.view();
  const auto pap = curvature.view();
  const auto multiply = [=] GPUCONTAINERS_HOST_DEVICE(std::size_t i, double& api) {
    api = row_times(direction, i);
  };
  const auto descend = [=] GPUCONTAINERS_HOST_DEVICE(double& xi, double& ri, double pi,
                                                     double api) {
    xi += *rr / *pap * pi;
    ri -= *rr / *pap * api;
  };
  const auto turn = [=] GPUCONTAINERS_HOST_DEVICE(double& pi, double ri) {
    pi = ri + *rr_next / *rr * pi;
  };
  const auto is_too_large = [=] GPUCONTAINERS_HOST_DEVICE(double squared) {
    return squared > tolerance * tolerance;
  };

  gc::count_if_into(residual.view(), keep_going, is_too_large);
  const gc::graph loop = gc::capture_while(stream, keep_going, [&] {
    gc::for_each_element(gc::zip(gc::indices(p.size()), ap), multiply);
    gc::inner_product_into(p, ap, curvature);
    gc::for_each_element(gc::zip(x, r, p, ap), descend);
    gc::inner_product_into(r, r, next);
    gc::for_each_element(gc::zip(p, r), turn);
    residual = next;
    gc::count_if_into(residual.view(), keep_going, is_too_large);
  });
  loop.launch();
  return x;
}

int main() try {
  const gc::stream stream;
  const gc::device_vector<double> b(stream, 10'000, 1.0);
  const gc::device_vector<double> x = solve(stream, b, 1e-10);
  double worst = 0;
  for (const std::size_t i : {0U, 1U, 5000U, 9999U}) {
    worst = std::max(worst, std::abs(row_times(x, i) - 1));
  }
  std::cout << "x[0] = " << x[0] << ", largest error " << worst << '\n';
  return worst < 1e-9 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
