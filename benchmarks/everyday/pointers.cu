// The everyday calls over raw pointers and over our iterators, in the program that links
// gpucontainers::every_thrust_call.
#include "calls.hpp"

namespace everyday {
namespace {

/// Calls that name a policy get raw pointers. Those that name none cannot, and get Thrust's
/// iterators.
template <class T>
struct with_pointers : thrust::device_vector<T> {
  using iterator = T*;
  using thrust::device_vector<T>::device_vector;

  T* begin() { return this->data().get(); }
  T* end() { return begin() + this->size(); }
};

template <class T>
using our_vector = gc::device_vector<T>;

}  // namespace

std::vector<timing> time_all(library vectors, unsigned power) {
  const std::ptrdiff_t count = std::ptrdiff_t{1} << power;
  return vectors == library::ours ? time_over<our_vector, true>(count)
                                  : time_over<with_pointers, true>(count);
}

}  // namespace everyday
