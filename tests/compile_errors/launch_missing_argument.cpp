#include <gpucontainers/launch.hpp>

void kernel(int first, int second);

void misuse() { gpucontainers::launch({1, 1}, kernel, 1); }
