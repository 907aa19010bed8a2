#include <gpucontainers/algorithm.hpp>

namespace gc = gpucontainers;

struct point {
  float x;
};

void slips(gc::device_vector<int>& v, gc::bounded_vector<point>& points,
           gc::device_scalar<int>& total) {
  gc::transform(v, v, [] __device__(point each) { return each.x; });
  gc::for_each_element(gc::zip(v, v, v), [] __device__(int& a, int b) { a = b; });
  gc::reduce_into(v, total, 0, [] __device__(int a) { return a; });
  gc::sort_into(points, points);
}
