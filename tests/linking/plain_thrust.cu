// A file that leaves every call to Thrust, in a program whose other files do not.
#define GPUCONTAINERS_PLAIN_THRUST

#include <thrust/reduce.h>

#include "linking/device_side.hpp"

namespace device_side {

float plain_sum(const vector& values) { return thrust::reduce(values.begin(), values.end(), 0.F); }

double plain_reversed_sum(const vector& values) {
  return thrust::reduce(values.rbegin(), values.rend());
}

}  // namespace device_side
