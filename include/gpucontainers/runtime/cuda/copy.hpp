// CUDA back end: copies and fills. The stream's device must be current.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <gpucontainers/runtime/cuda/device.hpp>
#include <gpucontainers/runtime/cuda/stream.hpp>

namespace gpucontainers::detail::backend {

/// The two GPUs of a copy. Pooled and mapped memory ignores `cudaDeviceEnablePeerAccess`, and only
/// the peer calls are sure to move it between devices that have no access to each other.
struct route {
  route(const void* to_address, const void* from_address) {
    if (device_count() == 1) return;
    const cudaPointerAttributes target = attributes_of(to_address);
    if (target.type != cudaMemoryTypeDevice) return;
    const cudaPointerAttributes source = attributes_of(from_address);
    if (source.type != cudaMemoryTypeDevice) return;
    to = target.device;
    from = source.device;
  }

  int to = 0;
  int from = 0;
};

/// The ranges must not overlap. A pageable one may still be in use when this returns.
GPUCONTAINERS_DETAIL_OUTLINED inline void copy(void* to, const void* from, std::size_t bytes,
                                               native_stream stream) {
  const traced range("gpucontainers: transfer");
  count_transfer(bytes);
  const route way(to, from);
  if (way.to == way.from) {
    return check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream), "cudaMemcpyAsync");
  }
  check(cudaMemcpyPeerAsync(to, way.to, from, way.from, bytes, stream), "cudaMemcpyPeerAsync");
}

/// The largest pitch that 2-D calls take. Rows further apart are few, and go one by one.
inline constexpr std::size_t most_pitch = INT32_MAX;

inline void copy_rows(char* to, std::size_t to_pitch, const char* from, std::size_t from_pitch,
                      std::size_t width, std::size_t height, native_stream stream) {
  if (height <= 1 || to_pitch > most_pitch || from_pitch > most_pitch) {
    for (std::size_t row = 0; row < height; ++row) {
      copy(to + row * to_pitch, from + row * from_pitch, width, stream);
    }
    return;
  }
  const traced range("gpucontainers: transfer");
  count_transfer(width * height);
  const route way(to, from);
  if (way.to == way.from) {
    return check(
        cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, width, height, cudaMemcpyDefault, stream),
        "cudaMemcpy2DAsync");
  }
  cudaMemcpy3DPeerParms rows{};
  rows.dstPtr = {to, to_pitch, width, height};
  rows.dstDevice = way.to;
  rows.srcPtr = {const_cast<char*>(from), from_pitch, width, height};
  rows.srcDevice = way.from;
  rows.extent = {width, height, 1};
  check(cudaMemcpy3DPeerAsync(&rows, stream), "cudaMemcpy3DPeerAsync");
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

/// Whether compute-sanitizer started this process.
inline bool is_under_sanitizer() {
  static const bool is_set = std::getenv("NV_SANITIZER_INJECTION_PORT_BASE") != nullptr;
  return is_set;
}

/// Queues a copy that has read its host source by the time it returns. Only the batch call of
/// CUDA 13 promises that, and not on the legacy stream; elsewhere this waits for the stream.
inline void copy_reading_now(void* to, const void* from, std::size_t bytes, native_stream stream) {
#if CUDART_VERSION >= 13000
  if (stream != cudaStreamLegacy) {
    const traced range("gpucontainers: transfer");
    count_transfer(bytes);
    const beside_capture guard;
    // initcheck misses the batch call's writes, and would report each later read of them.
    if (is_under_sanitizer()) check(cudaMemsetAsync(to, 0, bytes, stream), "cudaMemsetAsync");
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
