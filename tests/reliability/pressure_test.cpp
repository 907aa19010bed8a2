// Memory that is short, and memory that others need.
#include <algorithm>
#include <list>
#include <optional>

#include "support/every_container.hpp"
#include "support/slow_work.hpp"

namespace {

using gc::detail::threshold::mebibyte;
using bytes = gc::device_vector<char>;

constexpr std::size_t gibibyte = 1024 * mebibyte;
const auto whole_gpu = doctest::test_suite("whole GPU");

std::size_t free_bytes() { return gc::detail::backend::free_device_bytes(); }

bool fits_outside_the_pool(std::size_t size) {
  void* const block = gc::detail::backend::try_allocate_device(size);
  gc::detail::backend::free_device(block);
  return block != nullptr;
}

bool is_idle_under_an_eighth() {
  const gc::pool_statistics now = gc::device_pool::current().statistics();
  const std::size_t idle = now.reserved - now.in_use;
  return idle <= (idle + free_bytes()) / 8;
}

/// Takes all but `left` of the device's memory.
class leaving {
 public:
  explicit leaving(std::size_t left) {
    gc::device_pool::current().release();
    taken_.resize(free_bytes() - left, gc::no_init);
  }

 private:
  gc::device_vector<char, gc::device_malloc_allocator<char>> taken_;
};

}  // namespace

TEST_CASE("what a large vector frees is there for cudaMalloc" * whole_gpu) {
  const std::size_t all = free_bytes();
  static_cast<void>(bytes(all / 8 * 5, gc::no_init));
  CHECK(fits_outside_the_pool(all / 2));

  const gc::stream stream;
  static_cast<void>(bytes(stream, all / 8 * 5, gc::no_init));
  static_cast<void>(bytes(1));
  CHECK(fits_outside_the_pool(all / 2));
}

TEST_CASE("a blocking free gives back what was freed on a stream that nobody waited for" *
          whole_gpu) {
  const leaving little(gibibyte);
  const gc::stream stream(gc::non_blocking);
  static_cast<void>(bytes(stream, gibibyte / 2, gc::no_init));
  static_cast<void>(bytes(1));
  CHECK(is_idle_under_an_eighth());
}

TEST_CASE("many idle blocks stay under an eighth, and leave no fragments" * whole_gpu) {
  const leaving little(4 * gibibyte);
  std::list<bytes> all;
  for (int i = 0; i < 900; ++i) all.emplace_back(4 * mebibyte, gc::no_init);
  int number = 0;
  all.remove_if([&](const bytes& /*each*/) { return number++ % 8 != 0; });
  CHECK(is_idle_under_an_eighth());
  const gc::pool_statistics now = gc::device_pool::current().statistics();
  const std::size_t idle = now.reserved - now.in_use;
  CHECK(bytes(2 * gibibyte, gc::no_init).size() == 2 * gibibyte);
  CHECK(bytes(idle + free_bytes() - 16 * mebibyte, gc::no_init).size() > 3 * gibibyte);
}

TEST_CASE("the end of a scope gives back what its temporaries left" * whole_gpu) {
  const leaving little(gibibyte);
  {
    const gc::stream_scope scope;
    for (std::size_t size = mebibyte; size < 200 * mebibyte; size += size / 3) {
      static_cast<void>(bytes(size, gc::no_init));
    }
    CHECK(is_idle_under_an_eighth() == !test::has_caches());
  }
  CHECK(is_idle_under_an_eighth());
}

TEST_CASE("a wait for a stream gives idle memory back, and waits for no other" * whole_gpu *
          doctest::skip(!test::has_caches())) {
  const leaving little(gibibyte);
  const gc::stream other(gc::non_blocking);
  const gc::stream streams[] = {gc::stream(), gc::stream(gc::non_blocking)};
  for (const gc::stream& stream : streams) {
    for (const bool is_made_blocking : {false, true}) {
      for (const bool waits_by_container : {false, true}) {
        CAPTURE(is_made_blocking);
        CAPTURE(waits_by_container);
        const bytes kept(stream, 100, gc::no_init);
        std::vector<bytes> all;
        all.reserve(8);
        while (all.size() < 8) {
          all.push_back(is_made_blocking ? bytes(48 * mebibyte, gc::no_init)
                                         : bytes(stream, 48 * mebibyte, gc::no_init));
          all.back().set_stream(stream);
        }
        const test::held_stream held(other);
        all.clear();
        waits_by_container ? kept.synchronize() : stream.synchronize();
        CHECK(is_idle_under_an_eighth());
        CHECK(test::is_still_held(other));
      }
    }
  }
}

