#include <thrust/adjacent_difference.h>
#include <thrust/binary_search.h>
#include <thrust/count.h>
#include <thrust/equal.h>
#include <thrust/extrema.h>
#include <thrust/find.h>
#include <thrust/gather.h>
#include <thrust/inner_product.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/permutation_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/replace.h>
#include <thrust/scan.h>
#include <thrust/scatter.h>
#include <thrust/sequence.h>
#include <thrust/swap.h>
#include <thrust/transform.h>

#include "algorithm/int_ranges.hpp"

namespace {

struct increment {
  GPUCONTAINERS_HOST_DEVICE void operator()(int& value) const { ++value; }
};

struct add_into_first {
  template <class Tuple>
  GPUCONTAINERS_HOST_DEVICE void operator()(Tuple both) const {
    cuda::std::get<0>(both) += cuda::std::get<1>(both);
  }
};

struct transformations {
  template <class A, class B, class Out>
  static void run(const A& a, const B& b, const Out& out, test::int_log& log) {
    thrust::for_each(a.begin(), a.end(), increment{});
    thrust::transform(a.begin(), a.end(), b.begin(), out.begin(), cuda::std::minus<int>());
    thrust::replace_if(out.begin(), out.end(), test::is_odd{}, 0);
    thrust::fill_n(thrust::make_reverse_iterator(out.end()), 10, 4);
    log.range(out);
    thrust::sequence(out.begin(), out.end());
    thrust::swap_ranges(a.begin(), a.begin() + 100, b.begin());
    thrust::scatter(a.begin(), a.end(), thrust::make_reverse_iterator(out.begin()) - 5000,
                    b.begin());
    thrust::gather(a.begin(), a.end(), b.begin(), out.begin());
    thrust::copy(b.begin(), b.end(), out.begin() + 5000);
    log.range(out);
    thrust::adjacent_difference(b.begin(), b.end(), a.begin());
    log.range(a);
  }
};

struct reductions {
  template <class A, class B, class Out>
  static void run(const A& a, const B& b, const Out& out, test::int_log& log) {
    log.value(thrust::reduce(a.begin(), a.end()));
    log.value(thrust::count_if(a.begin(), a.end(), test::is_odd{}));
    log.value(thrust::inner_product(a.begin(), a.end(), b.begin(), 0));
    thrust::exclusive_scan_by_key(a.begin(), a.end(), b.begin(), out.begin());
    log.range(out);
    thrust::inclusive_scan(a.begin(), a.end(), a.begin());
    log.value(thrust::lower_bound(a.begin(), a.end(), 40000) - a.begin());
    thrust::upper_bound(a.begin(), a.end(), b.begin(), b.end(), out.begin());
    log.range(out);
  }
};

struct linear_searches {
  template <class A, class B, class Out>
  static void run(const A& a, const B& b, const Out& /*out*/, test::int_log& log) {
    log.value(*thrust::max_element(a.begin(), a.end()));
    log.value(thrust::find(a.begin(), a.end(), 77) - a.begin());
    log.value(thrust::equal(a.begin(), a.end(), b.begin()));
  }
};

struct fancy_iterators {
  template <class A, class B, class Out>
  static void run(const A& a, const B& b, const Out& out, test::int_log& log) {
    const auto zipped = thrust::make_zip_iterator(a.begin(), b.begin());
    thrust::for_each_n(zipped, a.size(), add_into_first{});
    const cuda::std::tuple<int, int> pair(zipped[3]);
    zipped[4] = pair;
    log.range(a);
    const auto negated = thrust::make_transform_iterator(a.begin(), cuda::std::negate<int>());
    log.value(thrust::reduce(negated, negated + 100));
    log.value(negated[7]);
    const auto permuted = thrust::make_permutation_iterator(a.begin(), b.begin());
    thrust::transform(permuted, permuted + 5000, thrust::counting_iterator<int>(0), out.begin(),
                      cuda::std::plus<int>());
    log.value(permuted[9]);
    log.range(out);
  }
};

}  // namespace

TEST_CASE("transformations") { test::compare_family<transformations>(); }
TEST_CASE("reductions, scans and binary searches") { test::compare_family<reductions>(); }
TEST_CASE("linear searches" * doctest::test_suite("Thrust copies padding")) {
  test::compare_family<linear_searches>();
}
TEST_CASE("fancy iterators") { test::compare_family<fancy_iterators>(); }

TEST_CASE("a vector of tuples copies to and from zipped vectors") {
  using pair = cuda::std::tuple<int, int>;
  gc::device_vector<int> a{1, 2};
  gc::device_vector<int> b{3, 4};
  const auto zipped = thrust::make_zip_iterator(a.begin(), b.begin());
  gc::device_vector<pair> pairs(zipped, zipped + 2);
  thrust::copy(pairs.begin(), pairs.end(), thrust::make_zip_iterator(b.begin(), a.begin()));
  CHECK(test::values(a) == test::ints{3, 4});
  thrust::copy(zipped, zipped + 2, pairs.begin());
  CHECK((pairs[1] == pair(4, 2)));
}

TEST_CASE("thrust::copy crosses to and from the host") {
  const std::vector<double> host{1.0, 2.0};
  gc::device_vector<int> v(2);
  thrust::copy(host.begin(), host.end(), v.begin());
  test::ints back;
  thrust::copy(v.begin(), v.end(), std::back_inserter(back));
  CHECK(back == test::ints{1, 2});
}
