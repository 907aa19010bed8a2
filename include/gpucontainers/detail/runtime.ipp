// The bodies of the runtime that every container needs. Those of graphs, of mapped pages and of the
// pools of pinned and managed memory come with the public headers that use them.
#pragma once

#include <gpucontainers/detail/runtime/config.hpp>

#if GPUCONTAINERS_CUDA_BACKEND
#include <gpucontainers/detail/runtime/cuda/copy.ipp>
#include <gpucontainers/detail/runtime/cuda/memory.ipp>
#include <gpucontainers/detail/runtime/cuda/virtual_memory.ipp>
#else
#include <gpucontainers/detail/runtime/host/host_memory.ipp>
#include <gpucontainers/detail/runtime/host/virtual_memory.ipp>
#endif

#include <gpucontainers/detail/memory/device_memory.ipp>
#include <gpucontainers/detail/memory/memory_report.ipp>
#include <gpucontainers/detail/memory/scratch_block.ipp>
#include <gpucontainers/detail/memory/staging.ipp>
#include <gpucontainers/detail/memory/transfer.ipp>
#include <gpucontainers/detail/memory/unpooled_memory.ipp>
#include <gpucontainers/detail/runtime/block_owner.ipp>
#include <gpucontainers/detail/runtime/call.ipp>
#include <gpucontainers/detail/runtime/default_stream_use.ipp>
#include <gpucontainers/detail/runtime/device.ipp>
#include <gpucontainers/detail/runtime/fence.ipp>
#include <gpucontainers/detail/runtime/labels.ipp>
#include <gpucontainers/detail/runtime/operand.ipp>
#include <gpucontainers/detail/runtime/retire.ipp>
#include <gpucontainers/detail/runtime/state.ipp>
#include <gpucontainers/detail/runtime/stream_faults.ipp>
#include <gpucontainers/detail/runtime/stream_info.ipp>
#include <gpucontainers/detail/runtime/trace.ipp>
