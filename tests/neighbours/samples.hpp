// The types that every_call.hpp asks for. A file may include this inside a namespace.
#pragma once

struct sample {
  int value;

  GPUCONTAINERS_HOST_DEVICE sample operator+(const sample& other) const {
    return {value + other.value};
  }
  GPUCONTAINERS_HOST_DEVICE bool operator<(const sample& other) const {
    return value < other.value;
  }
  GPUCONTAINERS_HOST_DEVICE bool operator==(const sample& other) const {
    return value == other.value;
  }
};

struct is_odd {
  GPUCONTAINERS_HOST_DEVICE bool operator()(const sample& each) const {
    return each.value % 2 != 0;
  }
};

struct doubled {
  GPUCONTAINERS_HOST_DEVICE sample operator()(const sample& each) const { return {2 * each.value}; }
};
