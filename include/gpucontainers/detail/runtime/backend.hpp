// Selects the back end. Both define the same functions in `detail::backend`, and nothing outside
// runtime/ calls anything else.
#pragma once

#include <gpucontainers/detail/runtime/config.hpp>

#if GPUCONTAINERS_CUDA_BACKEND
#include <gpucontainers/detail/runtime/cuda/copy.hpp>
#include <gpucontainers/detail/runtime/cuda/device.hpp>
#include <gpucontainers/detail/runtime/cuda/host_memory.hpp>
#include <gpucontainers/detail/runtime/cuda/memory.hpp>
#include <gpucontainers/detail/runtime/cuda/stream.hpp>
#include <gpucontainers/detail/runtime/cuda/virtual_memory.hpp>
#else
#include <gpucontainers/detail/runtime/host/host_memory.hpp>
#include <gpucontainers/detail/runtime/host/memory.hpp>
#include <gpucontainers/detail/runtime/host/stream.hpp>
#include <gpucontainers/detail/runtime/host/virtual_memory.hpp>
#endif
