#include <gpucontainers/device_vector.hpp>

int halved(int value);

auto slip() { return gpucontainers::by(halved); }
