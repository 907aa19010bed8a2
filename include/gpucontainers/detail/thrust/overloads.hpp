// All the Thrust calls that the library takes. `GPUCONTAINERS_PLAIN_THRUST` leaves them to Thrust.
#pragma once

#include <gpucontainers/detail/runtime/config.hpp>

#if GPUCONTAINERS_CUDA_BACKEND && defined(__CUDACC__) && !defined(GPUCONTAINERS_PLAIN_THRUST)
#include <gpucontainers/detail/thrust/copies.hpp>
#include <gpucontainers/detail/thrust/elementwise.hpp>
#include <gpucontainers/detail/thrust/keyed_reductions.hpp>
#include <gpucontainers/detail/thrust/reductions.hpp>
#include <gpucontainers/detail/thrust/searches.hpp>
#include <gpucontainers/detail/thrust/selections.hpp>
#include <gpucontainers/detail/thrust/sorts.hpp>
#endif
