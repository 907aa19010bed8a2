#include <gpucontainers/detail/core/span.hpp>

#include <vector>

void launch(gpucontainers::device_span<int> values);

void pass(std::vector<int>& values) { launch(values); }
