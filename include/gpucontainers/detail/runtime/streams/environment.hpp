// Being an environment of CCCL's, from which `cuda::get_stream` learns a stream.
#pragma once

#include <gpucontainers/detail/runtime.hpp>

GPUCONTAINERS_DETAIL_BEGIN

template <class Wrapper>
using native_stream_of = std::enable_if_t<
    std::is_same_v<decltype(std::declval<const Wrapper&>().get()), backend::native_stream>>;

/// What `Query` makes of a `cudaStream_t`, if that is a stream. Only `cuda::get_stream` does so,
/// and knowing it by that spares every file CCCL's header for it.
template <class Query,
          class Answer = decltype(std::declval<const Query&>()(backend::native_stream())),
          class = native_stream_of<Answer>>
using stream_answer = Answer;

/// The base of a class that has a `stream()`. A conversion to `cuda::stream_ref` would serve too,
/// but beside the one to `cudaStream_t` it would make constructing that class ambiguous.
template <class Derived>
class stream_environment {
 public:
  /// Answers `cuda::get_stream`, so that CUB and `cuda::execution::gpu.with` take this object's
  /// stream. Never throws or waits.
  GPUCONTAINERS_DETAIL_ANY_CALLEE
  template <class Query>
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE stream_answer<Query> query(
      const Query& get_stream) const noexcept {
    return get_stream(static_cast<const Derived&>(*this).stream().get());
  }
};

GPUCONTAINERS_DETAIL_END
