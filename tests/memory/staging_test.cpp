#include <thread>

#include "support/slow_work.hpp"
#include "support/test.hpp"

using test::ints;

namespace {

/// Enough to be staged both ways.
constexpr std::size_t least = test::least_staged_download;

bool has_staged() {
  gc::detail::staging_lane& lane = gc::detail::staging_lane::at(0);
  return lane.block(0) != nullptr;
}

}  // namespace

TEST_CASE("staged transfers arrive whole, at any size and thread count") {
  for (const unsigned threads : {2U, 5U, 16U}) {
    gc::set_transfer_threads(threads);
    for (const std::size_t count : {least, least + 1, 2 * least + 12345}) {
      CAPTURE(threads);
      CAPTURE(count);
      const ints source = test::iota(count, static_cast<int>(threads));
      const gc::device_vector<int> v = source;
      CHECK((test::values(v) == source));
      ints back(count + 2, -1);
      gc::copy(v, gc::host_span<int>(back.data() + 1, count));
      CHECK(std::equal(source.begin(), source.end(), back.begin() + 1));
      CHECK(back.front() + back.back() == -2);
    }
  }
}

TEST_CASE("staging is left out where it would not win, or is turned off") {
  gc::release_staging_memory();
  gc::set_transfer_threads(4);
  CHECK(gc::to_device(ints(test::least_staged_upload - 1, 1)).back() == 1);
  gc::set_transfer_threads(0);
  CHECK(gc::to_device(ints(least, 1)).back() == 1);
  CHECK_FALSE(has_staged());
  gc::set_transfer_threads(4);
  CHECK(gc::to_device(ints(least, 1)).back() == 1);
  CHECK(has_staged());
  CHECK_THROWS_AS(gc::set_transfer_threads(17), std::invalid_argument);
  CHECK(gc::transfer_threads() == 4);
}

TEST_CASE("a staged transfer stays behind its stream's earlier work") {
  gc::set_transfer_threads(4);
  const gc::stream stream(gc::non_blocking);
  gc::device_vector<int> v(stream, least);
  const ints twos(least, 2);
  test::fill_late(stream, v.data().get(), 10, 1);
  v = twos;
  CHECK(v[0] == 2);
  test::fill_late(stream, v.data().get(), 10, 3);
  CHECK(gc::to_host(v)[0] == 3);
}

TEST_CASE("more transfers at once than there are lanes") {
  gc::set_transfer_threads(16);
  std::atomic<int> mistakes{0};
  std::vector<std::thread> threads(4);
  for (std::size_t id = 0; id < threads.size(); ++id) {
    threads[id] = std::thread([&mistakes, id] {
      const gc::stream stream(gc::non_blocking);
      const ints source = test::iota(least, static_cast<int>(id));
      mistakes += gc::to_host(gc::to_device(stream, source)) != source ? 1 : 0;
    });
  }
  for (std::thread& thread : threads) thread.join();
  CHECK(mistakes == 0);
}
