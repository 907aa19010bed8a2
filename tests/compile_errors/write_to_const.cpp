#include <gpucontainers/detail/core/span.hpp>

void write(gpucontainers::device_span<const int> values) { values[0] = 1; }
