// Downloading a class with copy operations of its own, against a plain struct of the same size.
#include <thrust/copy.h>
#include <thrust/host_vector.h>

#include "harness.hpp"

namespace {

struct plain_point {
  float at[3];
};

/// As a small fixed-size matrix type is written.
struct own_point {
  own_point() = default;
  __host__ __device__ own_point(const own_point& other) { *this = other; }
  __host__ __device__ own_point& operator=(const own_point& other) {
    if (this == &other) return *this;
    for (int axis = 0; axis < 3; ++axis) at[axis] = other.at[axis];
    return *this;
  }

  float at[3] = {};
};

template <class Point>
std::array<double, 5> download_times(std::size_t count) {
  Point point{};
  point.at[2] = 7;
  const gc::device_vector<Point> points(count, point);
  std::vector<Point> standard(count);
  thrust::host_vector<Point> thrusts(count);
  const auto times = bench::race(
      {5, 1}, [&] { thrust::copy(points.begin(), points.end(), standard.begin()); },
      [&] { thrust::copy(points.begin(), points.end(), thrusts.begin()); },
      [&] { standard = points; }, [&] { thrusts = points; },
      [&] { thrusts = thrust::host_vector<Point>(points); });
  bench::verify(standard.back().at[2] == 7 && thrusts.back().at[2] == 7, "a download");
  return times;
}

const bench::group downloads("downloads", [] {
  const std::array<std::string, 5> names{"thrust::copy to a std::vector",
                                         "thrust::copy to a host_vector", "std::vector = v",
                                         "host_vector = v", "a new host_vector"};
  for (const std::size_t count : {10'000U, 1'000'000U, 16'000'000U}) {
    const auto plain = download_times<plain_point>(count);
    const auto own = download_times<own_point>(count);
    for (std::size_t i = 0; i < names.size(); ++i) {
      bench::report(names[i] + ", " + std::to_string(count) + " of a class", "a plain struct",
                    plain[i], own[i], 1.0 / 3);
    }
  }
});

}  // namespace
