// Spans of device, pinned, managed and host memory, and pinning a host range.
#pragma once

#include <gpucontainers/detail/core/scoped_pin.hpp>
#include <gpucontainers/detail/core/span.hpp>
#include <gpucontainers/detail/thrust/policy.hpp>
