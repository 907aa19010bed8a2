#include <gpucontainers/detail/memory/staging_block.hpp>
#include <gpucontainers/detail/runtime/os.hpp>

#ifdef __linux__
#include <sched.h>
#endif

#include <thread>

#include "support/slow_work.hpp"
#include "support/test.hpp"

using test::ints;

namespace {

/// Enough to be staged both ways.
constexpr std::size_t least = test::least_staged_download;

bool has_staged() { return gc::detail::staging_block::at(0).is_pinned(); }

}  // namespace

#ifdef __linux__
// First, while the number of threads has not been set.
TEST_CASE("a thread that is pinned to one core starts no others") {
  std::thread([] {
    CHECK(gc::transfer_threads() <= 12);
    cpu_set_t one_core{};
    CPU_SET(static_cast<std::size_t>(sched_getcpu()), &one_core);
    CHECK(sched_setaffinity(0, sizeof one_core, &one_core) == 0);
    CHECK(gc::detail::os::usable_cores() == 1);
    CHECK(gc::transfer_threads() == 0);
    gc::release_staging_memory();
    CHECK(gc::to_device(ints(least, 1)).back() == 1);
    CHECK_FALSE(has_staged());
  }).join();
}
#endif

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

TEST_CASE("more transfers at once than there are blocks") {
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

TEST_CASE("a staged transfer does not wait for another stream") {
  gc::set_transfer_threads(16);
  const gc::stream own(gc::non_blocking);
  const gc::stream other(gc::non_blocking);
  // With the driver's table of streams nearly full, making one more waits for the device.
  const std::vector<gc::stream> crowd(28);
  const ints source = test::iota(2 * least);
  gc::device_vector<int> v(own, source.size());
  const test::held_stream held(other);
  v = source;
  CHECK((gc::to_host(v) == source));
  CHECK(test::is_still_held(other));
}

TEST_CASE("a range of which only parts are pinned is copied both ways") {
  gc::set_transfer_threads(4);
  const gc::stream stream;
  for (const std::size_t count : {std::size_t{3000}, least / 6 * 6 + 6}) {
    const ints expected = test::iota(count);
    ints host = expected;
    for (const std::size_t first : {std::size_t{0}, std::size_t{1}}) {
      CAPTURE(count);
      CAPTURE(first);
      const gc::scoped_pin front(host.data() + first, 1024 - first);
      const auto round_trip = [&](auto container) {
        gc::copy(host, container);
        std::fill(host.begin(), host.end(), 0);
        gc::copy(container, host);
        CHECK((host == expected));
      };
      round_trip(gc::device_vector<int>(count));
      round_trip(gc::device_vector<int>(stream, count));
      round_trip(gc::pitched_matrix<int>(6, count / 6, gc::pitched_allocator<int>(512)));
      if (count < least) round_trip(gc::pitched_matrix<int>(stream, count / 3, 3));
    }
  }
}

TEST_CASE("a large transposed view is downloaded whole") {
  gc::set_transfer_threads(4);
  constexpr std::size_t cols = 1501;
  for (const std::size_t rows :
       {test::least_staged_download / cols, test::least_staged_download / cols + 1}) {
    const test::ints cells = test::iota(rows * cols);
    gc::pitched_matrix<int> m(rows, cols);
    gc::copy(cells, m);
    test::ints turned(cells.size());
    gc::copy(m.view().transposed(), turned);
    std::size_t wrong = 0;
    for (std::size_t i = 0; i < cells.size(); ++i)
      wrong += turned[i] != cells[i % rows * cols + i / rows] ? 1U : 0U;
    CHECK(wrong == 0);
  }
}
