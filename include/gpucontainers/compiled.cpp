// The library's runtime, for a program whose files define GPUCONTAINERS_COMPILED. Compile it once,
// with any C++17 host compiler. The CMake target gpucontainers::compiled does both.
#ifndef GPUCONTAINERS_COMPILED
#define GPUCONTAINERS_COMPILED
#endif

#include <gpucontainers/detail/runtime.ipp>
