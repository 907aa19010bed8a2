// Filling device memory with copies of a value's bytes, by the quickest means at hand.
#pragma once

#include <gpucontainers/detail/core/copies/fill_kernel.hpp>
#include <gpucontainers/detail/memory/scratch.hpp>
#include <gpucontainers/detail/runtime/streams/run_call.hpp>

#include <cstddef>
#include <memory>

GPUCONTAINERS_DETAIL_BEGIN
inline namespace GPUCONTAINERS_DETAIL_BUILD {

/// Queues `count` copies of `value`, which has been read when this returns. One that is an aligned
/// word needs only a memset, so no kernel is compiled.
template <class T>
void fill_values(const bound_stream& on, T* to, const T& value, std::size_t count) {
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
