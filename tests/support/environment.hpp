// What the tests are running on.
#pragma once

#include <gpucontainers/detail/memory/idle_blocks.hpp>

#include <cstdlib>

namespace test {

inline constexpr bool on_gpu = GPUCONTAINERS_CUDA_BACKEND != 0;

/// `tools/run check` bypasses the caches, and the host back end has none of device memory.
inline bool has_caches() { return !gpucontainers::detail::bypasses_caches(); }
inline bool caches_device_memory() { return on_gpu && has_caches(); }

/// The sanitizer presets and `tools/run check` set this.
inline bool is_under_a_checker() { return std::getenv("GPUCONTAINERS_UNDER_CHECKER") != nullptr; }

/// Whether that checker is compute-sanitizer, which makes each CUDA call many times slower.
inline bool is_under_compute_sanitizer() {
#ifdef ON_STAND_IN
  return false;
#else
  return on_gpu && is_under_a_checker();
#endif
}

/// How many of a random test's seeds to run.
inline unsigned seeds_to_run(unsigned all) { return is_under_compute_sanitizer() ? all / 4 : all; }

}  // namespace test
