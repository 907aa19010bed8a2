// Opening the library's namespaces.
//
// Two settings change what its inline code does. Each combination has an inline namespace, so that
// a file keeps its own behaviour beside files that differ, and passing a container between two such
// files fails to link. The tag does the same for a function that returns one.
//
// The runtime is outside those namespaces, since one copy of it serves every file. `detail` sees
// all its names.
#pragma once

// clang-format off
#if defined(GPUCONTAINERS_CHECKED) && defined(CUDA_API_PER_THREAD_DEFAULT_STREAM)
#define GPUCONTAINERS_DETAIL_SETTINGS checked_per_thread
#elif defined(GPUCONTAINERS_CHECKED)
#define GPUCONTAINERS_DETAIL_SETTINGS checked_build
#elif defined(CUDA_API_PER_THREAD_DEFAULT_STREAM)
#define GPUCONTAINERS_DETAIL_SETTINGS per_thread_build
#endif

#ifdef GPUCONTAINERS_DETAIL_SETTINGS
#if !defined(_MSC_VER) && !defined(__CUDACC_RTC__)
namespace gpucontainers {
inline namespace GPUCONTAINERS_DETAIL_SETTINGS __attribute__((abi_tag)) {}
}  // namespace gpucontainers
#endif
#define GPUCONTAINERS_NAMESPACE_BEGIN \
  namespace gpucontainers { inline namespace GPUCONTAINERS_DETAIL_SETTINGS {
#define GPUCONTAINERS_NAMESPACE_END } }
#else
#define GPUCONTAINERS_NAMESPACE_BEGIN namespace gpucontainers {
#define GPUCONTAINERS_NAMESPACE_END }
#endif

#define GPUCONTAINERS_DETAIL_BEGIN GPUCONTAINERS_NAMESPACE_BEGIN namespace detail {
#define GPUCONTAINERS_DETAIL_END } GPUCONTAINERS_NAMESPACE_END

#define GPUCONTAINERS_RUNTIME_BEGIN namespace gpucontainers { namespace detail_runtime {
#define GPUCONTAINERS_RUNTIME_END } }

GPUCONTAINERS_RUNTIME_BEGIN
GPUCONTAINERS_RUNTIME_END

GPUCONTAINERS_DETAIL_BEGIN
using namespace detail_runtime;
GPUCONTAINERS_DETAIL_END
// clang-format on
