// What each of three shared objects offers. They hide all their other symbols.
#pragma once

#include <gpucontainers/gpucontainers.hpp>

struct parcel {
  gpucontainers::device_vector<int> pooled;
  gpucontainers::device_vector<int, gpucontainers::virtual_allocator<int>> mapped;
  gpucontainers::pinned_vector<int> pinned;
};

struct shared_object {
  void (*append)(parcel&, std::size_t count, int value);
  void (*empty)(parcel&);
};

__attribute__((visibility("default"))) shared_object first_object();
__attribute__((visibility("default"))) shared_object second_object();
/// Exports nothing else.
__attribute__((visibility("default"))) shared_object separate_object();
