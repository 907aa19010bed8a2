// Everything in the library but interop/.
#pragma once

#include <gpucontainers/algorithm.hpp>
#include <gpucontainers/bit_vector.hpp>
#include <gpucontainers/bounded_soa_vector.hpp>
#include <gpucontainers/bounded_vector.hpp>
#include <gpucontainers/column_major_matrix.hpp>
#include <gpucontainers/device_unique_ptr.hpp>
#include <gpucontainers/device_vector.hpp>
#include <gpucontainers/graph.hpp>
#include <gpucontainers/host_vector.hpp>
#include <gpucontainers/launch.hpp>
#include <gpucontainers/memory/virtual_allocator.hpp>
#include <gpucontainers/mirrored_vector.hpp>
#include <gpucontainers/pinned_vector.hpp>
#include <gpucontainers/pitched_matrix.hpp>
#include <gpucontainers/pitched_volume.hpp>
#include <gpucontainers/ragged_vector.hpp>
#include <gpucontainers/soa_vector.hpp>
#include <gpucontainers/span.hpp>
#include <gpucontainers/universal_vector.hpp>
