// The library's version. CMake, the Conan recipe and the wheel read it here.
#pragma once

#define GPUCONTAINERS_VERSION_MAJOR 0
#define GPUCONTAINERS_VERSION_MINOR 4
#define GPUCONTAINERS_VERSION_PATCH 0

/// One number that rises with each release: 1.2.3 is 1002003.
#define GPUCONTAINERS_VERSION                                                   \
  (GPUCONTAINERS_VERSION_MAJOR * 1000000 + GPUCONTAINERS_VERSION_MINOR * 1000 + \
   GPUCONTAINERS_VERSION_PATCH)
