// Calls that compile with Thrust's vector, in spellings that our overloads must not trip over.
#include <thrust/copy.h>
#include <thrust/count.h>
#include <thrust/equal.h>
#include <thrust/extrema.h>
#include <thrust/find.h>
#include <thrust/inner_product.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/mismatch.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>
#include <thrust/transform.h>
#include <thrust/unique.h>

#include "support/test.hpp"

using test::ints;

namespace {

/// The user's own, with Thrust's names and other parameters.
#define OWN_FUNCTION(name)                 \
  template <class... Args>                 \
  int name(const Args&... /*arguments*/) { \
    return sizeof...(Args);                \
  }
namespace own {
OWN_FUNCTION(copy)
OWN_FUNCTION(copy_if)
OWN_FUNCTION(copy_n)
OWN_FUNCTION(count)
OWN_FUNCTION(equal)
OWN_FUNCTION(fill)
OWN_FUNCTION(find)
OWN_FUNCTION(inner_product)
OWN_FUNCTION(min_element)
OWN_FUNCTION(mismatch)
OWN_FUNCTION(reduce)
OWN_FUNCTION(reduce_by_key)
OWN_FUNCTION(remove)
OWN_FUNCTION(sort_by_key)
OWN_FUNCTION(stable_sort)
OWN_FUNCTION(stable_sort_by_key)
OWN_FUNCTION(transform)
OWN_FUNCTION(unique_copy)
#undef OWN_FUNCTION

template <class... Args>
bool are_all_found(const Args&... arguments) {
  const auto counts = {copy(arguments...),        copy_if(arguments...),
                       copy_n(arguments...),      count(arguments...),
                       equal(arguments...),       fill(arguments...),
                       find(arguments...),        inner_product(arguments...),
                       min_element(arguments...), mismatch(arguments...),
                       reduce(arguments...),      reduce_by_key(arguments...),
                       remove(arguments...),      sort_by_key(arguments...),
                       stable_sort(arguments...), stable_sort_by_key(arguments...),
                       transform(arguments...),   unique_copy(arguments...)};
  return std::all_of(counts.begin(), counts.end(),
                     [](int each) { return each == sizeof...(Args); });
}
}  // namespace own

using nested = cuda::std::tuple<int, int>;

struct has_first_of_3 {
  template <class Zipped>
  GPUCONTAINERS_HOST_DEVICE bool operator()(const Zipped& both) const {
    return cuda::std::get<0>(nested(cuda::std::get<0>(both))) == 3;
  }
};

struct is_odd {
  GPUCONTAINERS_HOST_DEVICE bool operator()(int value) const { return value % 2 != 0; }
};

// Not libcu++'s, whose namespace has algorithms of these names too.
struct are_same {
  GPUCONTAINERS_HOST_DEVICE bool operator()(int a, int b) const { return a == b; }
};
struct add {
  GPUCONTAINERS_HOST_DEVICE int operator()(int a, int b) const { return a + b; }
};

/// Doubles what it is given, and has no value of its own.
struct doubling_output {
  using value_type = void;
  using pointer = void;
  using reference = doubling_output;
  using difference_type = std::ptrdiff_t;
  using iterator_category = thrust::device_ptr<int>::iterator_category;

  int* at;

  GPUCONTAINERS_HOST_DEVICE doubling_output operator+(difference_type steps) const {
    return {at + steps};
  }
  GPUCONTAINERS_HOST_DEVICE doubling_output& operator+=(difference_type steps) {
    return *this = *this + steps;
  }
  GPUCONTAINERS_HOST_DEVICE doubling_output& operator++() { return *this += 1; }
  GPUCONTAINERS_HOST_DEVICE doubling_output operator[](difference_type steps) const {
    return *this + steps;
  }
  GPUCONTAINERS_HOST_DEVICE doubling_output operator*() const { return *this; }
  GPUCONTAINERS_HOST_DEVICE void operator=(int value) const { *at = 2 * value; }
};

}  // namespace

TEST_CASE("a user's functions with Thrust's names are found beside our containers") {
  const gc::device_vector<int> v(1);
  CHECK(own::are_all_found(v, v));
  CHECK(own::are_all_found(v, v, 1));
  CHECK(own::are_all_found(v, v, v, 0.5));
  CHECK(own::are_all_found(1, v.begin(), 2, v.begin(), 3));
  CHECK(own::are_all_found(v, 1, 2, 3, 4, v.begin()));
}

TEST_CASE("Thrust's algorithms are found without a qualifier under its namespace") {
  using namespace thrust;
  gc::device_vector<int> a{1, 1, 2};
  gc::device_vector<int> keys(3);
  gc::device_vector<int> totals(3);
  CHECK(equal(a.begin(), a.end(), a.begin(), are_same{}));
  CHECK(mismatch(a.begin(), a.end(), keys.begin(), are_same{}).first == a.begin());
  CHECK(inner_product(a.begin(), a.end(), a.begin(), 0, add{}, add{}) == 8);
  CHECK(unique_copy(a.begin(), a.end(), keys.begin(), are_same{}) == keys.begin() + 2);
  reduce_by_key(a.begin(), a.end(), a.begin(), keys.begin(), totals.begin(), are_same{});
  CHECK(totals == ints{2, 2, 0});
}

TEST_CASE("the standard's forms with four iterators are found without a qualifier") {
  using namespace std;
  const gc::pinned_vector<int> a{1, 2, 3};
  const gc::pinned_vector<int> b{1, 2};
  CHECK(mismatch(a.begin(), a.end(), b.begin(), b.end()).second == b.end());
  CHECK_FALSE(equal(a.begin(), a.end(), b.begin(), b.end()));
}

TEST_CASE("a zip over a vector of tuples is searched and selected") {
  gc::device_vector<nested> pairs{nested(1, 2), nested(1, 2), nested(3, 0)};
  gc::device_vector<int> numbers{5, 5, 4};
  const auto check_zip = [&](auto first) {
    CHECK(thrust::is_sorted(first, first + 3));
    CHECK(thrust::find_if(first, first + 3, has_first_of_3{}) == first + 2);
    CHECK(thrust::count_if(first, first + 3, has_first_of_3{}) == 1);
    CHECK(thrust::min_element(first, first + 3) == first);
    const gc::device_vector<cuda::std::tuple<nested, int>> values(first, first + 3);
    CHECK(gc::to_host(values) == gc::to_host(gc::zip(pairs, numbers)));
    CHECK(cuda::std::get<1>(gc::to_host(values).back()) == 4);
    CHECK(thrust::unique(first, first + 2) == first + 1);
  };
  check_zip(thrust::make_zip_iterator(pairs.begin(), numbers.begin()));
}

// Thrust's host systems take none.
#if GPUCONTAINERS_CUDA_BACKEND
TEST_CASE("an output iterator may have no value type") {
  const gc::device_vector<signed char> from{1, 2, 2, 3};
  gc::device_vector<int> to(4);
  const doubling_output out{to.data().get()};
  thrust::transform(thrust::device, from.begin(), from.end(), out, cuda::std::negate<int>());
  CHECK(to == ints{-2, -4, -4, -6});
  thrust::copy_if(from.policy(), from.begin(), from.end(), out, is_odd{});
  CHECK(to == ints{2, 6, -4, -6});
  thrust::copy(from.policy(), from.begin(), from.end(), out);
  CHECK(to == ints{2, 4, 4, 6});
  thrust::unique_copy(from.policy(), from.begin(), from.end(), out);
  CHECK(to == ints{2, 4, 6, 6});
}
#endif
