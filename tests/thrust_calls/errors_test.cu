// A launch of the user's that failed is reported by the next Thrust call, as with Thrust's vector.
#include <thrust/copy.h>
#include <thrust/fill.h>
#include <thrust/find.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <thrust/unique.h>

#include "thrust_calls/support.hpp"

namespace {

__global__ void do_nothing() {}

/// Whether `call` throws the error of a launch with too many threads, and clears it.
template <class Call>
bool reports_failed_launch(const Call& call) {
  do_nothing<<<1, 2048>>>();
  const cudaError_t expected = cudaPeekAtLastError();
  try {
    static_cast<void>(call());
  } catch (const thrust::system_error& error) {
    return expected != cudaSuccess && error.code().value() == expected &&
           cudaGetLastError() == cudaSuccess;
  }
  static_cast<void>(cudaGetLastError());
  return false;
}

}  // namespace

TEST_CASE("each kind of Thrust call throws the error of a failed launch, and clears it") {
  for (const std::size_t count : {std::size_t{5}, test::threshold::tile_sorted_keys<4> + 1}) {
    gc::device_vector<short> v(count, 1);
    const auto first = v.begin();
    const auto last = v.end();
    test::in_every_spelling([&](auto... policy) {
      CHECK(reports_failed_launch([&] { return thrust::reduce(policy..., first, last); }));
      CHECK(reports_failed_launch([&] { return thrust::find(policy..., first, last, 2); }));
      CHECK(reports_failed_launch([&] { return thrust::unique(policy..., first, last); }));
      CHECK(reports_failed_launch([&] { thrust::sort(policy..., first, last); }));
      CHECK(reports_failed_launch([&] { thrust::fill_n(policy..., first, 1, 2); }));
      CHECK(reports_failed_launch([&] { thrust::inclusive_scan(policy..., first, last, first); }));
    });
    std::vector<short> on_host(count);
    CHECK(reports_failed_launch([&] { thrust::copy(first, last, on_host.begin()); }));
    CHECK(reports_failed_launch([&] { thrust::copy(on_host.begin(), on_host.end(), first); }));
    CHECK(thrust::reduce(first, last, std::size_t{0}) == count);
  }
}

TEST_CASE("the library's own calls in between leave the error for it") {
  gc::device_vector<int> v(5, 1);
  CHECK(reports_failed_launch([&] {
    gc::device_vector<int> temporary(1'000'000);
    gc::transform(temporary, temporary, cuda::std::negate<int>());
    temporary = {};
    temporary.shrink_to_fit();
    return thrust::reduce(v.begin(), v.end(), int{v[0]});
  }));
}

// CTest also runs this with no GPU to be seen, where any CUDA call would throw.
TEST_CASE("sorting nothing needs no GPU" * doctest::test_suite("no GPU")) {
  gc::device_vector<short> keys;
  gc::device_vector<float> floats;
  CHECK_NOTHROW(thrust::sort(keys.begin(), keys.end()));
  CHECK_NOTHROW(thrust::sort_by_key(keys.begin(), keys.end(), floats.begin()));
  CHECK_NOTHROW(thrust::sort(floats.begin(), floats.end()));
  CHECK_NOTHROW(thrust::stable_sort(thrust::device, floats.rbegin(), floats.rend()));
}
