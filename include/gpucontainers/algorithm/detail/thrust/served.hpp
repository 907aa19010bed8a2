// All the Thrust calls that the library takes. `GPUCONTAINERS_PLAIN_THRUST` leaves them to Thrust.
#pragma once

#include <gpucontainers/runtime/config.hpp>

#if GPUCONTAINERS_CUDA_BACKEND && defined(__CUDACC__) && !defined(GPUCONTAINERS_PLAIN_THRUST)
#include <gpucontainers/algorithm/detail/thrust/served_copies.hpp>
#include <gpucontainers/algorithm/detail/thrust/served_elementwise.hpp>
#include <gpucontainers/algorithm/detail/thrust/served_keyed_reductions.hpp>
#include <gpucontainers/algorithm/detail/thrust/served_reductions.hpp>
#include <gpucontainers/algorithm/detail/thrust/served_searches.hpp>
#include <gpucontainers/algorithm/detail/thrust/served_selections.hpp>
#include <gpucontainers/algorithm/detail/thrust/served_sorts.hpp>
#endif
