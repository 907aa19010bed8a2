// What the operating system has: cores, memory, and ranges of addresses with pages behind them.
#pragma once

#ifdef _WIN32
#include <gpucontainers/runtime/detail/os/windows.hpp>
#else
#include <gpucontainers/runtime/detail/os/posix.hpp>
#endif
