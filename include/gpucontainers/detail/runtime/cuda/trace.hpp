// CUDA back end: NVTX ranges, if GPUCONTAINERS_NVTX is defined.
#pragma once

#include <gpucontainers/detail/runtime/namespace.hpp>

#ifdef GPUCONTAINERS_NVTX
#include <nvtx3/nvToolsExt.h>
#endif

GPUCONTAINERS_DETAIL_BEGIN
namespace backend {

/// Shows one scope on a profiler's timeline.
class traced {
 public:
#ifdef GPUCONTAINERS_NVTX
  explicit traced(const char* name) noexcept { nvtxRangePushA(name); }
  ~traced() { nvtxRangePop(); }
#else
  explicit traced(const char* /*name*/) noexcept {}
#endif
  traced(const traced&) = delete;
  traced& operator=(const traced&) = delete;
};

}  // namespace backend
GPUCONTAINERS_DETAIL_END
