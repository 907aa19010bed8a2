// What the manual's snippets use without declaring it.
#pragma once

#include <gpucontainers/gpucontainers.hpp>
#include <gpucontainers/interop/mdspan.hpp>

#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>

#include <cuda/std/functional>
#include <iostream>
#include <iterator>
#include <list>
#include <vector>

namespace gc = gpucontainers;

namespace context {

struct particle {
  int cell;
  float mass;
};

extern gc::stream stream;
extern gc::device_vector<float> a, b, v;
extern gc::pinned_vector<float> pinned;
extern gc::pitched_matrix<float> m;
extern std::vector<float> std_vector;
extern std::list<float> std_list;
extern std::istream& in;
extern float* pointer;
extern uchar3* pixels;
extern std::size_t n, count, expected, planes, rows, cols, pitch_in_bytes;
extern unsigned blocks, threads;

__global__ void scale(gc::device_span<float> values);
__global__ void kernel(gc::appender<float> out);

}  // namespace context
