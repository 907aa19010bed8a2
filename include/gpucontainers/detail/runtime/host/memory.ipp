// Host back end: "device" memory comes from the free store, and the device has no pools.
#pragma once

#include <gpucontainers/detail/runtime/host/stream.ipp>
#include <gpucontainers/detail/runtime/os.hpp>
#include <gpucontainers/detail/runtime/utility.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <new>

GPUCONTAINERS_RUNTIME_BEGIN
namespace backend {

GPUCONTAINERS_DETAIL_BODY void* try_allocate_device(std::size_t bytes) {
  return ::operator new (bytes, std::align_val_t{allocation_alignment}, std::nothrow);
}

GPUCONTAINERS_DETAIL_BODY void* try_allocate_pitched(std::size_t rows, std::size_t width,
                                                     std::size_t& pitch) {
  pitch = round_up(width, 512);
  return try_allocate_device(checked_product(rows, pitch));
}

GPUCONTAINERS_DETAIL_BODY std::size_t bytes_of_malloc(const void* /*address*/) { return 0; }

GPUCONTAINERS_DETAIL_BODY void free_device(void* block) {
  ::operator delete (block, std::align_val_t{allocation_alignment});
}

GPUCONTAINERS_DETAIL_BODY void keep_small_block() {}
GPUCONTAINERS_DETAIL_BODY void free_small_block() {}

GPUCONTAINERS_DETAIL_BODY std::size_t free_device_bytes() { return os::free_bytes(); }

GPUCONTAINERS_DETAIL_BODY std::size_t total_device_bytes() { return os::total_bytes(); }

GPUCONTAINERS_DETAIL_BODY native_pool create_pool(int /*device*/) { return nullptr; }

// With no pool to pass, nothing calls these.
GPUCONTAINERS_DETAIL_BODY void set_release_threshold(native_pool /*pool*/, std::size_t /*bytes*/) {}
GPUCONTAINERS_DETAIL_BODY void* try_allocate_pooled(native_pool /*pool*/, std::size_t /*bytes*/,
                                                    native_stream /*stream*/) {
  return nullptr;
}
GPUCONTAINERS_DETAIL_BODY void grant_access(native_pool /*pool*/, int /*owner*/, int /*peer*/) {}
GPUCONTAINERS_DETAIL_BODY void free_pooled(void* /*block*/, native_stream /*stream*/) {}
GPUCONTAINERS_DETAIL_BODY void show_frees_to_pools() {}
GPUCONTAINERS_DETAIL_BODY void trim_pool(native_pool /*pool*/, std::size_t /*keep_bytes*/) {}
GPUCONTAINERS_DETAIL_BODY std::size_t reserved_bytes(native_pool /*pool*/) { return 0; }
GPUCONTAINERS_DETAIL_BODY std::size_t used_bytes(native_pool /*pool*/) { return 0; }

GPUCONTAINERS_DETAIL_BODY void copy(void* to, const void* from, std::size_t bytes,
                                    native_stream /*stream*/) {
  const traced range = traced::transfer(bytes);
  count_transfer(bytes);
  std::memcpy(to, from, bytes);
}

GPUCONTAINERS_DETAIL_BODY bool try_copy_batch(void* const* /*to*/, const void* const* /*from*/,
                                              const std::size_t* /*bytes*/, std::size_t /*count*/,
                                              native_stream /*stream*/) {
  return false;
}

GPUCONTAINERS_DETAIL_BODY void copy_rows(char* to, std::size_t to_pitch, const char* from,
                                         std::size_t from_pitch, std::size_t width,
                                         std::size_t height, native_stream /*stream*/) {
  const traced range = traced::transfer(width * height);
  count_transfer(width * height);
  for (std::size_t row = 0; row < height; ++row) {
    std::memcpy(to + row * to_pitch, from + row * from_pitch, width);
  }
}

GPUCONTAINERS_DETAIL_BODY void set_rows(char* to, std::size_t pitch, unsigned char byte,
                                        std::size_t width, std::size_t height,
                                        native_stream /*stream*/) {
  for (std::size_t row = 0; row < height; ++row) std::memset(to + row * pitch, byte, width);
}

GPUCONTAINERS_DETAIL_BODY void set_words(void* to, std::uint32_t word, std::size_t width,
                                         std::size_t count, native_stream /*stream*/) {
  const auto repeat = [&](auto value) {
    auto* const bytes = static_cast<unsigned char*>(to);
    for (std::size_t i = 0; i < count; ++i) {
      std::memcpy(bytes + i * sizeof value, &value, sizeof value);
    }
  };
  if (width == 1) {
    std::memset(to, static_cast<int>(word), count);
  } else if (width == 2) {
    repeat(static_cast<std::uint16_t>(word));
  } else {
    repeat(word);
  }
}

}  // namespace backend
GPUCONTAINERS_RUNTIME_END
