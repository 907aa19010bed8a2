// A file that was built for another GPU is linked in ahead of one that was built for this.
#include "neighbours/architectures.hpp"

#include <doctest/doctest.h>

TEST_CASE("each file runs its own kernels") {
  CHECK(own_architecture::first_wrong_step() == 0);
  CHECK(own_architecture::builds_and_ends_objects());
}

TEST_CASE("containers pass between the files") {
  CHECK(own_architecture::total_of(other_architecture::make_vector()) == 6);
}
