#include <thrust/reduce.h>
#include <thrust/transform.h>

#include "linking/device_side.hpp"

namespace gc = gpucontainers;

namespace device_side {

vector make(gc::stream_ref stream, std::size_t count, double value) {
  return {stream, count, value};
}

void negate(vector& values) {
  thrust::transform(values.policy(), values.begin(), values.end(), values.begin(),
                    cuda::std::negate<double>());
}

double sum(gc::device_span<const double> values) {
  return thrust::reduce(gc::par(values.stream()), values.begin(), values.end());
}

double first(gc::device_ptr<const double> address, vector::const_iterator at) {
  return *address + *at;
}

double sum(vector::const_reverse_iterator first, vector::const_reverse_iterator last) {
  return thrust::reduce(first, last);
}

void exhaust_memory() { vector().reserve(std::size_t{1} << 58U); }

void fail_in_cuda() { throw gc::cuda_error(1, "a call"); }

bool catches_out_of_memory(void (*thrower)()) {
  try {
    thrower();
  } catch (const gc::out_of_memory&) {
    return true;
  }
  return false;
}

resize_function resize() { return &vector::resize<>; }

assign_function assign() { return &vector::assign<const int*>; }

gc::device_pool& pool() { return gc::device_pool::current(); }

}  // namespace device_side
