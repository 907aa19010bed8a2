#include <gpucontainers/algorithm.hpp>

namespace gc = gpucontainers;

void slips(gc::device_vector<int>& v, int& on_host) {
  gc::reduce_into(v, on_host);
  gc::unique_into(v, v);
  gc::sort_into(v);
}
