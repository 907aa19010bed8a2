// `->` on an iterator into device memory, on the host and in kernels.
#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>

#include <cuda/std/iterator>
#include <iterator>

#include "support/slow_work.hpp"
#include "support/test.hpp"

namespace {

struct point {
  int x;
  int y;

  GPUCONTAINERS_HOST_DEVICE int sum() const { return x + y; }
};

using points = gc::device_vector<point>;

template <class It>
struct sum_into_x {
  It first;

  GPUCONTAINERS_HOST_DEVICE void operator()(int i) const { (first + i)->x = (first + i)->sum(); }
};

}  // namespace

TEST_CASE("the host reads and writes members, in the stream's order") {
  const gc::stream stream(gc::non_blocking);
  points v(stream, {{1, 2}, {3, 4}});
  CHECK(v.cbegin()->y == 2);
  CHECK((v.view().begin() + 1)->sum() == 7);
  CHECK(std::make_reverse_iterator(v.end())->x == 3);
  test::fill_late(stream, reinterpret_cast<int*>(v.data().get()), 1, 5);
  v.begin()->y += v.begin()->x;
  CHECK(v.begin()->y == 7);
  std::swap(v.begin()->x, v.begin()->y);
  const point first = v[0];
  CHECK((first.x == 7 && first.y == 5));
}

TEST_CASE("reverse iterators, matrices and adaptors have it too") {
  const gc::stream stream(gc::non_blocking);
  points v(stream, {{1, 2}, {3, 4}});
  test::fill_late(stream, reinterpret_cast<int*>(v.data().get()) + 2, 1, 5);
  CHECK(v.rbegin()->x == 5);
  (v.rend() - 1)->y = 6;
  CHECK((v.crbegin() + 1)->sum() == 7);
  CHECK(gc::strided(v, -1).begin()->y == 4);
  CHECK(gc::host_vector<point>(v).rbegin()->x == 5);

  gc::pitched_matrix<point> m(stream, 2, 2, point{1, 2});
  (m.begin() + 2)->x = 8;
  CHECK(point(m(1, 0)).x == 8);
  CHECK(std::as_const(m).begin()->sum() == 3);
}

TEST_CASE("a read writes nothing back, and the address stays the device's") {
  points v{{1, 2}};
  const gc::activity before = gc::thread_activity();
  CHECK(v.begin()->x == 1);
  CHECK((gc::thread_activity() - before).element_writes == 0);
  const point* const address = v.begin().operator->();
  CHECK(address == v.data().get());
  CHECK(cuda::std::to_address(v.begin()) == address);
}

TEST_CASE("kernels use it as a pointer") {
  points v{{1, 2}, {3, 4}};
  thrust::for_each_n(v.policy(), thrust::counting_iterator<int>(0), 2,
                     sum_into_x<points::iterator>{v.begin()});
  CHECK(point(v[1]).x == 7);
  thrust::for_each_n(v.policy(), thrust::counting_iterator<int>(0), 1,
                     sum_into_x<points::reverse_iterator>{v.rbegin()});
  CHECK(point(v[1]).x == 11);
  gc::pitched_matrix<point> m(2, 1, point{1, 2});
  thrust::for_each_n(m.policy(), thrust::counting_iterator<int>(0), 2,
                     sum_into_x<decltype(m.begin())>{m.begin()});
  CHECK(point(m(1, 0)).x == 3);
}
