// CCCL's configuration, and the oldest version that will do.
#pragma once

// nvcc hands a .cpp file to the host compiler with __NVCC__ defined, which CCCL would take for a
// CUDA compiler. It decides that once, here: so every header includes ours ahead of CCCL's.
#if defined(__NVCC__) && !defined(__CUDACC__)
#pragma push_macro("__NVCC__")
#undef __NVCC__
#include <thrust/detail/config.h>
#pragma pop_macro("__NVCC__")
#else
#include <thrust/detail/config.h>
#endif

#if THRUST_VERSION < 200800
#error "gpucontainers needs CCCL 2.8 or later"
#endif
