// CUDA back end: device memory, pools, copies and fills. Each `try_` function returns null when
// memory has run out and throws on any other failure.
#pragma once

#include <cstddef>
#include <cstdint>
#include <gpucontainers/runtime/cuda/device.hpp>
#include <gpucontainers/runtime/cuda/stream.hpp>
#include <utility>

namespace gpucontainers::detail::backend {

using native_pool = cudaMemPool_t;

/// What CUDA promises of every allocation.
inline constexpr std::size_t allocation_alignment = 256;

inline void* try_allocate_device(std::size_t bytes) {
  const beside_capture guard;
  void* block = nullptr;
  return succeeded(cudaMalloc(&block, bytes), cudaErrorMemoryAllocation, "cudaMalloc") ? block
                                                                                       : nullptr;
}

inline void* try_allocate_pitched(std::size_t rows, std::size_t width, std::size_t& pitch) {
  const beside_capture guard;
  void* block = nullptr;
  const cudaError_t status = cudaMallocPitch(&block, &pitch, width, rows);
  return succeeded(status, cudaErrorMemoryAllocation, "cudaMallocPitch") ? block : nullptr;
}

inline void free_device(void* block) {
  const beside_capture guard;
  check(cudaFree(block), "cudaFree");
}

/// Free, then total.
inline std::pair<std::size_t, std::size_t> device_bytes() {
  const beside_capture guard;
  std::pair<std::size_t, std::size_t> bytes;
  check(cudaMemGetInfo(&bytes.first, &bytes.second), "cudaMemGetInfo");
  return bytes;
}

inline std::size_t free_device_bytes() { return device_bytes().first; }
inline std::size_t total_device_bytes() { return device_bytes().second; }

inline void set_release_threshold(native_pool pool, std::size_t bytes) {
  const beside_capture guard;
  std::uint64_t threshold = bytes;
  check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold),
        "cudaMemPoolSetAttribute");
}

/// Null where the device has no pools.
inline native_pool create_pool(int device) {
  if (device_attribute(cudaDevAttrMemoryPoolsSupported, device) == 0) return nullptr;
  const beside_capture guard;
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  properties.location.id = device;
  native_pool pool = nullptr;
  check(cudaMemPoolCreate(&pool, &properties), "cudaMemPoolCreate");
  return pool;
}

inline void* try_allocate_pooled(native_pool pool, std::size_t bytes, native_stream stream) {
  const beside_capture guard;
  void* block = nullptr;
  return succeeded(cudaMallocFromPoolAsync(&block, bytes, pool, stream), cudaErrorMemoryAllocation,
                   "cudaMallocFromPoolAsync")
             ? block
             : nullptr;
}

inline void free_pooled(void* block, native_stream stream) {
  const beside_capture guard;
  check(cudaFreeAsync(block, stream), "cudaFreeAsync");
}

GPUCONTAINERS_DETAIL_COLD inline void trim_pool(native_pool pool, std::size_t keep_bytes) {
  const beside_capture guard;
  check(cudaMemPoolTrimTo(pool, keep_bytes), "cudaMemPoolTrimTo");
}

inline std::size_t reserved_bytes(native_pool pool) {
  const beside_capture guard;
  std::uint64_t bytes = 0;
  check(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReservedMemCurrent, &bytes),
        "cudaMemPoolGetAttribute");
  return bytes;
}

/// The ranges must not overlap. A pageable one may still be in use when this returns.
inline void copy(void* to, const void* from, std::size_t bytes, native_stream stream) {
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream), "cudaMemcpyAsync");
}

/// The largest pitch that 2-D calls take. Rows further apart are few, and go one by one.
inline constexpr std::size_t most_pitch = INT32_MAX;

inline void copy_rows(char* to, std::size_t to_pitch, const char* from, std::size_t from_pitch,
                      std::size_t width, std::size_t height, native_stream stream) {
  if (height > 1 && to_pitch <= most_pitch && from_pitch <= most_pitch) {
    return check(
        cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, width, height, cudaMemcpyDefault, stream),
        "cudaMemcpy2DAsync");
  }
  for (std::size_t row = 0; row < height; ++row) {
    copy(to + row * to_pitch, from + row * from_pitch, width, stream);
  }
}

inline void set_rows(char* to, std::size_t pitch, unsigned char byte, std::size_t width,
                     std::size_t height, native_stream stream) {
  if (height > 1 && pitch <= most_pitch) {
    return check(cudaMemset2DAsync(to, pitch, byte, width, height, stream), "cudaMemset2DAsync");
  }
  for (std::size_t row = 0; row < height; ++row) {
    check(cudaMemsetAsync(to + row * pitch, byte, width, stream), "cudaMemsetAsync");
  }
}

/// Queues a copy that has read its host source by the time it returns. Only the batch call of
/// CUDA 13 promises that, and not on the legacy stream; elsewhere this waits for the stream.
inline void copy_reading_now(void* to, const void* from, std::size_t bytes, native_stream stream) {
#if CUDART_VERSION >= 13000
  if (stream != cudaStreamLegacy) {
    const beside_capture guard;
    cudaMemcpyAttributes attributes{};
    attributes.srcAccessOrder = cudaMemcpySrcAccessOrderDuringApiCall;
    std::size_t first_copy = 0;
    check(cudaMemcpyBatchAsync(&to, &from, &bytes, 1, &attributes, &first_copy, 1, stream),
          "cudaMemcpyBatchAsync");
    return;
  }
#endif
  copy(to, from, bytes, stream);
  synchronize(stream);
}

/// Repeats a word of 1, 2 or 4 bytes `count` times. `to` must be aligned to `width`.
GPUCONTAINERS_DETAIL_OUTLINED inline void set_words(void* to, std::uint32_t word, std::size_t width,
                                                    std::size_t count, native_stream stream) {
  const auto address = reinterpret_cast<CUdeviceptr>(to);
  if (width == 1) {
    check(cudaMemsetAsync(to, static_cast<int>(word), count, stream), "cudaMemsetAsync");
  } else if (width == 2) {
    const auto half = static_cast<std::uint16_t>(word);
    check_in_context([&] { return driver().set_16(address, half, count, stream); },
                     "cuMemsetD16Async");
  } else {
    check_in_context([&] { return driver().set_32(address, word, count, stream); },
                     "cuMemsetD32Async");
  }
}

}  // namespace gpucontainers::detail::backend
