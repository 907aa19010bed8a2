// Our streams, policies, containers and views as the environments of CCCL's newest calls.
#include <cub/device/device_reduce.cuh>
#include <cuda/std/algorithm>
#include <cuda/std/execution>
#include <cuda/std/numeric>
#include <cuda/stream>

#include "support/slow_work.hpp"
#include "support/test.hpp"

namespace {

struct is_positive {
  __host__ __device__ bool operator()(int value) const { return value > 0; }
};

template <class... Environments>
bool all_name(cudaStream_t stream, const Environments&... each) {
  return ((cuda::get_stream(each).get() == stream) && ...);
}

template <class Container>
bool answers_with_its_view(const Container& container, cudaStream_t stream) {
  return all_name(stream, container, container.view(), container.policy());
}

}  // namespace

TEST_CASE("each answers cuda::get_stream") {
  const gc::stream stream;
  CHECK(all_name(stream, stream, gc::stream_ref(stream), gc::par(stream)));
  CHECK(cuda::stream_ref(stream).get() == stream.get());
  CHECK(answers_with_its_view(gc::device_vector<int>(stream), stream));
  CHECK(answers_with_its_view(gc::pinned_vector<int>(stream), stream));
  CHECK(answers_with_its_view(gc::pitched_matrix<int>(stream, 2, 2), stream));
  CHECK(answers_with_its_view(gc::bounded_vector<int>(stream, 2), stream));
  CHECK(answers_with_its_view(gc::device_scalar<int>(stream), stream));
  CHECK(answers_with_its_view(gc::soa_vector<int>(stream), stream));
  CHECK(answers_with_its_view(gc::ragged_vector<int>(stream), stream));
  CHECK(answers_with_its_view(gc::bit_vector(stream), stream));
  CHECK(all_name(stream, gc::mirrored_vector<int>(stream)));
}

TEST_CASE("libcu++'s algorithms run on a busy stream, behind its work") {
  const gc::stream stream(gc::non_blocking);
  for (const std::size_t count : {100U, 3'000'000U}) {
    gc::device_vector<int> v(stream, count);
    gc::device_vector<int> kept(stream, count);
    const auto check = [&](const auto& policy) {
      gc::fill(v, 0);
      test::fill_late(stream, v.data().get(), 50, 1);
      CHECK(cuda::std::reduce(policy, v.begin(), v.end()) == 50);
      test::fill_late(stream, v.data().get(), 60, 2);
      CHECK(cuda::std::copy_if(policy, v.begin(), v.end(), kept.begin(), is_positive{}) ==
            kept.begin() + 60);
      test::fill_late(stream, v.data().get(), 70, 3);
      cuda::std::sort(policy, v.begin(), v.end());
      CHECK((v.front() == 0 && v[count - 70] == 3));
    };
    for (int round = 0; round < 2; ++round) {  // Loading a kernel waits for the device.
      check(cuda::execution::gpu.with(stream));
      check(cuda::execution::gpu.with(v.stream()));
      CHECK(test::pool_peak_of([&] { check(cuda::execution::gpu.with(v.policy())); }) != 0);
    }
  }
}

TEST_CASE("CUB takes a policy's stream and its pool") {
  const gc::stream stream(gc::non_blocking);
  gc::device_vector<int> v(stream, 1'000'000);
  gc::device_vector<int> total(stream, 1);
  for (const int value : {1, 2}) {
    test::fill_late(stream, v.data().get(), 100, value);
    CHECK(test::pool_peak_of([&] {
            CHECK(cub::DeviceReduce::Sum(v.begin(), total.begin(), v.size(), v.policy()) ==
                  cudaSuccess);
          }) != 0);
    CHECK(total[0] == 100 * value);
  }
}
