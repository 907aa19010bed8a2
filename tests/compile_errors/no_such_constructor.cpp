#include <gpucontainers/device_vector.hpp>

#include <list>

void slip(const std::list<int>& list) { const gpucontainers::device_vector<int> v(list, 2.0); }
void slip(const gpucontainers::device_vector<float>& v) {
  const gpucontainers::device_vector<float> w(v, v, 1, 2);
}
