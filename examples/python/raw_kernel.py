"""Compiles a kernel that takes the library's views with CuPy, and runs it on a C++ matrix."""

import sys
from pathlib import Path

import pitched

try:
    pitched.bytes_in_use()
    import cupy
    import numpy
except (RuntimeError, ImportError) as error:
    print(f"skipped: needs cupy: {error}")
    sys.exit(77)

# With the wheel installed, this is gpucontainers.get_include().
INCLUDE = Path(__file__).resolve().parents[2] / "include"

SOURCE = """
#include <gpucontainers/views.hpp>

namespace gc = gpucontainers;

extern "C" __global__ void add_to_rows(gc::matrix_view<float> m, const float* first, size_t count) {
  const gc::device_span<const float> offsets(first, count);
  const size_t row = blockIdx.x;
  for (size_t col = threadIdx.x; col < m.cols(); col += blockDim.x) m(row, col) += offsets[row];
}
"""

add_to_rows = cupy.RawKernel(SOURCE, "add_to_rows", options=("-std=c++17", f"-I{INCLUDE}"))

matrix = pitched.Matrix(2, 3)
matrix.fill(1)
# CuPy passes an array of one NumPy record by value.
view = numpy.frombuffer(matrix.view, dtype=[("bytes", "u1", len(matrix.view))])
with cupy.cuda.ExternalStream(matrix.stream):
    offsets = cupy.array([10, 20], dtype="float32")
    add_to_rows((2,), (32,), (view, offsets, numpy.uint64(offsets.size)))

print(matrix.values())
assert matrix.values() == [11, 11, 11, 21, 21, 21]
