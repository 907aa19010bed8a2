// Containers in a program that has a context of its own, or a green one.
#include <cuda.h>
#include <cudaTypedefs.h>

#include <optional>

#include "support/slow_work.hpp"
#include "support/thresholds.hpp"

namespace {

namespace backend = gc::detail::backend;
using backend::driver_address;

/// Through the runtime, so that the program starts on a machine with no driver.
struct context_functions {
#if CUDA_VERSION >= 13000
  GPUCONTAINERS_DETAIL_DRIVER_FUNCTION(create, cuCtxCreate, 12050);
#else
  GPUCONTAINERS_DETAIL_DRIVER_FUNCTION(create, cuCtxCreate, 3020);
#endif
  GPUCONTAINERS_DETAIL_DRIVER_FUNCTION(destroy, cuCtxDestroy, 4000);
  GPUCONTAINERS_DETAIL_DRIVER_FUNCTION(resource, cuDeviceGetDevResource, 12040);
  GPUCONTAINERS_DETAIL_DRIVER_FUNCTION(describe, cuDevResourceGenerateDesc, 12040);
  GPUCONTAINERS_DETAIL_DRIVER_FUNCTION(create_green, cuGreenCtxCreate, 12040);
  GPUCONTAINERS_DETAIL_DRIVER_FUNCTION(destroy_green, cuGreenCtxDestroy, 12040);
  GPUCONTAINERS_DETAIL_DRIVER_FUNCTION(from_green, cuCtxFromGreenCtx, 12040);
};

/// A second context on the current device. It is not current unless it is entered.
class other_context {
 public:
  explicit other_context(bool is_green) {
    const gc::detail::device_guard keep_current(backend::current_context());
    const int device = backend::current_device();
    if (is_green) {
      CUdevResource processors{};
      CUdevResourceDesc all = nullptr;
      REQUIRE(calls_.resource(device, &processors, CU_DEV_RESOURCE_TYPE_SM) == CUDA_SUCCESS);
      REQUIRE(calls_.describe(&all, &processors, 1) == CUDA_SUCCESS);
      REQUIRE(calls_.create_green(&green_, all, device, CU_GREEN_CTX_DEFAULT_STREAM) ==
              CUDA_SUCCESS);
      REQUIRE(calls_.from_green(&context_.handle, green_) == CUDA_SUCCESS);
    } else {
#if CUDA_VERSION >= 13000
      REQUIRE(calls_.create(&context_.handle, nullptr, 0, device) == CUDA_SUCCESS);
#else
      REQUIRE(calls_.create(&context_.handle, 0, device) == CUDA_SUCCESS);
#endif
    }
  }
  other_context(const other_context&) = delete;
  other_context& operator=(const other_context&) = delete;
  ~other_context() {
    green_ != nullptr ? calls_.destroy_green(green_) : calls_.destroy(context_.handle);
  }

  template <class Work>
  auto run(const Work& work) const {
    const gc::detail::device_guard entered(context_);
    return work();
  }

 private:
  context_functions calls_;
  CUgreenCtx green_ = nullptr;
  backend::context context_{};
};

std::size_t bytes_in_use() {
  return test::pool_bytes_in_use() + gc::block_pool::pinned().statistics().in_use +
         gc::block_pool::managed().statistics().in_use;
}

std::vector<std::size_t> block_counts() {
  return {100, test::threshold::small_block_bytes, test::threshold::stream_cached_block_bytes / 2};
}

__global__ void count_down(gc::scalar_view<int> left, gc::scalar_view<bool> keep_going) {
  *keep_going = --left.raw() > 0;
}

}  // namespace

#define BLOCKING_VECTORS gc::device_vector<int>, gc::pinned_vector<int>, gc::universal_vector<int>

TEST_CASE_TEMPLATE("a free waits for the vector's own context", V, BLOCKING_VECTORS) {
  for (const bool is_green : {false, true}) {
    const other_context other(is_green);
    for (const std::size_t count : block_counts()) {
      CAPTURE(is_green);
      CAPTURE(count);
      const gc::stream stream(gc::non_blocking);
      std::optional<V> v(std::in_place, count);
      test::fill_late(stream, gc::detail::raw_address(v->data()), 100, 7);
      other.run([&] { v.reset(); });
      CHECK(stream.is_done());

      const gc::stream theirs = other.run([] { return gc::stream(gc::non_blocking); });
      other.run([&] {
        test::fill_late(theirs, gc::detail::raw_address(v.emplace(count).data()), 100, 7);
      });
      v.reset();
      CHECK(theirs.is_done());
    }
  }
}

TEST_CASE_TEMPLATE("so does an allocator's", A, gc::device_allocator<int>,
                   gc::pinned_allocator<int>, gc::managed_allocator<int>) {
  const other_context other(false);
  const gc::stream stream(gc::non_blocking);
  A allocator;
  const auto block = allocator.allocate(100);
  test::fill_late(stream, gc::detail::raw_address(block), 100, 7);
  other.run([&] { allocator.deallocate(block, 100); });
  CHECK(stream.is_done());
}

TEST_CASE_TEMPLATE("a vector gets no block that ends with another context", V, BLOCKING_VECTORS) {
  std::optional<other_context> other(std::in_place, false);
  other->run([] { const V cached(12'345); });
  const V v(12'345, 3);
  other.reset();
  CHECK(gc::to_host(v) == test::ints(12'345, 3));
}

TEST_CASE_TEMPLATE("a vector is freed under a green context, and after one", V, BLOCKING_VECTORS) {
  for (const std::size_t count : block_counts()) {
    CAPTURE(count);
    const std::size_t before = bytes_in_use();
    std::optional<other_context> green(std::in_place, true);
    green->run([&] { CHECK(V(count, 1).back() == 1); });
    CHECK(bytes_in_use() == before);
    {
      const V blocking = green->run([&] { return V(count, 2); });
      const V ordered = green->run([&] {
        const gc::stream stream(gc::non_blocking);
        return V(stream, count, 3);
      });
      green.reset();
      CHECK(gc::to_host(blocking) == test::ints(count, 2));
    }
    CHECK(bytes_in_use() == before);
  }
  gc::device_pool::current().release();
  CHECK(gc::device_pool::current().statistics().reserved == 0);
}

TEST_CASE("a mirror sends many runs under a green context") {
  other_context(true).run([] {
    gc::mirrored_vector<int> m(1'000'000, 0);
    static_cast<void>(m.device_read());
    for (std::size_t i = 0; i < 20; ++i) {
      for (int& each : m.host_write(i * 40'000, 5000)) each = 1;
    }
    const test::ints sent = gc::to_host(m.device_read());
    CHECK(std::accumulate(sent.begin(), sent.end(), 0) == 100'000);
  });
}

TEST_CASE("a loop is captured on a stream of another context") {
  for (const bool is_green : {false, true}) {
    CAPTURE(is_green);
    const other_context other(is_green);
    const gc::stream stream = other.run([] { return gc::stream(gc::non_blocking); });
    gc::device_scalar<int> left(stream, 5);
    gc::device_scalar<bool> keep_going(stream, true);
    const gc::graph loop = gc::capture_while(stream, keep_going, [&] {
      gc::launch(stream, {1, 1}, count_down, left, keep_going);
    });
    loop.launch();
    CHECK(left.value() == 0);
  }
}
