// Running a loop body on the device.
#pragma once

#include <gpucontainers/detail/runtime/streams/run_call.hpp>
#include <gpucontainers/detail/runtime/thresholds.hpp>

#include <algorithm>
#include <cstddef>
#include <memory>

#if !GPUCONTAINERS_CUDA_BACKEND
#include <thrust/execution_policy.h>
#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>
#endif

GPUCONTAINERS_DETAIL_BEGIN

// A class, so that the message appears once however many kernels a file would need.
template <bool HasKernels>
struct kernel_check {
  static_assert(HasKernels,
                "gpucontainers: this needs a kernel, so compile this file with nvcc. A host "
                "compiler can handle trivially copyable elements, allocators without construct or "
                "destroy, and device ranges that are contiguous or reversed.");
};

/// Stops the compilation of a template that needs a kernel where there are none.
template <class Build>
constexpr void check_kernels() {
  static_cast<void>(sizeof(kernel_check<Build::has_kernels>));
}

inline namespace GPUCONTAINERS_DETAIL_BUILD {

#if !GPUCONTAINERS_CUDA_BACKEND

/// Queues `body(i)` for each `i` below `count`, in any order, `PerThread` of them to a thread.
template <unsigned PerThread = 4, class Body>
void for_each_index(const bound_stream& /*on*/, std::size_t count, const Body& body) {
  thrust::for_each_n(thrust::device, thrust::counting_iterator<std::size_t>(0), count, body);
}

#elif defined(__CUDACC__)

inline constexpr unsigned threads_per_block = 256;

// A kernel is known only to the CUDA runtime of the shared object that holds it, so each function
// that is handed one is static: the linker must not merge it with another object's.

/// Copies the arguments as bytes, and reports this launch's own status, which `<<<>>>` does not.
template <class... Parameters>
static void launch(const bound_stream& on, void (*kernel)(Parameters...), std::size_t blocks,
                   const Parameters&... arguments) {
  const void* addresses[] = {static_cast<const void*>(std::addressof(arguments))...};
  backend::check(
      cudaLaunchKernel(reinterpret_cast<const void*>(kernel), dim3(static_cast<unsigned>(blocks)),
                       dim3(threads_per_block), const_cast<void**>(addresses), 0, on.handle),
      "cudaLaunchKernel");
}

/// `wanted`, or as many blocks as the current device runs at once if that is fewer.
template <class... Parameters>
static std::size_t resident_blocks(void (*kernel)(Parameters...), std::size_t wanted) {
  const auto processors = static_cast<std::size_t>(
      backend::device_attribute(cudaDevAttrMultiProcessorCount, backend::current_device()));
  if (wanted <= processors) return wanted;
  int each = 0;
  backend::check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(
                     &each, reinterpret_cast<const void*>(kernel), threads_per_block, 0),
                 "cudaOccupancyMaxActiveBlocksPerMultiprocessor");
  return (std::min)(wanted, processors * static_cast<std::size_t>((std::max)(each, 1)));
}

template <unsigned PerThread, class Body>
__global__ void __launch_bounds__(threads_per_block)
    for_each_index_kernel(std::size_t count, Body body) {
  const bool is_spread = PerThread > 1 && count < PerThread * threshold::filling_threads;
  const std::size_t first =
      std::size_t{blockIdx.x} * threads_per_block * (is_spread ? 1 : PerThread) + threadIdx.x;
  const std::size_t last = is_spread && first < count ? first + 1 : count;
#pragma unroll
  for (unsigned step = 0; step < PerThread; ++step) {
    const std::size_t index = first + std::size_t{step} * threads_per_block;
    if (index < last) body(index);
  }
}

template <unsigned PerThread = 4, class Body>
void for_each_index(const bound_stream& on, std::size_t count, const Body& body) {
  if (count == 0) return;
  const std::size_t each = count < PerThread * threshold::filling_threads ? 1 : PerThread;
  detail::launch(on, for_each_index_kernel<PerThread, Body>,
                 divide_up(count, threads_per_block * each), count, body);
}

#else

template <unsigned PerThread = 4, class Body>
void for_each_index(const bound_stream& /*on*/, std::size_t /*count*/, const Body& /*body*/) {
  static_cast<void>(sizeof(kernel_check<std::is_void_v<Body> >));
}

#endif

}  // namespace GPUCONTAINERS_DETAIL_BUILD
GPUCONTAINERS_DETAIL_END
