// What a plug-in offers to the program that loads it.
#pragma once

#include <gpucontainers/device_vector.hpp>
#include <gpucontainers/pinned_vector.hpp>

#include <memory>

struct plug_in {
  using vector = gpucontainers::device_vector<int>;

  std::unique_ptr<vector> (*make)(gpucontainers::stream_ref stream);
  void (*download)(const vector& from, gpucontainers::pinned_vector<int>& to);
  void (*grow)(vector& values);
  void (*write_first)(vector& values);
  const std::error_category* errors;
};
