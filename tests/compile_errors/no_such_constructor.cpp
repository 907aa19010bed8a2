#include <gpucontainers/device_vector.hpp>

#include <list>

void slip(const std::list<int>& list) { const gpucontainers::device_vector<int> v(list, 2.0); }
