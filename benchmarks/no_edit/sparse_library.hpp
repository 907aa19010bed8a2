// A small header-only library of sparse matrices, in the manner of those built on Thrust. It has an
// execution system of its own, and its routines ask that for temporary buffers.
#pragma once

#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/fill.h>
#include <thrust/inner_product.h>
#include <thrust/iterator/permutation_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/memory.h>
#include <thrust/reduce.h>
#include <thrust/scatter.h>
#include <thrust/sort.h>
#include <thrust/transform.h>

#include <cstddef>
#include <cuda/std/tuple>

namespace sparse {

template <class Derived>
struct execution_policy : thrust::cuda::execution_policy<Derived> {};

struct device_system : execution_policy<device_system> {};

template <class T, class System>
class temporary_array {
 public:
  temporary_array(execution_policy<System>& system, std::ptrdiff_t size)
      : system_(system), first_(thrust::get_temporary_buffer<T>(system, size).first), size_(size) {}
  temporary_array(const temporary_array&) = delete;
  temporary_array& operator=(const temporary_array&) = delete;
  ~temporary_array() { thrust::return_temporary_buffer(system_, first_, size_); }

  [[nodiscard]] thrust::device_ptr<T> begin() const { return thrust::device_ptr<T>(first_.get()); }
  [[nodiscard]] thrust::device_ptr<T> end() const { return begin() + size_; }

 private:
  execution_policy<System>& system_;
  thrust::pointer<T, System> first_;
  std::ptrdiff_t size_;
};

/// Its entries are sorted by row, once it is assembled.
struct coo_matrix {
  int size = 0;
  thrust::device_vector<int> rows;
  thrust::device_vector<int> columns;
  thrust::device_vector<double> values;
};

/// Sorts the entries, and adds up those that share a place.
template <class System>
void assemble(execution_policy<System>& system, coo_matrix& a) {
  const auto count = static_cast<std::ptrdiff_t>(a.values.size());
  const auto places = thrust::make_zip_iterator(a.rows.begin(), a.columns.begin());
  thrust::sort_by_key(system, places, places + count, a.values.begin());
  const temporary_array<int, System> rows(system, count);
  const temporary_array<int, System> columns(system, count);
  const temporary_array<double, System> sums(system, count);
  const auto ends =
      thrust::reduce_by_key(system, places, places + count, a.values.begin(),
                            thrust::make_zip_iterator(rows.begin(), columns.begin()), sums.begin());
  const auto kept = ends.second - sums.begin();
  a.rows.assign(rows.begin(), rows.begin() + kept);
  a.columns.assign(columns.begin(), columns.begin() + kept);
  a.values.assign(sums.begin(), sums.begin() + kept);
}

struct product {
  __host__ __device__ double operator()(const cuda::std::tuple<double, double>& factors) const {
    return cuda::std::get<0>(factors) * cuda::std::get<1>(factors);
  }
};

/// y = A x
template <class System, class In, class Out>
void multiply(execution_policy<System>& system, const coo_matrix& a, const In& x, Out& y) {
  const temporary_array<int, System> rows(system, a.size);
  const temporary_array<double, System> sums(system, a.size);
  const auto factors = thrust::make_zip_iterator(
      a.values.begin(), thrust::make_permutation_iterator(x.begin(), a.columns.begin()));
  const auto ends = thrust::reduce_by_key(system, a.rows.begin(), a.rows.end(),
                                          thrust::make_transform_iterator(factors, product{}),
                                          rows.begin(), sums.begin());
  thrust::fill(system, y.begin(), y.end(), 0.0);
  thrust::scatter(system, sums.begin(), ends.second, rows.begin(), y.begin());
}

template <class System, class X, class Y>
double dot(execution_policy<System>& system, const X& x, const Y& y) {
  return thrust::inner_product(system, x.begin(), x.end(), y.begin(), 0.0);
}

struct weighted_sum {
  double a;
  double b;

  __host__ __device__ double operator()(double x, double y) const { return a * x + b * y; }
};

/// y = a x + b y
template <class System, class X, class Y>
void axpby(execution_policy<System>& system, double a, const X& x, double b, Y& y) {
  thrust::transform(system, x.begin(), x.end(), y.begin(), y.begin(), weighted_sum{a, b});
}

/// Takes so many steps of conjugate gradients from an `x` of zeros.
template <class System, class Vector>
void solve(execution_policy<System>& system, const coo_matrix& a, Vector& x, const Vector& b,
           int steps) {
  const temporary_array<double, System> residual(system, a.size);
  const temporary_array<double, System> direction(system, a.size);
  const temporary_array<double, System> image(system, a.size);
  thrust::copy(system, b.begin(), b.end(), residual.begin());
  thrust::copy(system, b.begin(), b.end(), direction.begin());
  double square = dot(system, residual, residual);
  for (int step = 0; step < steps; ++step) {
    multiply(system, a, direction, image);
    const double length = square / dot(system, direction, image);
    axpby(system, length, direction, 1, x);
    axpby(system, -length, image, 1, residual);
    const double next_square = dot(system, residual, residual);
    axpby(system, 1, residual, next_square / square, direction);
    square = next_square;
  }
}

}  // namespace sparse
