// The library's runtime, for a program whose files define GPUCONTAINERS_COMPILED. Compile it once,
// with any C++17 host compiler. The CMake target gpucontainers::compiled does both.
#ifndef GPUCONTAINERS_COMPILED
#define GPUCONTAINERS_COMPILED
#endif

#include <gpucontainers/detail/memory/host_memory.ipp>
#include <gpucontainers/detail/memory/mapped_range.ipp>
#include <gpucontainers/detail/memory/recorded_graph.ipp>
#include <gpucontainers/detail/runtime.ipp>
#include <gpucontainers/detail/runtime/checked/life_words.ipp>
#include <gpucontainers/detail/runtime/checked/use_log.ipp>
