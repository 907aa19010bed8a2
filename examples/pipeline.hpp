// Upload, compute and download overlapped through two buffers. No events appear: each call orders
// itself with the streams of the ranges that it touches.
#pragma once

#include <gpucontainers/gpucontainers.hpp>

#include <algorithm>

/// Queues `output[i] = op(input[i])`. `input` and `output` should each have a stream of their own.
template <class T, class Op>
void run_pipeline(const gpucontainers::pinned_vector<T>& input,
                  gpucontainers::pinned_vector<T>& output, std::size_t chunk, Op op) {
  namespace gc = gpucontainers;
  const gc::stream lanes[2];
  gc::device_vector<T> buffers[2] = {{lanes[0], chunk, gc::no_init},
                                     {lanes[1], chunk, gc::no_init}};
  for (std::size_t offset = 0; offset < input.size(); offset += chunk) {
    const std::size_t count = std::min(chunk, input.size() - offset);
    const auto part = buffers[offset / chunk % 2].view().first(count);
    gc::copy(input.view().subspan(offset, count), part);
    gc::transform(part, part, op);
    gc::copy(part, output.view().subspan(offset, count));
  }
}
