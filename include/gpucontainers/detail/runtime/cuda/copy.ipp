// CUDA back end: copies and fills. The stream's device must be current.
#pragma once

#include <gpucontainers/detail/runtime/cuda/device.ipp>
#include <gpucontainers/detail/runtime/cuda/stream.ipp>

#include <algorithm>
#include <cstddef>
#include <cstdint>

GPUCONTAINERS_RUNTIME_BEGIN
namespace backend {

/// The two GPUs of a copy. Pooled and mapped memory ignores `cudaDeviceEnablePeerAccess`, and only
/// the peer calls are sure to move it between devices that have no access to each other.
struct device_pair {
  device_pair(const void* to_address, const void* from_address) {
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

/// The bytes from `address` to the end of its pinned range, or for other memory all there are.
GPUCONTAINERS_DETAIL_COLD inline std::size_t pinned_bytes_from(const void* address) {
  if (space_of_address(address) != memory_space::pinned) return SIZE_MAX;
  const auto ask = [](void* answer, CUpointer_attribute what, CUdeviceptr at) {
    backend::check(driver().pointer_attribute(answer, what, at), "cuPointerGetAttribute");
  };
  const auto at = reinterpret_cast<CUdeviceptr>(address);
  CUdeviceptr start = 0;
  std::size_t size = 0;
  ask(&start, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, at);
  ask(&size, CU_POINTER_ATTRIBUTE_RANGE_SIZE, at);
  return at - start < size ? size - (at - start) : SIZE_MAX;
}

/// The direction of a copy. The driver can find it, except for managed memory in a graph where a
/// GPU has no concurrent access to that.
inline cudaMemcpyKind kind_of_copy(const void* to, const void* from, native_stream stream) {
  if (!this_process().managed_needs_idle_device.load(std::memory_order_relaxed) ||
      !backend::is_capturing(stream)) {
    return cudaMemcpyDefault;
  }
  const memory_space target = space_of_address(to);
  const memory_space source = space_of_address(from);
  if (target != memory_space::managed && source != memory_space::managed) return cudaMemcpyDefault;
  // A capture takes no pageable memory, so what looks like it is the graph's own.
  if (target == memory_space::pinned) return cudaMemcpyDeviceToHost;
  return source == memory_space::pinned ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToDevice;
}

GPUCONTAINERS_DETAIL_BODY void copy(void* to, const void* from, std::size_t bytes,
                                    native_stream stream) {
  const traced range = traced::transfer(bytes);
  count_transfer(bytes);
  const device_pair way(to, from);
  if (way.to != way.from) {
    return backend::check(cudaMemcpyPeerAsync(to, way.to, from, way.from, bytes, stream),
                          "cudaMemcpyPeerAsync");
  }
  // The driver refuses a range that starts in pinned memory and leaves it, so that goes in parts.
  for (std::size_t done = 0, part = bytes; done < bytes;) {
    void* const target = static_cast<char*>(to) + done;
    const void* const source = static_cast<const char*>(from) + done;
    const auto call = [&] {
      return cudaMemcpyAsync(target, source, part, backend::kind_of_copy(to, from, stream), stream);
    };
    if (backend::succeeds(call, cudaErrorInvalidValue, "cudaMemcpyAsync")) {
      done += part;
      part = bytes - done;
    } else {
      const std::size_t pinned = (std::min)(pinned_bytes_from(target), pinned_bytes_from(source));
      if (pinned >= part) backend::fail(cudaErrorInvalidValue, "cudaMemcpyAsync");
      part = pinned;
    }
  }
}

GPUCONTAINERS_DETAIL_BODY bool try_copy_batch([[maybe_unused]] void* const* to,
                                              [[maybe_unused]] const void* const* from,
                                              [[maybe_unused]] const std::size_t* bytes,
                                              [[maybe_unused]] std::size_t count,
                                              [[maybe_unused]] native_stream stream) {
#if CUDART_VERSION >= 13000
  if (stream == cudaStreamLegacy) return false;
  std::size_t total = 0;
  for (std::size_t i = 0; i < count; ++i) total += bytes[i];
  const traced range = traced::transfer(total);
  const relaxed_capture_mode guard;
  cudaMemcpyAttributes attributes{};
  attributes.srcAccessOrder = cudaMemcpySrcAccessOrderStream;
  std::size_t first_copy = 0;
  backend::check(cudaMemcpyBatchAsync(to, from, bytes, count, &attributes, &first_copy, 1, stream),
                 "cudaMemcpyBatchAsync");
  for (std::size_t i = 0; i < count; ++i) count_transfer(bytes[i]);
  return true;
#else
  return false;
#endif
}

/// The largest pitch that 2-D calls take. Rows further apart are few, and go one by one.
inline constexpr std::size_t most_pitch = INT32_MAX;

GPUCONTAINERS_DETAIL_BODY void copy_rows(char* to, std::size_t to_pitch, const char* from,
                                         std::size_t from_pitch, std::size_t width,
                                         std::size_t height, native_stream stream) {
  if (height <= 1 || to_pitch > most_pitch || from_pitch > most_pitch) {
    for (std::size_t row = 0; row < height; ++row) {
      backend::copy(to + row * to_pitch, from + row * from_pitch, width, stream);
    }
    return;
  }
  const traced range = traced::transfer(width * height);
  const device_pair way(to, from);
  if (way.to == way.from) {
    const auto call = [&] {
      return cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, width, height,
                               backend::kind_of_copy(to, from, stream), stream);
    };
    if (backend::succeeds(call, cudaErrorInvalidValue, "cudaMemcpy2DAsync")) {
      return count_transfer(width * height);
    }
    // As in `copy`: first the rows that are wholly pinned, or else the one that is not.
    const std::size_t head = std::max<std::size_t>(
        (std::min)(pinned_bytes_from(to) / to_pitch, pinned_bytes_from(from) / from_pitch), 1);
    if (head >= height) backend::fail(cudaErrorInvalidValue, "cudaMemcpy2DAsync");
    backend::copy_rows(to, to_pitch, from, from_pitch, width, head, stream);
    return backend::copy_rows(to + head * to_pitch, to_pitch, from + head * from_pitch, from_pitch,
                              width, height - head, stream);
  }
  count_transfer(width * height);
  cudaMemcpy3DPeerParms rows{};
  rows.dstPtr = {to, to_pitch, width, height};
  rows.dstDevice = way.to;
  rows.srcPtr = {const_cast<char*>(from), from_pitch, width, height};
  rows.srcDevice = way.from;
  rows.extent = {width, height, 1};
  backend::check(cudaMemcpy3DPeerAsync(&rows, stream), "cudaMemcpy3DPeerAsync");
}

GPUCONTAINERS_DETAIL_BODY void set_rows(char* to, std::size_t pitch, unsigned char byte,
                                        std::size_t width, std::size_t height,
                                        native_stream stream) {
  if (height > 1 && pitch <= most_pitch) {
    return backend::check(cudaMemset2DAsync(to, pitch, byte, width, height, stream),
                          "cudaMemset2DAsync");
  }
  for (std::size_t row = 0; row < height; ++row) {
    backend::check(cudaMemsetAsync(to + row * pitch, byte, width, stream), "cudaMemsetAsync");
  }
}

GPUCONTAINERS_DETAIL_BODY void set_words(void* to, std::uint32_t word, std::size_t width,
                                         std::size_t count, native_stream stream) {
  const auto address = reinterpret_cast<CUdeviceptr>(to);
  if (width == 1) {
    backend::check(cudaMemsetAsync(to, static_cast<int>(word), count, stream), "cudaMemsetAsync");
  } else if (width == 2) {
    const auto half = static_cast<std::uint16_t>(word);
    check_in_context([&] { return driver().set_16(address, half, count, stream); },
                     "cuMemsetD16Async");
  } else {
    check_in_context([&] { return driver().set_32(address, word, count, stream); },
                     "cuMemsetD32Async");
  }
}

}  // namespace backend
GPUCONTAINERS_RUNTIME_END
