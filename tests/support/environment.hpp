// What the tests are running on.
#pragma once

#include <cstdlib>
#include <gpucontainers/runtime/config.hpp>

namespace test {

inline constexpr bool on_gpu = GPUCONTAINERS_CUDA_BACKEND != 0;

/// The sanitizer presets and `tools/run check` set this.
inline bool is_under_a_checker() { return std::getenv("GPUCONTAINERS_UNDER_CHECKER") != nullptr; }

}  // namespace test