TEST_CASE("a wait looks at idle memory only once enough has been freed" * whole_gpu *
          doctest::skip(!test::has_caches())) {
  constexpr std::size_t enough = gc::detail::threshold::little_idle_bytes;
  const gc::stream stream(gc::non_blocking);
  const leaving little(4 * enough);
  const auto reserved_after_freeing = [&](std::size_t size) {
    bytes block(size, gc::no_init);
    block.set_stream(stream);
    block = bytes(stream);
    stream.synchronize();
    return gc::device_pool::current().statistics().reserved;
  };
  static_cast<void>(reserved_after_freeing(enough));  // Starts the count again.
  gc::device_pool::current().release();
  stream.synchronize();
  CHECK(reserved_after_freeing(enough - 2 * mebibyte) >= enough - 2 * mebibyte);
  CHECK(reserved_after_freeing(enough) < enough);
}

TEST_CASE("a large free sees memory that was taken a moment ago" * whole_gpu) {
  for (const std::size_t size : {gc::detail::threshold::fresh_query_bytes - 2 * mebibyte,
                                 gc::detail::threshold::fresh_query_bytes}) {
    std::optional<bytes> block(std::in_place, size, gc::no_init);
    const leaving little(gibibyte);
    block.reset();
    CHECK(is_idle_under_an_eighth());
  }
}

TEST_CASE("a blocking call gives back scratch memory that is too large to keep" * whole_gpu) {
  const leaving little(gibibyte);
  const gc::detail::bound_stream blocking = gc::detail::bound_stream{}.bound();
  gc::detail::run_call(
      blocking, [&] { const gc::detail::device_scratch<char> scratch(blocking, gibibyte / 2); });
  CHECK(is_idle_under_an_eighth());
}

TEST_CASE("when memory is short a block is exact, and each source yields to the other" *
          whole_gpu) {
  const leaving little(gibibyte);
  const gc::stream stream;
  gc::device_pool& pool = gc::device_pool::current();
  constexpr std::size_t size = 514 * mebibyte;
  for (int round = 0; round < 2; ++round) {
    static_cast<void>(bytes(stream, size, gc::no_init));
    static_cast<void>(bytes(stream, 100, gc::no_init));
    const bytes v(size, gc::no_init);
    CHECK(pool.statistics().reserved - gc::detail::backend::reserved_bytes(pool.get()) == size);
    pool.set_retention_limit(2 * gibibyte);
  }
  pool.set_retention_limit(SIZE_MAX);
}

TEST_CASE("growth stays amortised once doubling no longer fits" * whole_gpu) {
  const leaving little(gibibyte);
  const gc::stream stream;
  for (bytes v : {bytes(), bytes(stream)}) {
    v.resize(400 * mebibyte, gc::no_init);
    v.push_back(1);
    CHECK(v.capacity() > 450 * mebibyte);
    CHECK(v.back() == 1);
  }
}

TEST_CASE("a matrix that fills the memory can shrink" * whole_gpu) {
  const leaving little(256 * mebibyte);
  constexpr std::size_t side = 7000;
  gc::pitched_matrix<int> m(side, side, gc::no_init);
  const test::ints numbers = test::iota(side);
  gc::copy(numbers, m.col(5));
  m.resize(side - 1, side);
  m.resize(side - 2, side - 100);
  CHECK(m.pitch() == gc::pitched_matrix<int>(1, side - 100).pitch());
  CHECK(gc::to_host(m.col(5)) == test::iota(side - 2));
}

// The stand-in's devices have too few pages.
#ifndef ON_STAND_IN
TEST_CASE("ten thousand virtual vectors fit, and any of them can fill the device" * whole_gpu) {
  gc::device_pool::current().release();
  std::vector<test::virtual_vector> all(std::min<std::size_t>(10'000, free_bytes() / 4 / mebibyte));
  for (auto& each : all) each.push_back(7);
  const std::size_t most = free_bytes() / 100 * 95 / sizeof(int);
  const auto fills_in_place = [&](test::virtual_vector& v) {
    const auto first = v.data();
    v.resize(most, gc::no_init);
    const bool has_stayed = v.data() == first && v.front() == 7;
    v = {};
    v.shrink_to_fit();
    return has_stayed;
  };
  CHECK(fills_in_place(all.front()));
  all.back().resize(gc::detail::threshold::short_range_bytes / sizeof(int) + 1);
  CHECK(fills_in_place(all.back()));
}
#endif
