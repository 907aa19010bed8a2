// Turns the runtime's NVTX ranges on, in a file that defines GPUCONTAINERS_NVTX.
#pragma once

#include <gpucontainers/detail/runtime/thread_state.hpp>

#if defined(GPUCONTAINERS_NVTX) && GPUCONTAINERS_CUDA_BACKEND

#include <nvtx3/nvToolsExt.h>

GPUCONTAINERS_RUNTIME_BEGIN

inline void push_nvtx_range(const char* name) { ::nvtxRangePushA(name); }
inline void pop_nvtx_range() { ::nvtxRangePop(); }

inline constexpr trace_hooks nvtx_hooks{push_nvtx_range, pop_nvtx_range};
inline const bool traces_with_nvtx = (trace_with(nvtx_hooks), true);

GPUCONTAINERS_RUNTIME_END

#endif
