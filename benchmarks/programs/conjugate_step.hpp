// Conjugate gradients on Poisson's equation over a square grid, with the scalars left on the
// device.
#pragma once

#include "../harness.hpp"

namespace programs {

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

/// Three passes a step: each update is fused with the dot product that follows it.
class device_solver {
 public:
  /// Starts from zero, so the first residual is the right-hand side.
  device_solver(gc::stream_ref stream, gc::device_vector<double> right_side, int side)
      : stream_(stream), side_(side), r_(std::move(right_side)) {
    gc::inner_product_into(r_, r_, residual);
  }

  void step() {
    gc::transform_reduce_into(gc::zip(gc::indices(p_.size()), ap_), curvature_,
                              multiply{{p_.data().get(), side_}});
    gc::transform_reduce_into(gc::zip(x, r_, p_, ap_), next_, descend{residual, curvature_});
    gc::for_each_element(gc::zip(p_, r_), turn{next_, residual});
    residual = next_;
  }

  struct multiply {
    laplacian a;

    __device__ double operator()(std::size_t i, double& ap) const {
      return a.u[i] * (ap = a(static_cast<int>(i)));
    }
  };

  struct descend {
    gc::scalar_view<const double> residual;
    gc::scalar_view<const double> curvature;

    __device__ double operator()(double& x, double& r, double p, double ap) const {
      const double alpha = *residual / *curvature;
      const double old_x = x;
      const double new_r = r - alpha * ap;
      x = old_x + alpha * p;
      r = new_r;
      return new_r * new_r;
    }
  };

  struct turn {
    gc::scalar_view<const double> next;
    gc::scalar_view<const double> residual;

    __device__ void operator()(double& p, double r) const { p = r + *next / *residual * p; }
  };

 private:
  gc::stream_ref stream_;
  int side_;
  gc::device_vector<double> r_;
  gc::device_vector<double> p_ = r_;
  gc::device_vector<double> ap_{stream_, r_.size(), gc::no_init};
  gc::device_scalar<double> curvature_{stream_};
  gc::device_scalar<double> next_{stream_};

 public:
  gc::device_vector<double> x{stream_, r_.size(), 0.0};
  gc::device_scalar<double> residual{stream_};
};

}  // namespace programs
