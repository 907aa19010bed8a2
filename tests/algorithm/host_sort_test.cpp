// Thrust's sorts where they run on the CPU: over host memory, and on the host back end.
#include <thrust/execution_policy.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/reverse.h>
#include <thrust/sort.h>

#include "support/floats.hpp"
#include "support/slow_work.hpp"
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

TEST_CASE("a sort on the CPU waits for a universal vector's work") {
  const gc::stream stream(gc::non_blocking);
  const gc::device_vector<int> source(stream, {3, 1, 2});
  gc::universal_vector<int> v(stream, 3);
  test::hold(stream);
  gc::copy(source, v);
  thrust::sort(thrust::host, v.begin(), v.end());
  CHECK(test::values(v) == test::ints{1, 2, 3});
}

TEST_CASE_TEMPLATE("zipped elements are swapped whole", Vector, gc::host_vector<int>,
                   gc::pinned_vector<int>, gc::universal_vector<int>) {
  Vector a{0, 1, 2, 3};
  test::ints b{4, 5, 6, 7};
  const auto zipped = thrust::make_zip_iterator(a.begin(), b.begin());
  thrust::reverse(thrust::host, zipped, zipped + 4);
  CHECK(test::values(a) == test::ints{3, 2, 1, 0});
  CHECK(b == test::ints{7, 6, 5, 4});

  Vector keys{1, 2, 3, 4};
  thrust::sort_by_key(thrust::host, keys.begin(), keys.end(), zipped, cuda::std::greater<int>());
  CHECK(test::values(a) == test::ints{0, 1, 2, 3});
  CHECK(b == test::ints{4, 5, 6, 7});
}

TEST_CASE("a comparison by a key works on the CPU, and orders NaNs as the sorts do") {
  struct entry {
    float key;
    int place;
  };
  gc::host_vector<entry> v{{2, 0}, {NAN, 1}, {-1, 2}, {2, 3}, {0, 4}};
  const auto places = [&] {
    ints found;
    for (const entry& each : v) found.push_back(each.place);
    return found;
  };
  thrust::stable_sort(v.begin(), v.end(), gc::by(&entry::key));
  CHECK(places() == ints{2, 4, 0, 3, 1});
  std::sort(v.begin(), v.end(),
            gc::by([](const entry& each) { return each.place; }, std::greater<>()));
  CHECK(places() == ints{4, 3, 2, 1, 0});
  // Neither key is narrowed to the other's type.
  CHECK(gc::by([](auto number) { return number; })(0.7F, 0.7));
}
