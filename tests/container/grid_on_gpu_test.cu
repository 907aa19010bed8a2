// What only a real GPU can show of a matrix.
#include <thrust/copy.h>

#include <cub/device/device_segmented_reduce.cuh>

#include "support/graph.hpp"

namespace {

__global__ void label_cells(gc::matrix_view<float> cells) {
  cells(blockIdx.x, threadIdx.x) = static_cast<float>(10 * blockIdx.x + threadIdx.x);
}

__global__ void sample(cudaTextureObject_t texture, gc::device_span<float> result) {
  result[0] = tex2D<float>(texture, 4.5F, 2.5F);
}

struct add_one {
  __device__ unsigned char operator()(unsigned char value) const { return value + 1; }
};

}  // namespace

TEST_CASE("a kernel indexes a view, and the default layout serves a texture") {
  const gc::device_vector<char> shifts_the_pool(1);
  gc::pitched_matrix<float> m(3, 7);
  label_cells<<<3, 7>>>(m);
  cudaResourceDesc resource{};
  resource.resType = cudaResourceTypePitch2D;
  resource.res.pitch2D = {m.data().get(), cudaCreateChannelDesc<float>(), m.cols(), m.rows(),
                          m.pitch()};
  const cudaTextureDesc description{};
  cudaTextureObject_t texture = 0;
  REQUIRE(cudaCreateTextureObject(&texture, &resource, &description, nullptr) == cudaSuccess);
  gc::device_vector<float> result(1);
  sample<<<1, 1>>>(texture, result);
  CHECK(result[0] == 24.0F);
  cudaDestroyTextureObject(texture);
}

TEST_CASE("row offsets drive CUB's segmented algorithms") {
  const gc::pitched_matrix<int> m{{1, 2, 3}, {4, 5, 6}};
  const auto offsets = gc::row_offsets(m).begin();
  gc::device_vector<int> sums(2);
  std::size_t bytes = 0;
  const auto sum = [&](void* scratch) {
    return cub::DeviceSegmentedReduce::Sum(scratch, bytes, m.begin(), sums.data().get(), 2, offsets,
                                           offsets + 1);
  };
  REQUIRE(sum(nullptr) == cudaSuccess);
  gc::device_vector<char> scratch(bytes, gc::no_init);
  REQUIRE(sum(scratch.data().get()) == cudaSuccess);
  CHECK(test::values(sums) == test::ints{6, 15});
}

TEST_CASE("matrix work is captured and replayed") {
  const gc::stream stream;
  gc::pitched_matrix<unsigned char> m(stream, {{1, 2}, {3, 4}});
  const test::graph step(stream, [&] {
    gc::pitched_matrix<unsigned char> turned(stream, 2, 2);
    gc::transpose(m, turned);
    gc::transform(turned, m, add_one{});
  });
  for (int i = 0; i < 3; ++i) step.run();
  CHECK(m == gc::pitched_matrix<unsigned char>{{4, 6}, {5, 7}});
}

TEST_CASE("thrust::copy moves any run of a matrix to and from the host in bulk") {
  const test::ints expected = test::iota(std::size_t{300} * 7);
  for (const std::size_t alignment : {1U, 32U}) {
    gc::pitched_matrix<int> m(300, 7, gc::pitched_allocator<int>(alignment));
    const gc::activity before = gc::thread_activity();
    CHECK(thrust::copy(expected.begin(), expected.end(), m.begin()) == m.end());
    test::ints back(expected.size());
    CHECK((thrust::copy(m.cbegin(), m.cend(), back.begin()) == back.end()));
    CHECK((gc::thread_activity() - before).transferred_bytes >= 2 * m.size() * sizeof(int));
    CHECK(back == expected);
    thrust::copy_n(expected.data(), 20, m.begin() + 3);
    thrust::copy_n(m.begin() + 2, 22, back.data());
    CHECK((back[0] == 2 && back[1] == 0 && back[20] == 19 && back[21] == 23));
  }
}
