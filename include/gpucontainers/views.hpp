// Every view that a kernel can be given, and no container. NVRTC compiles this header too.
#pragma once

#include <gpucontainers/view/bit_view.hpp>
#include <gpucontainers/view/bounded_view.hpp>
#include <gpucontainers/view/grid_view.hpp>
#include <gpucontainers/view/ragged_view.hpp>
#include <gpucontainers/view/scalar_view.hpp>
#include <gpucontainers/view/soa_view.hpp>
#include <gpucontainers/view/span.hpp>
