// Exchanging memory with PyTorch, CuPy and others, without a copy. Needs <dlpack/dlpack.h>.
#pragma once

#include <gpucontainers/interop/dlpack_export.hpp>
#include <gpucontainers/interop/dlpack_import.hpp>
