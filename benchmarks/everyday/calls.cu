// The everyday calls over Thrust's vector and over ours.
#include "calls.hpp"

namespace everyday {
namespace {

template <class T>
using thrust_vector = thrust::device_vector<T>;
template <class T>
using our_vector = gc::device_vector<T>;

}  // namespace

std::vector<timing> time_all(library vectors, unsigned power) {
  const std::ptrdiff_t count = std::ptrdiff_t{1} << power;
  bench::release_thrust_pool();
  if (vectors == library::ours) return time_over<our_vector>(count);
  gc::device_pool::current().release();
  // A live small block makes Thrust's own small cudaMalloc calls cheap.
  const thrust::device_vector<int> small(1);
  return time_over<thrust_vector>(count);
}

}  // namespace everyday
