// The vectors whose elements the CPU touches directly.
#include <memory>
#include <string>

#include "algorithm/every_space.hpp"
#include "container/model.hpp"

using test::ints;

namespace {

template <class Vector>
using system_of = typename thrust::iterator_system<typename Vector::iterator>::type;

/// Owns memory, and its copies can be made to fail. It has no move.
struct fragile {
  explicit fragile(int first = 0) : text(std::to_string(first) + std::string(30, ' ')) {}
  fragile(const fragile& other) : text(other.text) {
    if (--copies_left == 0) throw std::runtime_error("a copy failed");
  }
  fragile& operator=(const fragile&) = default;
  bool operator==(const fragile& other) const { return text == other.text; }
  bool operator<(const fragile& other) const { return text < other.text; }

  static inline long copies_left = -1;
  std::string text;
};

}  // namespace

static_assert(std::is_same_v<gc::pinned_vector<int>::pointer, int*>);
static_assert(std::is_same_v<gc::pinned_vector<int>::reference, int&>);
static_assert(std::is_same_v<gc::universal_vector<int>::reference, int&>);
static_assert(std::is_same_v<system_of<gc::host_vector<int>>, thrust::host_system_tag>);
static_assert(std::is_same_v<system_of<gc::pinned_vector<int>>, thrust::host_system_tag>);
static_assert(std::is_same_v<system_of<gc::universal_vector<int>>, gc::detail::pooled_system>);
static_assert(sizeof(gc::device_vector<struct incomplete>) == sizeof(gc::device_vector<int>));
static_assert(sizeof(gc::host_vector<int>::iterator) == sizeof(int*));
static_assert(std::is_convertible_v<gc::pinned_vector<int>&, gc::device_span<int>>);
static_assert(!std::is_convertible_v<gc::host_vector<int>&, gc::device_span<int>>);

TEST_CASE_TEMPLATE("a host-side vector follows std::vector", V, gc::host_vector<fragile>,
                   gc::pinned_vector<int>, gc::universal_vector<double>) {
  test::follow_std_vector<V>();
}

TEST_CASE("all the vectors convert and compare with each other") {
  test::for_each_space({1, 2, 3}, [](const auto& from) {
    const gc::host_vector<long> host = from;
    CHECK(host == from);
    test::for_each_space({9}, [&](auto& to) {
      CHECK(from < to);
      to = from;
      CHECK(to == from);
      CHECK(std::decay_t<decltype(to)>(from) == host);
    });
  });
}

TEST_CASE("a copy that fails during growth leaves the vector as it was") {
  const std::vector<fragile> expected{fragile(1), fragile(2), fragile(3)};
  for (long failing = 1; failing <= 5; ++failing) {
    gc::host_vector<fragile> v = expected;
    fragile::copies_left = failing;
    CHECK_THROWS_AS(v.insert(v.begin() + 1, 2, expected[0]), std::runtime_error);
    CHECK(v == expected);
  }
  fragile::copies_left = -1;
}

TEST_CASE("elements that only move live in pinned memory") {
  gc::pinned_vector<std::unique_ptr<int>> v(1);
  v.push_back(std::make_unique<int>(1));
  v.emplace(v.begin(), std::make_unique<int>(2));
  v.erase(v.begin() + 1);
  CHECK(*v[0] + *v[1] == 3);
}

TEST_CASE("elements may be incomplete at first, and may own the vector that replaces them") {
  struct node {
    int id;
    gc::host_vector<node> children;
  };
  node root{0, {node{1, {node{2, {}}}}}};
  root.children = std::move(root.children[0].children);
  CHECK(root.children[0].id == 2);
}

TEST_CASE("elements that cannot move fill a vector of fixed size") {
  const gc::host_vector<std::mutex> locks(3);
  CHECK(locks.size() == 3);
}

TEST_CASE("a permutation of the vector itself is a safe source") {
  gc::host_vector<int> v{10, 20, 30};
  const ints backwards{2, 1, 0};
  const auto permuted = thrust::make_permutation_iterator(v.begin(), backwards.begin());
  v.assign(permuted, permuted + 3);
  CHECK(v == ints{30, 20, 10});
}

TEST_CASE("prefetching and advice leave the values alone") {
  gc::universal_vector<int> v(1U << 20U, 3);
  v.advise(gc::memory_advice::read_mostly);
  v.advise(gc::memory_advice::prefer_device);
  v.advise(gc::memory_advice::accessed_by_host);
  v.prefetch_to_device();
#if GPUCONTAINERS_CUDA_BACKEND && !defined(ON_STAND_IN)
  const auto attribute = [&](cudaMemRangeAttribute which) {
    int value = -9;
    cudaMemRangeGetAttribute(&value, sizeof value, which, v.data().get(), 4096);
    return value;
  };
  CHECK(attribute(cudaMemRangeAttributeLastPrefetchLocation) == 0);
  CHECK(attribute(cudaMemRangeAttributePreferredLocation) == 0);
  CHECK(attribute(cudaMemRangeAttributeReadMostly) == 1);
  v.prefetch_to_host();
  CHECK(attribute(cudaMemRangeAttributeLastPrefetchLocation) == cudaCpuDeviceId);

  // The next owner of the block starts without the advice.
  v = gc::universal_vector<int>();
  v.assign(1U << 20U, 3);
  CHECK(attribute(cudaMemRangeAttributeReadMostly) == 0);
#endif
  CHECK(v.back() == 3);
  gc::universal_vector<int>().prefetch_to_host();
}
