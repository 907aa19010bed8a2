// Hands each of a file's Thrust calls from the host to the library, whatever its iterators: raw
// pointers, `thrust::device_ptr` and Thrust's own vectors too. Include it ahead of any such call,
// or link `gpucontainers::every_thrust_call`, which does that for every CUDA source.
//
// A call keeps its stream, its waits, its result and its exceptions, but for the differences that
// docs/thrust.md lists. Its scratch memory comes from the pool, so it no longer makes the wait for
// other streams that `cudaFree` made. This header does nothing on the host back end, or under a
// host compiler.
#pragma once

#include <gpucontainers/detail/runtime/config.hpp>

#if GPUCONTAINERS_CUDA_BACKEND && defined(__CUDACC__)
#include <gpucontainers/detail/thrust/every_call.hpp>
#endif
