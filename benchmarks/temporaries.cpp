// Creating and destroying uninitialised vectors on streams, against other pools.
#include <cuda_runtime_api.h>

#include <future>

#include "harness.hpp"

#if __has_include(<cuda/buffer>)
#include <cuda/buffer>
#include <cuda/memory_pool>
#endif

#ifdef WITH_RMM
#include <rmm/device_uvector.hpp>
#include <rmm/mr/device/cuda_memory_resource.hpp>
#include <rmm/mr/device/pool_memory_resource.hpp>
#endif

namespace {

/// The time of one `make(stream, call)`, with each thread on a stream of its own.
template <class Make>
double seconds_each(const std::vector<gc::stream>& streams, const Make& make) {
  // Starting the threads must be a small part of the time, for a quick contender too.
  static constexpr std::chrono::milliseconds turn(5);
  static constexpr int batch = 100;
  const auto run = [&](cudaStream_t stream) {
    const auto start = std::chrono::steady_clock::now();
    int calls = 0;
    for (; std::chrono::steady_clock::now() - start < turn; calls += batch) {
      for (int call = 0; call < batch; ++call) make(stream, calls + call);
    }
    bench::verify(cudaStreamSynchronize(stream) == cudaSuccess, "a temporary");
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / calls;
  };
  if (streams.size() == 1) return run(streams[0]);
  std::vector<std::future<double>> threads;
  threads.reserve(streams.size());
  for (const gc::stream& each : streams) {
    threads.push_back(std::async(std::launch::async, run, each.get()));
  }
  double calls_a_second = 0;
  for (auto& each : threads) calls_a_second += 1 / each.get();
  return static_cast<double>(streams.size()) / calls_a_second;
}

/// `size(call)` gives the bytes of each call's vector.
template <class Size>
void compare(const std::string& work, const Size& size, std::size_t threads, double driver_target) {
  const std::vector<gc::stream> streams(threads);
  const auto against = [&](const char* peer, double target, const auto& make_theirs) {
    std::vector<double> theirs(21);
    std::vector<double> ours(theirs.size());
    for (std::size_t round = 0; round < theirs.size(); ++round) {
      theirs[round] = seconds_each(streams, make_theirs);
      ours[round] = seconds_each(streams, [&](cudaStream_t stream, int call) {
        const gc::device_vector<char> v(stream, size(call), gc::no_init);
      });
    }
    bench::report(work, peer, bench::median(theirs), bench::median(ours), target);
  };

  cudaMemPool_t pool = gc::device_pool::current().get();
  against("the driver's pool", driver_target, [&](cudaStream_t stream, int call) {
    void* block = nullptr;
    cudaMallocFromPoolAsync(&block, size(call), pool, stream);
    if (cudaFreeAsync(block, stream) != cudaSuccess) bench::verify(false, "the bare pool calls");
  });
#ifdef WITH_RMM
  rmm::mr::cuda_memory_resource upstream;
  rmm::mr::pool_memory_resource<rmm::mr::cuda_memory_resource> resource(&upstream, bench::gibibyte);
  against("RMM's pool", 1, [&](cudaStream_t stream, int call) {
    const rmm::device_uvector<char> v(size(call), stream, &resource);
  });
#endif
#if __has_include(<cuda/buffer>)
  const cuda::device_memory_pool_ref reference(pool);
  against("cuda::buffer", bench::no_target, [&](cudaStream_t stream, int call) {
    const cuda::device_buffer<char> v(cuda::stream_ref(stream), reference, size(call),
                                      cuda::no_init);
  });
#endif
}

auto always(std::size_t bytes) {
  return [bytes](int /*call*/) { return bytes; };
}

const bench::group temporaries("temporaries", [] {
  for (const std::size_t bytes : {std::size_t{256}, 8 * bench::kibibyte, 256 * bench::kibibyte,
                                  bench::mebibyte, 16 * bench::mebibyte}) {
    compare(bench::size_text(bytes), always(bytes), 1, 2);
  }
  const auto mixed = [](int call) -> std::size_t {
    return 1 + bench::scramble()(static_cast<std::size_t>(call)) % 200'000;
  };
  compare("mixed sizes up to 200 kB", mixed, 1, 2);
  compare("8 KiB, 8 threads", always(8 * bench::kibibyte), 8, 4);
});

}  // namespace
