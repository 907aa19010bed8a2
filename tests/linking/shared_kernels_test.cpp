#include "linking/shared_kernels.hpp"

#include <doctest/doctest.h>

TEST_CASE("each shared object's kernels go to its own CUDA runtime") {
  CHECK(run_signed_kernels());
  CHECK(run_unsigned_kernels());
}
