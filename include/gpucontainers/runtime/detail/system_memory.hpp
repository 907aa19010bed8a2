// The operating system's memory: how much there is, and ranges of addresses with pages behind them.
#pragma once

#ifdef _WIN32
#include <gpucontainers/runtime/detail/os/windows.hpp>
#else
#include <gpucontainers/runtime/detail/os/posix.hpp>
#endif
