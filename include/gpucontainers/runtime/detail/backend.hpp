// Selects the back end. Both define the same functions in `detail::backend`, and nothing outside
// runtime/ calls anything else.
#pragma once

#include <gpucontainers/runtime/config.hpp>

#if GPUCONTAINERS_CUDA_BACKEND
#include <gpucontainers/runtime/detail/cuda/copy.hpp>
#include <gpucontainers/runtime/detail/cuda/device.hpp>
#include <gpucontainers/runtime/detail/cuda/host_memory.hpp>
#include <gpucontainers/runtime/detail/cuda/memory.hpp>
#include <gpucontainers/runtime/detail/cuda/stream.hpp>
#include <gpucontainers/runtime/detail/cuda/virtual_memory.hpp>
#else
#include <gpucontainers/runtime/detail/host/host_memory.hpp>
#include <gpucontainers/runtime/detail/host/memory.hpp>
#include <gpucontainers/runtime/detail/host/stream.hpp>
#include <gpucontainers/runtime/detail/host/virtual_memory.hpp>
#endif
