// The runtime's copies and fills. Pageable memory is read and written as late as any other.
#include "stand_in/copies.hpp"

#include <gpucontainers/detail/runtime/thresholds.hpp>

#include <cstring>
#include <memory>

using namespace stand_in;

namespace {

touch rows_at(const void* first, std::size_t pitch, std::size_t width, std::size_t height,
              bool writes) {
  return {first, height == 0 ? 0 : (height - 1) * pitch + width, writes};
}

/// The block that holds all of `used`, or null for pageable memory.
const allocation* block_of(machine& gpu, const touch& used) {
  if (used.bytes == 0) return nullptr;
  const allocation* const block = gpu.find(used.first);
  const allocation* const last = gpu.find(static_cast<const char*>(used.first) + used.bytes - 1);
  if (block != nullptr && block->is_freed) gpu.violation("a freed block is used");
  if (block != nullptr && block != last &&
      (last == nullptr || last->origin != allocation::mapped)) {
    gpu.violation("a copy or fill leaves its block");
  }
  return block;
}

/// The driver refuses such a range, but takes one that only runs into pinned memory.
bool leaves_registered_memory(machine& gpu, const touch& used) {
  const allocation* const block = used.bytes == 0 ? nullptr : gpu.find(used.first);
  return block != nullptr && block->origin == allocation::registered &&
         block != gpu.find(static_cast<const char*>(used.first) + used.bytes - 1);
}

std::uintptr_t current_stream(machine& gpu, cudaStream_t handle) {
  const std::uintptr_t id = gpu.id_of(handle);
  if (gpu.streams.at(id).device != machine::current_device) {
    gpu.violation("a copy or fill is queued while another device is current");
  }
  return id;
}

cudaError_t copy_rows(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                      std::size_t width, std::size_t height, cudaStream_t handle, bool is_peer) {
  const machine::access gpu;
  if (is_failing(call::copy)) return gpu->status(cudaErrorInvalidValue);
  if (width > to_pitch || width > from_pitch) return gpu->status(cudaErrorInvalidPitchValue);
  const touch target = rows_at(to, to_pitch, width, height, true);
  const touch source = rows_at(from, from_pitch, width, height, false);
  if (leaves_registered_memory(*gpu, target) || leaves_registered_memory(*gpu, source)) {
    return gpu->status(cudaErrorInvalidValue);
  }
  to = host_address(to);
  from = host_address(from);
  const allocation* const a = block_of(*gpu, target);
  const allocation* const b = block_of(*gpu, source);
  if (!is_peer && a != nullptr && b != nullptr && a->type == cudaMemoryTypeDevice &&
      !gpu->can_reach(a->device, *b) && !gpu->can_reach(b->device, *a) &&
      (a->origin != allocation::plain || b->origin != allocation::plain)) {
    gpu->violation("pooled memory crosses between devices without a peer copy");
  }
  gpu->submit(current_stream(*gpu, handle), {target, source}, [=] {
    for (std::size_t row = 0; row < height; ++row) {
      std::memcpy(static_cast<char*>(to) + row * to_pitch,
                  static_cast<const char*>(from) + row * from_pitch, width);
    }
  });
  return gpu->status();
}

}  // namespace

cudaError_t stand_in::set_words(machine& gpu, void* to, std::size_t pitch, std::uint32_t word,
                                std::size_t width, std::size_t count, std::size_t height,
                                cudaStream_t handle) {
  if (is_failing(call::copy) || reinterpret_cast<std::uintptr_t>(to) % width != 0) {
    return cudaErrorInvalidValue;
  }
  const touch target = rows_at(to, pitch, width * count, height, true);
  block_of(gpu, target);
  if (target.bytes != 0 && !gpu.can_use(machine::current_device, to)) {
    gpu.violation("a fill cannot reach its memory");
  }
  to = host_address(to);
  gpu.submit(current_stream(gpu, handle), {target}, [=] {
    for (std::size_t row = 0; row < height; ++row) {
      char* const line = static_cast<char*>(to) + row * pitch;
      if (width == 1) std::memset(line, static_cast<int>(word), count);
      for (std::size_t i = 0; width != 1 && i < count; ++i) {
        std::memcpy(line + i * width, &word, width);
      }
    }
  });
  return gpu.fault;
}

