#include <gpucontainers/device_vector.hpp>

struct counted {
  counted() : value(1) {}
  counted(const counted& other) : value(other.value + 1) {}
  ~counted() { value = 0; }
  int value;
};

void several_kernels_give_one_message() {
  gpucontainers::device_vector<counted> v(3);
  v.push_back(counted());
  v.erase(v.begin());
}
