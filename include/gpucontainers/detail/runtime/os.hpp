// What the operating system has: cores, memory, ranges of addresses, and loaded modules.
#pragma once

#ifdef _WIN32
#include <gpucontainers/detail/runtime/os/windows.hpp>
#else
#include <gpucontainers/detail/runtime/os/posix.hpp>
#endif
