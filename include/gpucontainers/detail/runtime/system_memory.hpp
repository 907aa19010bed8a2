// What the operating system has: cores, memory, and ranges of addresses with pages behind them.
#pragma once

#ifdef _WIN32
#include <gpucontainers/detail/runtime/os/windows.hpp>
#else
#include <gpucontainers/detail/runtime/os/posix.hpp>
#endif
