// The caches of device memory: what they reuse, when, and how much they keep.
#include <gpucontainers/detail/memory/stream_caches.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <thread>

#include "support/slow_work.hpp"
#include "support/thresholds.hpp"

namespace {

namespace threshold = test::threshold;
using gc::detail::stream_caches;
using threshold::mebibyte;
using vector = gc::device_vector<int>;

const auto needs_caches = doctest::skip(!test::caches_device_memory());

/// Starts and ends with nothing reserved and no limit.
struct clean_pool {
  clean_pool() { pool.release(); }
  ~clean_pool() {
    pool.set_retention_limit(SIZE_MAX);
    pool.release();
    CHECK(pool.statistics().in_use == 0);
    CHECK(reserved() == 0);
  }

  [[nodiscard]] std::size_t reserved() const { return pool.statistics().reserved; }
  /// What the driver's pool has handed out, to containers and to the streams' caches.
  [[nodiscard]] std::size_t pooled() const { return gc::detail::backend::used_bytes(pool.get()); }

  gc::device_pool& pool = gc::device_pool::current();
};

/// Around the sizes at which the rounding or the driver changes its way, and any `others`.
template <class... Bytes>
std::vector<std::size_t> counts(Bytes... others) {
  return test::counts_around<int>({512, 8192, threshold::small_block_bytes, others...});
}

/// Frees a vector on `stream` under a write of 1s, and returns where it was.
const int* free_under_work(vector v, gc::stream_ref stream) {
  v.set_stream(stream);
  test::fill_late(stream, v.data().get(), v.size(), 1);
  return v.data().get();
}

bool holds_only(const vector& v, int value) {
  gc::detail::wait_for_device();
  return test::values(v) == test::ints(v.size(), value);
}

}  // namespace

TEST_CASE("a size class wastes at most an eighth, and has a number of its own") {
  using gc::detail::size_class;
  std::mt19937_64 engine(1);
  for (int round = 0; round < 10'000; ++round) {
    const std::size_t wanted = (engine() >> engine() % 64) | 1U;
    const size_class own(wanted);
    REQUIRE(own.bytes - wanted <= std::max<std::size_t>(wanted / 8, 511));
    REQUIRE(own.number < size_class::count);
    REQUIRE(size_class(own.bytes).number == own.number);
    if (wanted < SIZE_MAX / 2) REQUIRE(size_class(own.bytes + 1).number == own.number + 1);
  }
}

TEST_CASE_FIXTURE(clean_pool,
                  "a blocking vector takes a whole block, and the next reuses it" * needs_caches) {
  for (const std::size_t count : counts()) {
    CAPTURE(count);
    pool.release();
    const int* const first = vector(count).data().get();
    CHECK(reserved() <= std::max(count * sizeof(int) / 8 * 9 + 8, count * sizeof(int) + 511));
    CHECK(vector(count, 2).data().get() == first);
    CHECK(gc::pitched_matrix<int>(1, count, 3)(0, count - 1) == 3);
    CHECK(gc::detail::backend::reserved_bytes(pool.get()) == 0);
  }
}

TEST_CASE_FIXTURE(clean_pool, "a block of either kind goes back through either form") {
  const gc::stream stream(gc::non_blocking);
  for (const std::size_t alignment : {16U, 512U, 1U << 16U}) {
    for (const std::size_t bytes : {std::size_t{400}, 3 * mebibyte}) {
      for (const unsigned forms : {0U, 1U, 2U, 3U}) {
        void* const block = (forms & 1U) != 0 ? pool.allocate(stream, bytes, alignment)
                                              : pool.allocate_sync(bytes, alignment);
        CHECK(reinterpret_cast<std::uintptr_t>(block) % alignment == 0);
        gc::fill(stream, gc::device_span<char>(gc::device_ptr<char>(block), bytes), 'x');
        (forms & 2U) != 0 ? pool.deallocate(stream, block, bytes, alignment)
                          : pool.deallocate_sync(block, bytes, alignment);
        CHECK(pool.statistics().in_use == 0);
      }
    }
  }
}

TEST_CASE_FIXTURE(clean_pool, "a whole block that a stream frees waits its turn" * needs_caches) {
  const gc::stream stream(gc::non_blocking);
  for (const std::size_t count : {std::size_t{100}, mebibyte}) {
    const int* const first = free_under_work(vector(count), stream);
    const vector next(count, 2);
    CHECK(test::is_still_held(stream));
    CHECK(next.data().get() != first);
    CHECK(holds_only(next, 2));
    CHECK(vector(count).data().get() == first);
  }
}

TEST_CASE_FIXTURE(clean_pool, "a block is found among many that wait their turn" * needs_caches) {
  const gc::stream stream(gc::non_blocking);
  std::vector<vector> many(100, vector(10));
  const int* const ready = vector(10).data().get();
  const test::held_stream held(stream);
  for (vector& each : many) each.set_stream(stream);
  many.clear();
  const vector next(10, 2);
  CHECK(next.data().get() == ready);
  CHECK(test::is_still_held(stream));
}

TEST_CASE_FIXTURE(clean_pool, "a stream reuses its own blocks at once, and no other stream does") {
  const gc::stream stream(gc::non_blocking);
  const gc::stream other(gc::non_blocking);
  for (const std::size_t count : counts(threshold::stream_cached_block_bytes)) {
    CAPTURE(count);
    const int* const first = free_under_work(vector(stream, count), stream);
    const vector apart(other, count, 2);
    const vector own(stream, count, 3);
    if (test::caches_device_memory() &&
        count * sizeof(int) <= threshold::stream_cached_block_bytes) {
      CHECK(own.data().get() == first);
    }
    CHECK(holds_only(apart, 2));
    CHECK(holds_only(own, 3));
  }
}

