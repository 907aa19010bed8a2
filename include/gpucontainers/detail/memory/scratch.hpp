// Temporary storage for the length of one call, on the device and on the host.
#pragma once

#include <gpucontainers/detail/runtime/streams/run_call.hpp>
#include <gpucontainers/detail/runtime/thresholds.hpp>

#include <algorithm>
#include <cstddef>
#include <memory>

GPUCONTAINERS_DETAIL_BEGIN

/// Uninitialised pooled device memory, allocated and freed in stream order.
template <class T>
class device_scratch {
 public:
  // Kernels load and store up to 16 bytes at once, whatever the type.
  device_scratch(const stream_info& on, std::size_t count)
      : block_(on, detail::checked_bytes<T>(count), std::max<std::size_t>(alignof(T), 16)) {}

  [[nodiscard]] T* get() const noexcept { return static_cast<T*>(block_.get()); }

 private:
  scratch_block block_;
};

/// Uninitialised host memory. It is on the stack when small, so one element of any size fits.
template <class T>
class host_scratch {
 public:
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): `local_` is raw storage.
  explicit host_scratch(std::size_t count) : count_(count) {
    if (count > local_count) heap_ = std::allocator<T>().allocate(count);
  }
  host_scratch(const host_scratch&) = delete;
  host_scratch& operator=(const host_scratch&) = delete;
  ~host_scratch() {
    if (heap_ != nullptr) std::allocator<T>().deallocate(heap_, count_);
  }

  [[nodiscard]] T* get() noexcept {
    return heap_ != nullptr ? heap_ : reinterpret_cast<T*>(local_);
  }

 private:
  static constexpr std::size_t local_bytes = threshold::stack_bytes;
  static constexpr std::size_t local_count = local_bytes / sizeof(T);

  alignas(local_count > 0 ? alignof(T) : 1) unsigned char local_[local_bytes];
  std::size_t count_;
  T* heap_ = nullptr;
};

/// How many elements go through a temporary at once.
template <class T>
inline constexpr std::size_t chunk_elements = std::max<std::size_t>(threshold::chunk_bytes /
                                                                        sizeof(T),
                                                                    1);

/// Calls `step(offset, length)` over `count` elements, at most `chunk` at a time.
template <class Step>
void for_each_chunk(std::size_t count, std::size_t chunk, Step&& step) {
  for (std::size_t offset = 0; offset < count; offset += chunk) {
    step(offset, (std::min)(chunk, count - offset));
  }
}

GPUCONTAINERS_DETAIL_END
