// The linker sends the program's calls of `cudaMalloc` and `cudaFree` here.
#include "no_edit/malloc_cache.hpp"

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cuda/std/bit>
#include <unordered_map>
#include <vector>

namespace {

bool is_caching = false;

struct cached_blocks {
  std::unordered_map<void*, std::size_t> sizes;
  std::unordered_map<std::size_t, std::vector<void*>> idle;
};

cached_blocks& cache() {
  static auto* const blocks = new cached_blocks;
  return *blocks;
}

}  // namespace

namespace bench {

void start_malloc_cache() { is_caching = true; }

}  // namespace bench

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" cudaError_t __real_cudaMalloc(void** block, std::size_t bytes);
extern "C" cudaError_t __real_cudaFree(void* block);

extern "C" cudaError_t __wrap_cudaMalloc(void** block, std::size_t bytes) {
  if (!is_caching || bytes == 0) return __real_cudaMalloc(block, bytes);
  bytes = cuda::std::bit_ceil(bytes);
  std::vector<void*>& idle = cache().idle[bytes];
  if (idle.empty()) {
    const cudaError_t status = __real_cudaMalloc(block, bytes);
    if (status == cudaSuccess) cache().sizes[*block] = bytes;
    return status;
  }
  *block = idle.back();
  idle.pop_back();
  return cudaSuccess;
}

extern "C" cudaError_t __wrap_cudaFree(void* block) {
  if (!is_caching || cache().sizes.count(block) == 0) return __real_cudaFree(block);
  cache().idle[cache().sizes[block]].push_back(block);
  return cudaSuccess;
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
