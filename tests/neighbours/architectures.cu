// Built for two architectures, with the same types and calls in each.
#include "neighbours/architectures.hpp"
#include "neighbours/every_call.hpp"
#include "neighbours/samples.hpp"

namespace gc = gpucontainers;

/// Counts the objects that are alive on the device.
struct counted {
  GPUCONTAINERS_HOST_DEVICE explicit counted(int* counter) : alive(counter) { add(1); }
  GPUCONTAINERS_HOST_DEVICE counted(const counted& other) : counted(other.alive) {}
  counted& operator=(const counted&) = default;
  GPUCONTAINERS_HOST_DEVICE ~counted() { add(-1); }

  GPUCONTAINERS_HOST_DEVICE void add([[maybe_unused]] int change) const {
#ifdef __CUDA_ARCH__
    atomicAdd(alive, change);
#endif
  }

  int* alive;
};

namespace OBJECT {

gc::device_vector<int> make_vector() { return {1, 2, 3}; }

int first_wrong_step() { return test::first_wrong_step<sample, is_odd, doubled>(); }

bool builds_and_ends_objects() {
  gc::device_vector<int> alive(1);
  {
    gc::device_vector<counted> objects(5, counted(alive.data().get()));
    objects.reserve(100);
    objects[0] = objects[1];
    const gc::device_vector<counted> copies = objects;
    objects.pop_back();
    if (alive[0] != 9) return false;
  }
  return alive[0] == 0;
}

int total_of(const gc::device_vector<int>& values) {
  return thrust::reduce(values.begin(), values.end());
}

}  // namespace OBJECT
