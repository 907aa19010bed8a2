// Thrust's sorts where they run on the CPU: over host memory, and on the host back end.
#include <thrust/execution_policy.h>
#include <thrust/sort.h>

#include "support/floats.hpp"
#include "support/test.hpp"

using test::ints;

#if GPUCONTAINERS_CUDA_BACKEND
#define SORTED_ON_HOST(T) gc::host_vector<T>, gc::pinned_vector<T>
#else
#define SORTED_ON_HOST(T) gc::host_vector<T>, gc::pinned_vector<T>, gc::device_vector<T>
#endif

TEST_CASE_TEMPLATE("negative keys sort first", Vector, SORTED_ON_HOST(int),
                   gc::host_vector<wchar_t>) {
  using T = typename Vector::value_type;
  for (const int lowest : {0, -500}) {
    std::vector<T> given;
    for (const int each : test::random_ints(3000, 1000, 1))
      given.push_back(static_cast<T>(each + lowest));
    std::vector<T> rising = given;
    std::sort(rising.begin(), rising.end());
    const std::vector<T> falling(rising.rbegin(), rising.rend());
    Vector v = given;
    thrust::sort(v.begin(), v.end());
    CHECK((v == rising));
    v = given;
    thrust::stable_sort(thrust::host, v.begin(), v.end(), thrust::greater<T>());
    CHECK((v == falling));
    v = given;
    thrust::sort(thrust::seq, v.rbegin(), v.rend());
    CHECK((v == falling));
    v = given;
    std::vector<T> values = given;
    thrust::sort_by_key(v.begin(), v.end(), values.begin());
    CHECK((v == rising && values == rising));
  }
}

TEST_CASE("so they do through adaptors") {
  gc::host_vector<int> v{3, 0, -1, 0, 2, 0, -7};
  const auto keys = gc::strided(v, 2);
  thrust::sort(keys.begin(), keys.end());
  CHECK(v == ints{-7, 0, -1, 0, 2, 0, 3});
}

TEST_CASE_TEMPLATE("floats sort as on the device, and stably", Vector, SORTED_ON_HOST(float),
                   gc::host_vector<double>) {
  using T = typename Vector::value_type;
  for (const bool has_nans : {false, true}) {
    std::vector<T> expected = test::awkward_floats<T>(3000, 2, has_nans);
    Vector v = expected;
    Vector keys = v;
    Vector values = v;
    thrust::stable_sort(v.begin(), v.end());
    thrust::stable_sort_by_key(keys.begin(), keys.end(), values.begin(), thrust::greater<T>());
    std::stable_sort(expected.begin(), expected.end(), test::sorts_before<T>);
    CHECK(test::have_same_bits(gc::to_host(v), expected));
    std::stable_sort(expected.begin(), expected.end(),
                     [](T a, T b) { return test::sorts_before(b, a); });
    CHECK(test::have_same_bits(gc::to_host(values), expected));
  }
}

#undef SORTED_ON_HOST
