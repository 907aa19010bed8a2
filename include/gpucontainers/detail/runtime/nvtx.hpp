// Turns the runtime's NVTX ranges on, in a file that defines GPUCONTAINERS_NVTX.
#pragma once

#include <gpucontainers/detail/runtime/trace.hpp>

#if defined(GPUCONTAINERS_NVTX) && GPUCONTAINERS_CUDA_BACKEND

#include <nvtx3/nvToolsExt.h>

GPUCONTAINERS_RUNTIME_BEGIN

class nvtx_ranges final : public tracer {
 public:
  void begin(trace_span& span) noexcept override { ::nvtxRangePushA(span.name); }
  void end(const trace_span& /*span*/) noexcept override { ::nvtxRangePop(); }
};

inline nvtx_ranges nvtx_tracer;
inline const bool traces_with_nvtx = (trace_with_nvtx(nvtx_tracer), true);

GPUCONTAINERS_RUNTIME_END

#endif