TEST_CASE_FIXTURE(clean_pool, "a stream's cache is bounded, and ends with it" * needs_caches) {
  std::optional<gc::stream> stream(std::in_place);
  for (const std::size_t bytes : {std::size_t{512}, threshold::stream_cached_block_bytes}) {
    const std::size_t kept =
        std::min(stream_caches::blocks_each, threshold::stream_cache_bytes / bytes);
    std::vector<gc::device_vector<char>> many;
    many.reserve(kept + 2);
    while (many.size() < kept + 2) many.emplace_back(*stream, bytes, gc::no_init);
    many.clear();
    stream->synchronize();
    CHECK(pooled() == kept * bytes);
  }
  stream.reset();
  gc::detail::wait_for_device();
  CHECK(pooled() == 0);
}

TEST_CASE_FIXTURE(clean_pool, "raw streams that have ended pass no block on" * needs_caches) {
  namespace backend = gc::detail::backend;
  constexpr std::size_t count = 128;
  auto* const ended = backend::create_stream(true);
  const int* const first = free_under_work(vector(ended, count), ended);
  backend::destroy(ended);
  // The driver issues a destroyed stream's handle again.
  for (unsigned round = 0; round < 2 * stream_caches::stream_count; ++round) {
    auto* const fresh = backend::create_stream(true);
    CHECK(vector(fresh, count, 2).data().get() != first);
    backend::destroy(fresh);
  }
  gc::detail::wait_for_device();
  CHECK(pooled() == stream_caches::stream_count * count * sizeof(int));
  static_cast<void>(vector(1));  // A blocking free takes their slots back.
  CHECK(pooled() == 0);
}

TEST_CASE_FIXTURE(clean_pool, "with a limit of zero nothing stays reserved") {
  const gc::stream stream;
  for (const std::size_t count : {std::size_t{10}, 10 * mebibyte}) {
    CAPTURE(count);
    pool.set_retention_limit(SIZE_MAX);
    static_cast<void>(vector(stream, count).size() + vector(count).size());
    stream.synchronize();
    pool.set_retention_limit(0);
    CHECK(reserved() == 0);
    static_cast<void>(vector(count));
    CHECK(reserved() == 0);
    static_cast<void>(vector(stream, count));
    stream.synchronize();
    CHECK(reserved() == 0);
    vector(stream, count).set_blocking();
    CHECK(reserved() == 0);
  }
}

TEST_CASE_FIXTURE(clean_pool,
                  "a new limit waits for no stream, and spares blocks in use" * needs_caches) {
  namespace backend = gc::detail::backend;
  for (const bool is_non_blocking : {false, true}) {
    for (const std::size_t count : {std::size_t{128}, mebibyte}) {
      auto* const raw = backend::create_stream(is_non_blocking);
      pool.set_retention_limit(SIZE_MAX);
      vector in_use(count);
      static_cast<void>(vector(count));
      {
        const test::held_stream held(raw);
        free_under_work(std::move(in_use), raw);
        pool.set_retention_limit(0);
        CHECK(test::is_still_held(raw));
        CHECK(reserved() == count * sizeof(int));
      }
      CHECK(holds_only(vector(count, 2), 2));
      CHECK(reserved() == 0);
      backend::destroy(raw);
    }
  }
}

TEST_CASE_FIXTURE(clean_pool, "over the limit, the blocks freed longest ago go" * needs_caches) {
  pool.set_retention_limit(14 * mebibyte);
  const auto make = [](std::size_t size) { gc::device_vector<char>(size * mebibyte, gc::no_init); };
  for (const std::size_t size : {4U, 2U, 6U, 4U, 100U}) make(size);
  CHECK(reserved() == 12 * mebibyte);
  make(8);
  CHECK(reserved() == 12 * mebibyte);
  make(4);
  CHECK(reserved() == 12 * mebibyte);
}

TEST_CASE_FIXTURE(clean_pool, "reserved memory levels off over mixed sizes and streams") {
  const bool is_brief = test::is_under_a_checker() || !test::on_gpu;
  const int rounds = is_brief ? 500 : 5000;
  std::array<std::vector<vector>, 4> live;
  std::array<std::size_t, 4> wrong{};
  const auto work = [&](std::size_t thread, unsigned seed) {
    const gc::stream stream(gc::non_blocking);
    std::minstd_rand engine(seed);
    std::uniform_real_distribution<double> power(0, is_brief ? 14 : 21);
    live[thread].resize(16);
    for (int round = 0; round < rounds; ++round) {
      const std::size_t place = engine() % 16;
      vector& old = live[thread][place];
      if (!old.empty() && old.back() != static_cast<int>(old.size())) ++wrong[thread];
      const auto count = static_cast<std::size_t>(std::exp2(power(engine)));
      const auto value = static_cast<int>(count);
      vector fresh = engine() % 2 == 0 ? vector(stream, count, value) : vector(count, value);
      if (engine() % 4 == 0) {
        fresh.is_stream_ordered() ? fresh.set_blocking() : fresh.set_stream(stream);
      }
      old.swap(fresh);
    }
  };
  const auto reserved_after = [&](unsigned seed) {
    std::vector<std::thread> threads;
    threads.reserve(live.size());
    for (unsigned i = 0; i < live.size(); ++i) threads.emplace_back(work, i, seed + i);
    for (std::thread& each : threads) each.join();
    return reserved();
  };
  const std::size_t halfway = reserved_after(1);
  const std::size_t at_end = reserved_after(11);
  MESSAGE("reserved MiB halfway: ", halfway / mebibyte, ", at the end: ", at_end / mebibyte);
  CHECK(at_end <= halfway + halfway / 4 + 64 * mebibyte);
  CHECK(wrong == std::array<std::size_t, 4>{});
}
