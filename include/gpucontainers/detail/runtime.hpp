// The runtime: all of the library that depends on no type and on none of a file's settings.
//
// The headers below declare it, and the .ipp files beside them hold its bodies. By default those
// are included too. With GPUCONTAINERS_COMPILED they are built once, from compiled.cpp.
#pragma once

#include <gpucontainers/detail/runtime/fault.hpp>
#include <gpucontainers/detail/runtime/memory_space.hpp>
#include <gpucontainers/detail/runtime/stream_info.hpp>
#include <gpucontainers/detail/runtime/utility.hpp>

#ifndef __CUDACC_RTC__
#include <gpucontainers/detail/memory/copy_method.hpp>
#include <gpucontainers/detail/memory/memory_report.hpp>
#include <gpucontainers/detail/memory/pools.hpp>
#include <gpucontainers/detail/memory/scratch_block.hpp>
#include <gpucontainers/detail/memory/staging.hpp>
#include <gpucontainers/detail/memory/transfer.hpp>
#include <gpucontainers/detail/runtime/block_owner.hpp>
#include <gpucontainers/detail/runtime/call.hpp>
#include <gpucontainers/detail/runtime/checked/checks.hpp>
#include <gpucontainers/detail/runtime/labels.hpp>
#include <gpucontainers/detail/runtime/nvtx.hpp>
#include <gpucontainers/detail/runtime/recording.hpp>
#include <gpucontainers/detail/runtime/retire.hpp>
#include <gpucontainers/detail/runtime/stream_faults.hpp>
#include <gpucontainers/detail/runtime/stream_record.hpp>
#include <gpucontainers/detail/runtime/thread_state.hpp>
#include <gpucontainers/detail/runtime/thresholds.hpp>

#ifndef GPUCONTAINERS_COMPILED
#include <gpucontainers/detail/runtime.ipp>
#ifdef GPUCONTAINERS_CHECKED
#include <gpucontainers/detail/runtime/checked/life_words.ipp>
#include <gpucontainers/detail/runtime/checked/use_log.ipp>
#endif
#endif
#endif
