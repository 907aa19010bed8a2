// Element types as geometry code has them.
#pragma once

#include <cstddef>
#include <type_traits>

#include "harness.hpp"

namespace bench {

/// Has copy operations of its own, as Eigen's vectors have.
struct vector3 {
  vector3() = default;
  __host__ __device__ vector3(float first, float second, float third)
      : x(first), y(second), z(third) {}
  // NOLINTBEGIN(modernize-use-equals-default)
  __host__ __device__ vector3(const vector3& other) : x(other.x), y(other.y), z(other.z) {}
  __host__ __device__ vector3& operator=(const vector3& other) {
    x = other.x, y = other.y, z = other.z;
    return *this;
  }
  // NOLINTEND(modernize-use-equals-default)
  ~vector3() = default;

  __host__ __device__ vector3 operator+(const vector3& other) const {
    return {x + other.x, y + other.y, z + other.z};
  }
  __host__ __device__ bool operator==(const vector3& other) const {
    return x == other.x && y == other.y && z == other.z;
  }

  float x = 0;
  float y = 0;
  float z = 0;
};

/// Small whole numbers, so that sums are exact in any order.
struct random_vector3 {
  __host__ __device__ vector3 operator()(std::size_t i) const {
    const unsigned bits = scramble{}(i);
    return {static_cast<float>(bits % 3) - 1, static_cast<float>(bits / 3 % 3) - 1,
            static_cast<float>(bits / 9 % 3) - 1};
  }
};

}  // namespace bench

template <>
struct gc::is_device_comparable<bench::vector3> : std::true_type {};
