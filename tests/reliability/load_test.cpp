#include "support/load.hpp"

#include "support/test.hpp"

TEST_CASE("sixteen threads lose nothing and keep nothing") {
  // Checkers slow a program down, and hold on to what it frees.
  const std::size_t operations = test::is_under_a_checker() ? 4'000 : 1'000'000;
  test::load load(400);
  CHECK(load.run(operations / 10) == 0);
  const std::size_t warm = test::resident_bytes();
  CHECK(load.run(operations - operations / 10) == 0);
  CHECK(test::pool_bytes_in_use() == 0);
  CHECK(gc::block_pool::pinned().statistics().in_use == 0);
  const std::size_t at_end = test::resident_bytes();
  MESSAGE(operations, " operations; resident KiB after a tenth: ", warm >> 10U,
          ", at the end: ", at_end >> 10U);
  if (warm == 0) MESSAGE("skipped the check of resident memory, which is unknown here");
  if (warm != 0 && !test::is_under_a_checker()) CHECK(at_end < warm + (8U << 20U));
}
