#include "linking/shared_object.hpp"
#include "support/test.hpp"

TEST_CASE("two shared objects and the program have the same pools and exceptions") {
  const gc::stream stream;
  parcel all;
  all.pooled.set_stream(stream);
  const gc::activity before = gc::thread_activity();
  first_object().append(all, 1, 1);
  second_object().append(all, 2, 2);
  CHECK((gc::thread_activity() - before).transfers > 0);
  CHECK(all.pooled == test::ints{1, 2, 2});
  CHECK(all.mapped == all.pinned);
  CHECK(test::pool_bytes_in_use() == 3 * sizeof(int));
  CHECK_THROWS_AS(second_object().append(all, std::size_t{1} << 58U, 0), gc::out_of_memory);
  first_object().empty(all);
  CHECK(test::pool_bytes_in_use() == 0);
  CHECK(gc::block_pool::pinned().statistics().in_use == 0);
}

TEST_CASE("so has an object that exports no symbol of ours") {
  const gc::stream stream;
  for (const bool is_ordered : {false, true}) {
    CAPTURE(is_ordered);
    parcel all;
    if (is_ordered) all.pooled.set_stream(stream);
    first_object().append(all, 3, 1);
    CHECK(test::pool_bytes_in_use() == 3 * sizeof(int));
    separate_object().append(all, 1000, 2);
    CHECK(test::pool_bytes_in_use() == 1003 * sizeof(int));
    CHECK(gc::block_pool::pinned().statistics().in_use == 1003 * sizeof(int));
    CHECK(all.pooled == all.pinned);
    all = {};
    CHECK(test::pool_bytes_in_use() == 0);
    CHECK(gc::block_pool::pinned().statistics().in_use == 0);
  }
}
