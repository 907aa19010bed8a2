// Every view that a kernel can be given, and no container. NVRTC compiles this header too.
#pragma once

#include <gpucontainers/detail/core/span.hpp>
#include <gpucontainers/detail/grid/grid_view.hpp>
#include <gpucontainers/detail/structures/bits/bit_view.hpp>
#include <gpucontainers/detail/structures/columns/soa_view.hpp>
#include <gpucontainers/detail/structures/ragged/ragged_view.hpp>
#include <gpucontainers/detail/structures/results/bounded_soa_view.hpp>
#include <gpucontainers/detail/structures/results/bounded_view.hpp>
#include <gpucontainers/detail/structures/results/scalar_view.hpp>
