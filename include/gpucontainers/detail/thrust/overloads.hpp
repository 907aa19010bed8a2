// All the Thrust calls that the library takes. `GPUCONTAINERS_PLAIN_THRUST` leaves running them to
// Thrust, and only orders them.
#pragma once

#include <gpucontainers/detail/runtime/config.hpp>

#if GPUCONTAINERS_CUDA_BACKEND && defined(__CUDACC__)
#include <gpucontainers/detail/thrust/cross_system.hpp>
#include <gpucontainers/detail/thrust/routing.hpp>

#ifndef GPUCONTAINERS_PLAIN_THRUST
#include <gpucontainers/detail/thrust/binary_searches.hpp>
#include <gpucontainers/detail/thrust/copies.hpp>
#include <gpucontainers/detail/thrust/elementwise.hpp>
#include <gpucontainers/detail/thrust/keyed_reductions.hpp>
#include <gpucontainers/detail/thrust/partitions.hpp>
#include <gpucontainers/detail/thrust/reductions.hpp>
#include <gpucontainers/detail/thrust/searches.hpp>
#include <gpucontainers/detail/thrust/selections.hpp>
#include <gpucontainers/detail/thrust/sorts.hpp>
#endif
#endif
