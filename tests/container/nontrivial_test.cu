// Elements whose constructors and destructors must run, and on the device.
#include <thrust/transform.h>

#include <list>

#include "container/model.hpp"

namespace {

#ifdef __CUDACC__
__device__ int live_on_device = 0;
#endif
int live_on_host = 0;

GPUCONTAINERS_HOST_DEVICE bool count_life(int change) {
#ifdef __CUDA_ARCH__
  atomicAdd(&live_on_device, change);
  return true;
#else
  __atomic_fetch_add(&live_on_host, change, __ATOMIC_RELAXED);
  return !test::on_gpu;
#endif
}

int live_elements() {
#ifdef __CUDACC__
  int count = 0;
  REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
  REQUIRE(cudaMemcpyFromSymbol(&count, live_on_device, sizeof count) == cudaSuccess);
  return count;
#else
  return live_on_host;
#endif
}

/// Knows its own address, so a byte copy that skips the constructor shows.
struct tracked {
  GPUCONTAINERS_HOST_DEVICE tracked(int first = -1)
      : value(first), built_on_device(count_life(1) ? 1 : 0), self(this) {}
  GPUCONTAINERS_HOST_DEVICE tracked(const tracked& other) : tracked(other.value) {}
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment,modernize-use-equals-default)
  GPUCONTAINERS_HOST_DEVICE tracked& operator=(const tracked& other) {
    value = other.value;
    return *this;
  }
  GPUCONTAINERS_HOST_DEVICE ~tracked() { count_life(-1); }
  GPUCONTAINERS_HOST_DEVICE bool operator==(const tracked& other) const {
    return value == other.value;
  }
  GPUCONTAINERS_HOST_DEVICE bool operator<(const tracked& other) const {
    return value < other.value;
  }

  int value;
  int built_on_device;  // Not a bool: initcheck would report each copy of the padding.
  const tracked* self;
};

struct value_if_sound {
  GPUCONTAINERS_HOST_DEVICE int operator()(const tracked& element) const {
    return element.self == &element && element.built_on_device == 1 ? element.value : -999;
  }
};

struct handle {
  GPUCONTAINERS_HOST_DEVICE explicit handle(int first) : id(first) {}
  GPUCONTAINERS_HOST_DEVICE handle(handle&& other) noexcept : id(other.id) { other.id = 0; }
  GPUCONTAINERS_HOST_DEVICE handle& operator=(handle&& other) noexcept {
    id = other.id;
    other.id = 0;
    return *this;
  }
  int id;
};

struct id_of {
  GPUCONTAINERS_HOST_DEVICE int operator()(const handle& element) const { return element.id; }
};

template <class Vector, class Projection>
test::ints project(const Vector& v, Projection projection) {
  gc::device_vector<int> result(v.size());
  v.synchronize();
  thrust::transform(v.begin(), v.end(), result.begin(), projection);
  return result;
}

}  // namespace

TEST_CASE("every route into a vector constructs on the device, and destroys once") {
  const gc::stream stream(gc::non_blocking);
  const int before = live_elements();
  {
    gc::device_vector<tracked> v(stream, 1);
    v.resize(2, tracked(2));
    v.push_back(tracked(3));
    v.emplace_back(4);
    v.reserve(40);
    const std::list<int> list{5, 6};
    v.insert(v.begin(), list.begin(), list.end());
    v.insert(v.begin() + 1, {tracked(7)});
    v.append_range(gc::device_vector<int>{8});
    v.emplace(v.begin(), 9);
    v.erase(v.begin() + 4);
    v[0] = tracked(10);
    v[1] = v[2];
    swap(v[2], v[3]);
    const test::ints expected{10, 7, 6, 7, 2, 3, 4, 8};
    CHECK(project(v, value_if_sound{}) == expected);
    CHECK(static_cast<tracked>(v[0]).value == 10);
    CHECK(live_elements() == before + 8);

    const gc::device_vector<tracked> copy = v;
    CHECK(project(copy, value_if_sound{}) == expected);
    CHECK(erase(v, tracked(7)) == 2);
    CHECK(live_elements() == before + 14);
  }
  CHECK(live_elements() == before);
}

TEST_CASE("a matrix constructs its cells and nothing else") {
  {
    gc::pitched_matrix<tracked> m{{1, 2, 3}, {4, 5, 6}};
    m.resize(3, 3, tracked(7));
    gc::fill(m.col(2), tracked(8));
    gc::transpose(m, m);
    CHECK(live_elements() == 9);
    CHECK(project(m, value_if_sound{}) == test::ints{1, 4, 7, 2, 5, 7, 8, 8, 8});
    CHECK(gc::pitched_matrix<tracked>(m) == m);
  }
  CHECK(live_elements() == 0);
}

TEST_CASE("such a vector follows std::vector") {
  test::follow_std_vector<gc::device_vector<tracked>>();
  CHECK(live_elements() == 0);
  CHECK(live_on_host == 0);
}

TEST_CASE("elements that only move keep a single owner") {
  gc::device_vector<handle> v;
  handle first(1);
  v.push_back(std::move(first));
  CHECK(first.id == 0);  // NOLINT(bugprone-use-after-move)
  v.emplace_back(2);
  v.insert(v.begin(), handle(3));
  std::vector<handle> more;
  more.emplace_back(4);
  v.insert(v.end(), std::make_move_iterator(more.begin()), std::make_move_iterator(more.end()));
  CHECK(more[0].id == 0);
  v.erase(v.begin() + 1);
  v[0] = handle(5);
  CHECK(project(v, id_of{}) == test::ints{5, 2, 4});
}
