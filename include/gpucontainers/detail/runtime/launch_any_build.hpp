// Running a loop body from a function that has one name in every build.
//
// The members that make, assign and end elements with constructors are such functions: a destructor
// cannot be a template. In a program whose files are built for different GPUs, the linker keeps one
// copy of each, whose kernel may not be for this GPU. So every build lists its own.
#pragma once

#include <gpucontainers/detail/runtime/launch.hpp>

#include <cstddef>
#include <utility>

GPUCONTAINERS_DETAIL_BEGIN

#if GPUCONTAINERS_CUDA_BACKEND && defined(__CUDACC__)

/// Each shared object has a list of its own, since it may be unloaded.
template <class Body>
struct GPUCONTAINERS_DETAIL_UNSHARED listed_build {
  static inline const listed_build* first = nullptr;

  void (*queue_loop)(const bound_stream& on, std::size_t count, const Body& body);
  const listed_build* next = std::exchange(first, this);
};

inline namespace GPUCONTAINERS_DETAIL_BUILD {
template <class Body>
struct GPUCONTAINERS_DETAIL_UNSHARED own_build {
  static inline const listed_build<Body> entry{for_each_index<4, Body>};
};
}  // namespace GPUCONTAINERS_DETAIL_BUILD

/// `for_each_index`, by the first build that has a kernel for the current device.
template <class Body>
void launch_any_build(const bound_stream& on, std::size_t count, const Body& body) {
  static_cast<void>(&own_build<Body>::entry);
  // The list may still be empty while the program's statics are being made.
  auto* queue_loop = for_each_index<4, Body>;
  for (const listed_build<Body>* other = listed_build<Body>::first;; other = other->next) {
    try {
      return queue_loop(on, count, body);
    } catch (const cuda_error& error) {
      if (other == nullptr || error.code().value() != cudaErrorNoKernelImageForDevice) throw;
      queue_loop = other->queue_loop;
    }
  }
}

#else

template <class Body, class = this_build>
void launch_any_build(const bound_stream& on, std::size_t count, const Body& body) {
  detail::for_each_index(on, count, body);
}

#endif

GPUCONTAINERS_DETAIL_END
