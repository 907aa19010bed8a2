// The program of docs/tutorial.md at each of its steps, timed: the power method on a tridiagonal
// matrix. The argument is the number of rows.
#include <gpucontainers/gpucontainers.hpp>

#include <thrust/device_vector.h>
#include <thrust/inner_product.h>
#include <thrust/tabulate.h>
#include <thrust/transform.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <iostream>
#include <string>
#include <utility>

namespace gc = gpucontainers;

constexpr int rounds = 100;

/// Row `i` of A x, where A has 2 on its diagonal and 1 beside it.
struct row_times {
  const double* x;
  std::size_t rows;

  GPUCONTAINERS_HOST_DEVICE double operator()(std::size_t i) const {
    return 2 * x[i] + (i > 0 ? x[i - 1] : 0) + (i + 1 < rows ? x[i + 1] : 0);
  }
};

struct divide_by {
  double length;

  GPUCONTAINERS_HOST_DEVICE double operator()(double y) const { return y / length; }
};

struct divide_by_root {
  gc::scalar_view<const double> squared;

  GPUCONTAINERS_HOST_DEVICE double operator()(double y) const { return y / sqrt(*squared); }
};

/// The start and step 1 differ only in `Vector`.
template <class Vector>
double largest_eigenvalue(std::size_t rows) {
  Vector x(rows, 1.0);
  double length = 0;
  for (int round = 0; round < rounds; ++round) {
    Vector y(rows);
    thrust::tabulate(y.begin(), y.end(), row_times{x.data().get(), rows});
    length = std::sqrt(thrust::inner_product(y.begin(), y.end(), y.begin(), 0.0));
    thrust::transform(y.begin(), y.end(), x.begin(), divide_by{length});
  }
  return length;
}

double in_a_scope(std::size_t rows) {
  const gc::stream_scope scope;
  return largest_eigenvalue<gc::device_vector<double>>(rows);
}

double on_a_stream(std::size_t rows) {
  const gc::stream stream;
  const auto policy = gc::par_nosync(stream);
  gc::device_vector<double> x(stream, rows, 1.0);
  double length = 0;
  for (int round = 0; round < rounds; ++round) {
    gc::device_vector<double> y(stream, rows, gc::no_init);
    thrust::tabulate(policy, y.begin(), y.end(), row_times{x.data().get(), rows});
    length = std::sqrt(thrust::inner_product(policy, y.begin(), y.end(), y.begin(), 0.0));
    thrust::transform(policy, y.begin(), y.end(), x.begin(), divide_by{length});
  }
  return length;
}

template <bool IsCaptured>
double on_the_device(std::size_t rows) {
  const gc::stream stream;
  gc::device_vector<double> x(stream, rows, 1.0);
  gc::device_vector<double> y(stream, rows, gc::no_init);
  gc::device_scalar<double> squared(stream);
  const auto one_round = [&] {
    gc::transform(gc::indices(rows), y, row_times{x.data().get(), rows});
    gc::inner_product_into(y, y, squared);
    gc::transform(y, x, divide_by_root{squared.view()});
  };
  if constexpr (IsCaptured) {
    const gc::graph captured = gc::capture(stream, one_round);
    for (int round = 0; round < rounds; ++round) captured.launch();
  } else {
    for (int round = 0; round < rounds; ++round) one_round();
  }
  return std::sqrt(squared.value());
}

int main(int argument_count, char** arguments) try {
  const std::size_t rows = argument_count > 1 ? std::stoul(arguments[1]) : 4096;
  const gc::device_vector<int> starts_the_device(1);
  const std::pair<const char*, double (*)(std::size_t)> steps[] = {
      {"Thrust", largest_eigenvalue<thrust::device_vector<double>>},
      {"3. the type changed", largest_eigenvalue<gc::device_vector<double>>},
      {"4. in a scope", in_a_scope},
      {"5. on a stream", on_a_stream},
      {"6. results on the device", on_the_device<false>},
      {"7. in a graph", on_the_device<true>}};
  const double expected = steps[0].second(rows);
  for (const auto& [name, run] : steps) {
    double found = 0;
    std::array<std::chrono::duration<double, std::milli>, 9> times{};
    for (auto& took : times) {
      const auto start = std::chrono::steady_clock::now();
      found = run(rows);
      took = std::chrono::steady_clock::now() - start;
    }
    std::sort(times.begin(), times.end());
    std::cout << name << ": " << found << " in " << times[times.size() / 2].count() << " ms\n";
    if (!(std::abs(found - expected) < 1e-9)) return 1;
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
