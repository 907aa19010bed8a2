// Functions that nvcc compiles and the host compiler calls.
#pragma once

#include <gpucontainers/device_vector.hpp>

namespace device_side {

using vector = gpucontainers::device_vector<double>;
using resize_function = void (vector::*)(std::size_t, const double&);
using assign_function = void (vector::*)(const int*, const int*);

vector make(gpucontainers::stream_ref stream, std::size_t count, double value);
void negate(vector& values);
double sum(gpucontainers::device_span<const double> values);
double first(gpucontainers::device_ptr<const double> address, vector::const_iterator at);
double sum(vector::const_reverse_iterator first, vector::const_reverse_iterator last);
/// With GPUCONTAINERS_PLAIN_THRUST. The second is a call that a file without it makes too.
float plain_sum(const vector& values);
double plain_reversed_sum(const vector& values);
void exhaust_memory();
void fail_in_cuda();
bool catches_out_of_memory(void (*thrower)());
resize_function resize();
assign_function assign();
gpucontainers::device_pool& pool();

}  // namespace device_side
