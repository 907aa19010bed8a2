// Element types and values that a shortcut is likely to get wrong.
#pragma once

#include <cuda_fp16.h>

#include <cuda/std/limits>
#include <cuda/std/tuple>

#include "thrust_calls/support.hpp"

namespace test {

/// How often a kernel has applied an operator to a `guarded` that nobody constructed.
static __device__ unsigned stray_uses;

inline unsigned take_stray_uses() {
  unsigned count = 0;
  const unsigned none = 0;
  REQUIRE(cudaMemcpyFromSymbol(&count, stray_uses, sizeof count) == cudaSuccess);
  REQUIRE(cudaMemcpyToSymbol(stray_uses, &none, sizeof none) == cudaSuccess);
  return count;
}

/// Knows whether it came from the input, as a struct that compares through a pointer must.
struct guarded {
  int value;
  int seal;

  __host__ __device__ static guarded of(int number) { return {number, ~number}; }

  __host__ __device__ int get() const {
#ifdef __CUDA_ARCH__
    if (seal != ~value) atomicAdd(&stray_uses, 1);
#endif
    return value;
  }
  __host__ __device__ bool operator==(const guarded& other) const { return get() == other.get(); }
  __host__ __device__ bool operator<(const guarded& other) const { return get() < other.get(); }
};

/// Has copy operations of its own, which a move of its bytes would get wrong.
struct anchored {
  __host__ __device__ explicit anchored(int number = 0) : value(number) {}
  __host__ __device__ anchored(const anchored& other) : value(other.value) {}
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment, cert-oop54-cpp)
  __host__ __device__ anchored& operator=(const anchored& other) {
    value = other.value;
    return *this;
  }
  ~anchored() = default;

  __host__ __device__ bool operator==(const anchored& other) const {
    return value == other.value && self == this && other.self == &other;
  }

  int value;
  const anchored* self = this;
};

using nested = cuda::std::tuple<int, cuda::std::tuple<short, short>>;

enum class spread : std::uint8_t { all_equal, few, extremes, with_nans };

/// Element `i` of a seeded sequence.
template <class T>
struct awkward {
  spread kind;
  unsigned seed;

  __host__ __device__ T operator()(std::size_t i) const {
    const int choices = kind == spread::all_equal  ? 1
                        : kind == spread::few      ? 3
                        : kind == spread::extremes ? 10
                                                   : 12;
    return choice(drawn<int>{static_cast<unsigned>(choices), 0, 1, seed}(i),
                  static_cast<T*>(nullptr));
  }

 private:
  template <class Integer>
  __host__ __device__ static Integer choice(int k, Integer* /*type*/) {
    using limits = cuda::std::numeric_limits<Integer>;
    return k == 3 ? limits::min() : k == 4 ? limits::max() : static_cast<Integer>(k - 1);
  }
  __host__ __device__ static float choice(int k, float* /*type*/) {
    using limits = cuda::std::numeric_limits<float>;
    const float sizes[] = {
        0, 1, limits::denorm_min(), limits::max(), limits::infinity(), limits::quiet_NaN()};
    return ::copysignf(sizes[k / 2], k % 2 == 0 ? 1.F : -1.F);
  }
  __host__ __device__ static __half choice(int k, __half* /*type*/) {
    return __float2half(choice(k, static_cast<float*>(nullptr)));
  }
  __host__ __device__ static guarded choice(int k, guarded* /*type*/) { return guarded::of(k); }
  __host__ __device__ static nested choice(int k, nested* /*type*/) {
    return {k / 4,
            cuda::std::tuple<short, short>(static_cast<short>(k / 2 % 2), static_cast<short>(-k))};
  }
};

/// A number that depends on all the bits of an element, the sign of a zero too.
template <class T>
struct digest {
  __host__ __device__ unsigned operator()(const T& element) const {
    if constexpr (std::is_same_v<T, guarded>) static_cast<void>(element.get());
    unsigned char bytes[sizeof(T)];
    memcpy(bytes, &element, sizeof(T));
    unsigned sum = 0;
    for (const unsigned char each : bytes) sum = sum * 31 + each;
    return sum;
  }
};

}  // namespace test

template <>
struct gpucontainers::is_device_comparable<test::anchored> : std::true_type {};
