// Everything in the library.
#pragma once

#include <gpucontainers/device_vector.hpp>
