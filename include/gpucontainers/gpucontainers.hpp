// Everything in the library but interop/.
#pragma once

#include <gpucontainers/algorithm.hpp>
#include <gpucontainers/device_vector.hpp>
#include <gpucontainers/graph.hpp>
#include <gpucontainers/host_vector.hpp>
#include <gpucontainers/memory/virtual_allocator.hpp>
#include <gpucontainers/mirrored_vector.hpp>
#include <gpucontainers/pinned_vector.hpp>
#include <gpucontainers/pitched_matrix.hpp>
#include <gpucontainers/pitched_volume.hpp>
#include <gpucontainers/universal_vector.hpp>
