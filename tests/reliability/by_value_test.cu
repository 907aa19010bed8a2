// A container of managed memory in a kernel. This file is a program of its own, since nothing runs
// on the device after a trap.
#include <memory>

#include "support/test.hpp"

namespace {

using vector = gc::universal_vector<int>;
using matrix = gc::pitched_matrix<int, gc::managed_allocator<int>>;

__global__ void write_through(vector* v, matrix* m) { (*v)[0] = (*m)(0, 0) = 7; }
__global__ void read_copy(const vector v, int* to) { *to = v[0]; }
__global__ void write_copy(vector v) { v[0] = 7; }
__global__ void write_copy(matrix m) { m(0, 0) = 7; }

}  // namespace

TEST_CASE("a pointer to a container reaches its elements, and a const copy can be read") {
  const auto v = std::allocate_shared<vector>(gc::managed_allocator<vector>(), 2);
  const auto m = std::allocate_shared<matrix>(gc::managed_allocator<matrix>(), 1, 1);
  write_through<<<1, 1>>>(v.get(), m.get());
  v->synchronize();
  read_copy<<<1, 1>>>(*v, v->data().get() + 1);
  v->synchronize();
  CHECK(*v == test::ints{7, 7});
  CHECK((*m)(0, 0) == 7);
}

TEST_CASE("a write to a copied vector stops the kernel" * doctest::test_suite("vector")) {
  const vector v(1);
  write_copy<<<1, 1>>>(v);
  CHECK_THROWS_AS(v.synchronize(), gc::cuda_error);
}

TEST_CASE("a write to a copied matrix stops the kernel" * doctest::test_suite("matrix")) {
  const matrix m(1, 1);
  write_copy<<<1, 1>>>(m);
  CHECK_THROWS_AS(m.synchronize(), gc::cuda_error);
}