cudaError_t cudaMemset2DAsync(void* to, std::size_t pitch, int byte, std::size_t width,
                              std::size_t height, cudaStream_t handle) {
  const machine::access gpu;
  return gpu->status(
      set_words(*gpu, to, pitch, static_cast<std::uint32_t>(byte), 1, width, height, handle));
}

cudaError_t cudaMemsetAsync(void* to, int byte, std::size_t bytes, cudaStream_t handle) {
  return cudaMemset2DAsync(to, bytes, byte, bytes, 1, handle);
}

namespace {

/// As cuda.h says of a graph's copy nodes, on a system with a GPU like the plain device.
bool is_refused_in_graph(const void* to, const void* from, cudaMemcpyKind kind,
                         cudaStream_t handle) {
  if (kind != cudaMemcpyDefault || machine::current_device != plain_device) return false;
  const machine::access gpu;
  const auto is_managed = [&](const void* address) {
    const allocation* const block = gpu->find(address);
    return block != nullptr && block->type == cudaMemoryTypeManaged;
  };
  return (is_managed(to) || is_managed(from)) &&
         gpu->streams.at(gpu->id_of(handle)).capture != cudaStreamCaptureStatusNone;
}

}  // namespace

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t handle) {
  if (is_refused_in_graph(to, from, kind, handle)) return cudaErrorInvalidValue;
  return copy_rows(to, bytes, from, bytes, bytes, 1, handle, false);
}

cudaError_t cudaMemcpy2DAsync(void* to, std::size_t to_pitch, const void* from,
                              std::size_t from_pitch, std::size_t width, std::size_t height,
                              cudaMemcpyKind kind, cudaStream_t handle) {
  if (is_refused_in_graph(to, from, kind, handle)) return cudaErrorInvalidValue;
  return copy_rows(to, to_pitch, from, from_pitch, width, height, handle, false);
}

cudaError_t cudaMemcpyPeerAsync(void* to, int /*to_device*/, const void* from, int /*from_device*/,
                                std::size_t bytes, cudaStream_t handle) {
  return copy_rows(to, bytes, from, bytes, bytes, 1, handle, true);
}

cudaError_t cudaMemcpy3DPeerAsync(const cudaMemcpy3DPeerParms* rows, cudaStream_t handle) {
  return copy_rows(rows->dstPtr.ptr, rows->dstPtr.pitch, rows->srcPtr.ptr, rows->srcPtr.pitch,
                   rows->extent.width, rows->extent.height, handle, true);
}

/// Copies in stream order, or one that is to read its source during the call. Like the real driver,
/// it does that only for a small copy into device memory.
cudaError_t cudaMemcpyBatchAsync(void* const* to, const void* const* from, const std::size_t* bytes,
                                 std::size_t count, cudaMemcpyAttributes* attributes,
                                 std::size_t* /*firsts*/, std::size_t /*kinds*/,
                                 cudaStream_t handle) {
  if (handle == cudaStreamLegacy) return machine::access()->status(cudaErrorInvalidValue);
  if (attributes->srcAccessOrder == cudaMemcpySrcAccessOrderStream) {
    cudaError_t status = cudaSuccess;
    for (std::size_t i = 0; i < count && status == cudaSuccess; ++i) {
      status = cudaMemcpyAsync(to[i], from[i], bytes[i], cudaMemcpyDefault, handle);
    }
    return status;
  }
  const auto is_device_memory = [](const allocation* block) {
    return block != nullptr && block->type == cudaMemoryTypeDevice;
  };
  if (*bytes > gpucontainers::detail::threshold::driver_inline_bytes ||
      !is_device_memory(machine::access()->find(*to))) {
    return cudaMemcpyAsync(*to, *from, *bytes, cudaMemcpyDefault, handle);
  }
  const machine::access gpu;
  if (is_failing(call::copy) || count != 1) {
    return gpu->status(cudaErrorInvalidValue);
  }
  const touch target{*to, *bytes, true};
  block_of(*gpu, target);
  gpu->check_idle({*from, *bytes, false});
  const auto* const source = static_cast<const char*>(*from);
  gpu->submit(current_stream(*gpu, handle), {target},
              [first = *to, values = std::vector<char>(source, source + *bytes)] {
                std::memcpy(first, values.data(), values.size());
              });
  return gpu->status();
}
