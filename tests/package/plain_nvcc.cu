// Built by nvcc with no flags, both as a .cu file and as a .cpp file. Its fill needs a kernel in
// the first, and must do without in the second.
#include <gpucontainers/gpucontainers.hpp>

double third_of_three() { return gpucontainers::device_vector<double>(3, 0.1)[2]; }
