// A mirror that one statement both overwrites and reads.
#include "support/slow_work.hpp"
#include "support/test.hpp"

using mirror = gc::mirrored_vector<int>;
using test::ints;

namespace {

/// Its newest values are {1, 2, 3}, on the host alone.
mirror edited() {
  mirror result(3);
  result.upload();
  gc::copy(ints{1, 2, 3}, result.host_write());
  return result;
}

}  // namespace

// The comma fixes the order that a function's arguments leave open.
TEST_CASE("a read after an overwrite in one statement throws, and the edits are kept") {
  mirror m = edited();
  SUBCASE("on that side") {
    CHECK_THROWS_AS((m.device_overwrite(), m.device_read()), std::logic_error);
  }
  SUBCASE("on the other") {
    CHECK_THROWS_AS((m.device_overwrite(), m.host_read()), std::logic_error);
  }
  SUBCASE("of a part") {
    CHECK_THROWS_AS((m.device_overwrite(1, 2), m.device_write(0, 2)), std::logic_error);
  }
  SUBCASE("with edits of the device") {
    m.device_write();
    CHECK_THROWS_AS((m.host_overwrite(), m.host_read()), std::logic_error);
  }
  SUBCASE("after two") {
    CHECK_THROWS_AS((m.device_overwrite(), m.host_overwrite(), m.upload()), std::logic_error);
  }
  SUBCASE("by a copy") { CHECK_THROWS_AS((m.device_overwrite(), mirror(m)), std::logic_error); }
  CHECK(gc::to_host(m.device_read()) == ints{1, 2, 3});
  CHECK(gc::to_host(m.host_read()) == ints{1, 2, 3});
}

TEST_CASE("a value that was still to be filled in is kept too") {
  mirror m(2, 7);
  CHECK_THROWS_AS((m.device_overwrite(), m.device_read()), std::logic_error);
  CHECK(gc::to_host(m.device_read()) == ints{7, 7});
}

TEST_CASE("a read that needs nothing discarded is right") {
  mirror m = edited();
  const auto first = (m.device_overwrite(1, 2), m.device_read(0, 1));
  CHECK(first[0] == 1);
  m = edited();
  const auto target = (m.device_read(), m.device_overwrite());
  CHECK(gc::to_host(target) == ints{1, 2, 3});
  CHECK(gc::to_host((m.device_overwrite(), m.device_read())) == ints{1, 2, 3});
}

TEST_CASE("an overwrite alone moves nothing, and what it discarded stays discarded") {
  mirror m = edited();
  const std::size_t before = m.transferred_bytes();
  gc::fill(m.device_overwrite(), 9);
  CHECK(gc::to_host(m.device_read()) == ints(3, 9));
  CHECK(m.transferred_bytes() == before);
  m = edited();
  CHECK((m.device_overwrite(), m = ints{4}, m.host_read())[0] == 4);
}

TEST_CASE("a mirror's synchronize follows the default stream's earlier work") {
  const gc::stream stream;
  const mirror m(stream, 3);
  gc::pinned_vector<int> flag(1);
  test::fill_late({}, flag.data(), 1, 5);
  m.synchronize();
  CHECK(*flag.data() == 5);
}
