// Selects the back end. Both define the same functions in `detail::backend`, and nothing outside
// runtime/ calls anything else.
#pragma once

#include <gpucontainers/runtime/config.hpp>

#if GPUCONTAINERS_CUDA_BACKEND
#include <gpucontainers/runtime/cuda/copy.hpp>
#include <gpucontainers/runtime/cuda/device.hpp>
#include <gpucontainers/runtime/cuda/host_memory.hpp>
#include <gpucontainers/runtime/cuda/memory.hpp>
#include <gpucontainers/runtime/cuda/stream.hpp>
#include <gpucontainers/runtime/cuda/virtual_memory.hpp>
#else
#include <gpucontainers/runtime/host/host_memory.hpp>
#include <gpucontainers/runtime/host/memory.hpp>
#include <gpucontainers/runtime/host/stream.hpp>
#include <gpucontainers/runtime/host/virtual_memory.hpp>
#endif
