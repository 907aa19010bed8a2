#include <gpucontainers/pitched_matrix.hpp>

void misuse(cudaStream_t stream) { gpucontainers::pitched_matrix<int> m(4, 4, 1, stream); }
