// The kinds of memory that a container can live in. The back ends name them too.
#pragma once

#include <gpucontainers/runtime/detail/memory_space.hpp>
