// Hints about how managed memory will be used.
#pragma once

#include <gpucontainers/detail/runtime/namespace.hpp>

#include <cstdint>

namespace gpucontainers {

/// They change where pages live, never what a program computes.
enum class memory_advice : std::uint8_t {
  none,                ///< Withdraws all the others.
  read_mostly,         ///< Each side that reads a page keeps a copy of it.
  prefer_device,       ///< Pages stay on the container's GPU where they can.
  prefer_host,         ///< Pages stay on the host where they can.
  accessed_by_device,  ///< The GPU reaches pages wherever they are, without a fault.
  accessed_by_host,    ///< The CPU reaches pages wherever they are, if the hardware allows.
};

}  // namespace gpucontainers
