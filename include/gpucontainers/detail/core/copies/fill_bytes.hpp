// Filling device memory with copies of a value's bytes, by the quickest means at hand.
#pragma once

#include <gpucontainers/detail/core/copies/fill_kernel.hpp>
#include <gpucontainers/detail/memory/scratch.hpp>
#include <gpucontainers/detail/memory/transfer.hpp>

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <memory>

GPUCONTAINERS_DETAIL_BEGIN
inline namespace GPUCONTAINERS_DETAIL_BUILD {

/// Writes one value and copies what is filled so far. Doubling stops at a length that stays in the
/// L2 cache, so that the rest costs writes only.
inline void fill_by_copies(const queue& on, void* to, const void* value, std::size_t size,
                           std::size_t count) {
  const std::size_t total = size * count;
  // The CPU makes the first copies sooner than the driver would start them.
  const std::size_t seeded =
      on.is_ordered && backend::is_capturing(on.handle)
          ? size
          : std::clamp(threshold::fill_seed_bytes / size * size, size, total);
  host_scratch<char> seed(seeded);
  std::memcpy(seed.get(), value, size);
  for (std::size_t filled = size; filled < seeded; filled *= 2) {
    std::memcpy(seed.get() + filled, seed.get(), (std::min)(filled, seeded - filled));
  }
  // Even a blocking call queues it, so that the copies do not start on an idle stream.
  if (seeded == size || seeded == total || !try_queue_upload(on, to, seed.get(), seeded)) {
    upload_value(on, to, seed.get(), seeded);
  }
  for (std::size_t filled = seeded, stride = seeded; filled < total;) {
    const std::size_t length = (std::min)(stride, total - filled);
    backend::copy(static_cast<char*>(to) + filled, to, length, on.handle);
    filled += length;
    if (stride < threshold::fill_source_bytes) stride = filled;
  }
}

/// Queues `count` copies of `value`, which has been read when this returns. One that is an aligned
/// word needs only a memset, so no kernel is compiled.
template <class T>
void fill_values(const queue& on, T* to, const T& value, std::size_t count) {
  const void* const bytes = std::addressof(value);
  if constexpr (sizeof(T) <= 4 && alignof(T) == sizeof(T)) {
    backend::set_words(to, word_at(bytes, sizeof(T)), sizeof(T), count, on.handle);
  } else if (count == 1) {
    detail::upload_value(on, to, bytes, sizeof(T));
  } else if (!detail::try_fill_by_words(on, to, bytes, sizeof(T), count) &&
             !detail::try_fill_by_kernel(on, to, bytes, sizeof(T), count)) {
    detail::fill_by_copies(on, to, bytes, sizeof(T), count);
  }
}

}  // namespace GPUCONTAINERS_DETAIL_BUILD
GPUCONTAINERS_DETAIL_END
