// Everything in the library.
#pragma once

#include <gpucontainers/algorithm.hpp>
#include <gpucontainers/device_vector.hpp>
#include <gpucontainers/host_vector.hpp>
#include <gpucontainers/pinned_vector.hpp>
#include <gpucontainers/universal_vector.hpp>
