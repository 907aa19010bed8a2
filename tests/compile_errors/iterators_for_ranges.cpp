#include <gpucontainers/algorithm.hpp>

namespace gc = gpucontainers;

void slips(gc::stream_ref stream, gc::device_vector<int>& a, gc::device_vector<short>& b,
           gc::device_vector<char>& c) {
  gc::copy(a.begin(), a.end(), b.begin());
  gc::fill(stream, b.begin(), b.end(), 1);
  gc::transform(c.begin(), c.end(), a.begin(), cuda::std::negate<>());
}
