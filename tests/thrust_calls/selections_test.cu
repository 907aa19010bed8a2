#include <thrust/copy.h>
#include <thrust/fill.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/reduce.h>
#include <thrust/remove.h>
#include <thrust/unique.h>

#include "thrust_calls/support.hpp"

using test::draw;

namespace {

using vector = gc::device_vector<int>;

/// `select(first, last, stencil, out, policy...)` returns how many it kept, which are at `out`.
/// That is `first` if `InPlace`.
template <bool InPlace, class Select>
void compare_selection(const Select& select) {
  for (const std::ptrdiff_t n : test::served_counts(6)) {
    for (const unsigned choices : {2U, 1000U}) {
      CAPTURE(n);
      const vector source = draw<int>(n, {choices});
      vector stencil = draw<int>(n, {2, 0, 1, 1});
      const auto run = [&](auto start_of, auto... policy) {
        vector in = source;
        vector out(in.size(), -1);
        vector& result = InPlace ? in : out;
        const auto first = start_of(in);
        const auto kept = static_cast<std::size_t>(
            select(first, first + n, start_of(stencil), start_of(result), policy...));
        CHECK((InPlace || kept == in.size() || out[kept] == -1));
        result.resize(kept);
        return result;
      };
      test::compare_with_thrust(run, test::every_spelling);
    }
  }
}

struct same_tens {
  __host__ __device__ bool operator()(int a, int b) const { return a / 10 == b / 10; }
};

/// Associative and not commutative: a 2 x 2 matrix [[scale, shift], [0, 1]].
struct affine {
  unsigned scale;
  unsigned shift;

  __host__ __device__ affine operator*(const affine& next) const {
    return {scale * next.scale, shift * next.scale + next.shift};
  }
  __host__ __device__ bool operator==(const affine& other) const {
    return scale == other.scale && shift == other.shift;
  }
};

struct draw_affine {
  __host__ __device__ affine operator()(std::size_t i) const {
    return {test::drawn<unsigned>{0}(i) | 1U, static_cast<unsigned>(i)};
  }
};

constexpr test::is_above nonzero{0};

std::ptrdiff_t count_odd_by_lambda(const vector& v) {
  const thrust::discard_iterator<> nowhere;
  return thrust::copy_if(v.begin(), v.end(), nowhere, [] __device__(int x) { return x % 2; }) -
         nowhere;
}

}  // namespace

TEST_CASE("copy_if and remove_copy keep what Thrust's keep") {
  compare_selection<false>([](auto first, auto last, auto, auto out, auto... policy) {
    return thrust::copy_if(policy..., first, last, out, nonzero) - out;
  });
  compare_selection<false>([](auto first, auto last, auto stencil, auto out, auto... policy) {
    return thrust::remove_copy_if(policy..., first, last, stencil, out, nonzero) - out;
  });
  vector v{1, 2, 1, 3};
  vector out(4);
  CHECK(thrust::remove_copy(v.begin(), v.end(), out.begin(), 1) == out.begin() + 2);
  CHECK(out == test::ints{2, 3, 0, 0});
  const thrust::discard_iterator<> nowhere;
  CHECK(thrust::copy_if(v.begin(), v.end(), nowhere, test::is_above{1}) - nowhere == 2);
  CHECK(count_odd_by_lambda(v) == 3);
}

TEST_CASE("remove and unique keep what Thrust's keep, in place") {
  compare_selection<true>([](auto first, auto last, auto, auto, auto... policy) {
    return thrust::remove(policy..., first, last, 1) - first;
  });
  compare_selection<true>([](auto first, auto last, auto stencil, auto, auto... policy) {
    return thrust::remove_if(policy..., first, last, stencil, nonzero) - first;
  });
  compare_selection<true>([](auto first, auto last, auto, auto, auto... policy) {
    return thrust::unique(policy..., first, last) - first;
  });
  compare_selection<false>([](auto first, auto last, auto, auto out, auto... policy) {
    return thrust::unique_copy(policy..., first, last, out, same_tens{}) - out;
  });
}

TEST_CASE("zipped ranges are selected together") {
  vector a{1, 1, 1, 2};
  gc::device_vector<float> b{5, 5, 6, 6};
  const auto both = thrust::make_zip_iterator(a.begin(), b.begin());
  CHECK(test::library_waits_in([&] { CHECK(thrust::unique(both, both + 4) == both + 3); }) == 1);
  CHECK(a[2] == 2);
  CHECK(b[1] == 6);
  CHECK(thrust::remove(both, both + 3, cuda::std::tuple(1, 6.F)) == both + 2);
  CHECK(a[1] == 2);
}

TEST_CASE("reduce_by_key is Thrust's, with an operator that is not commutative") {
  for (const std::ptrdiff_t n : test::served_counts(7)) {
    CAPTURE(n);
    vector keys = draw<int>(n, {2});
    thrust::fill(keys.begin() + n / 2, keys.end() - n / 8, 5);
    gc::device_vector<affine> steps(keys.size());
    thrust::tabulate(steps.begin(), steps.end(), draw_affine{});
    const auto run = [&](auto start_of, auto... policy) {
      vector groups(keys.size());
      gc::device_vector<affine> totals(keys.size());
      const auto ends = thrust::reduce_by_key(
          policy..., start_of(keys), start_of(keys) + n, start_of(steps), start_of(groups),
          start_of(totals), cuda::std::equal_to<int>(), cuda::std::multiplies<affine>());
      groups.resize(static_cast<std::size_t>(ends.first - start_of(groups)));
      totals.resize(static_cast<std::size_t>(ends.second - start_of(totals)));
      return std::pair(test::values(groups), test::values(totals));
    };
    test::compare_with_thrust(run, test::every_spelling);
  }
}

TEST_CASE("reduce_by_key counts runs, with the keys discarded") {
  const vector keys{4, 4, 4, 1, 4, 4};
  const vector ones(6, 1);
  vector lengths(3);
  const auto count_runs = [&] {
    return thrust::reduce_by_key(keys.begin(), keys.end(), ones.begin(),
                                 thrust::make_discard_iterator(), lengths.begin());
  };
  CHECK(test::library_waits_in([&] { CHECK(count_runs().second == lengths.end()); }) == 1);
  CHECK(lengths == test::ints{3, 1, 2});
}
