#include <thread>

#include "support/slow_work.hpp"
#include "support/test.hpp"

using mirror = gc::mirrored_vector<int>;
using std::size_t;
using test::ints;

namespace {

/// Keeps each element's value and which sides have it, and so knows the bytes that must move.
template <class Mirror>
class random_walk {
 public:
  explicit random_walk(unsigned seed) : engine_(seed) {}

  void step() {
    const size_t first = pick(values_.size());
    const size_t count = pick(values_.size() - first);
    const int value = static_cast<int>(pick(1000));
    const size_t choice = pick(15);
    CAPTURE(choice);
    const unsigned side = choice % 2 == 0 ? on_host : on_device;
    const auto read_and_write = [&](const auto& span, bool reads, bool writes) {
      const auto start = values_.begin() + static_cast<long>(first);
      if (reads) {
        refresh(side, first, count);
        REQUIRE(gc::to_host(span) == ints(start, start + static_cast<long>(count)));
      }
      if constexpr (!std::is_const_v<typename std::decay_t<decltype(span)>::element_type>) {
        if (!writes) return;
        gc::copy(test::iota(count, value), span);
        std::iota(start, start + static_cast<long>(count), value);
        std::fill_n(sides_.begin() + static_cast<long>(first), count, side);
      }
    };
    switch (choice) {
      case 0:
        read_and_write(mirror_.host_read(first, count), true, false);
        break;
      case 1:
        read_and_write(mirror_.device_read(first, count), true, false);
        break;
      case 2:
        read_and_write(mirror_.host_write(first, count), true, true);
        break;
      case 3:
        read_and_write(mirror_.device_write(first, count), true, true);
        break;
      case 4:
        read_and_write(mirror_.host_overwrite(first, count), false, true);
        break;
      case 5:
        read_and_write(mirror_.device_overwrite(first, count), false, true);
        break;
      case 6:
      case 7:
        side == on_host ? mirror_.download(first, count) : mirror_.upload(first, count);
        refresh(side, first, count);
        break;
      case 8:
      case 9:
        side == on_host ? mirror_.drop_host() : mirror_.drop_device();
        for (unsigned& sides : sides_) {
          if (sides == side) moved_ += sizeof(int);
          if (sides != 0) sides = (on_host | on_device) ^ side;
        }
        break;
      case 10:
        values_.resize(pick(200), filler_);
        sides_.resize(values_.size(), 0);
        mirror_.resize(values_.size(), filler_);
        break;
      case 11:
        mirror_.push_back(value);
        values_.push_back(value);
        sides_.push_back(on_host);
        break;
      case 12:
        mirror_ = Mirror(mirror_);
        moved_ = 0;
        break;
      case 13:
        values_ = test::iota(pick(200), value);
        sides_.assign(values_.size(), on_host);
        mirror_ = values_;
        break;
      case 14:
        mirror_.set_stream(streams_[pick(1)]);
        break;
      default:
        mirror_.set_blocking();
    }
    REQUIRE(mirror_.size() == values_.size());
    REQUIRE(mirror_.transferred_bytes() == moved_);
  }

 private:
  static constexpr unsigned on_host = 1;
  static constexpr unsigned on_device = 2;

  size_t pick(size_t highest) { return std::uniform_int_distribution<size_t>(0, highest)(engine_); }

  void refresh(unsigned side, size_t first, size_t count) {
    for (size_t i = first; i < first + count; ++i) {
      if (sides_[i] != 0 && (sides_[i] & side) == 0) moved_ += sizeof(int);
      sides_[i] |= side;
    }
  }

  std::mt19937 engine_;
  gc::stream streams_[2] = {gc::stream(), gc::stream(gc::non_blocking)};
  Mirror mirror_;
  ints values_;
  std::vector<unsigned> sides_;
  size_t moved_ = 0;
  int filler_ = 0x01020304;
};

size_t pinned_bytes_in_use() { return gc::block_pool::pinned().statistics().in_use; }

}  // namespace

static_assert(std::is_nothrow_move_constructible_v<mirror> &&
              std::is_nothrow_move_assignable_v<mirror>);

TEST_CASE_TEMPLATE("a mirror has the model's values and moves exactly the stale bytes", Mirror,
                   mirror, gc::mirrored_vector<int, std::allocator<int>>) {
  for (unsigned seed = 0; seed < 6; ++seed) {
    CAPTURE(seed);
    random_walk<Mirror> walk(seed);
    for (int step = 0; step < 1000; ++step) walk.step();
  }
}

TEST_CASE("each side is allocated on first use and can be dropped") {
  mirror m(1024, 7);
  CHECK(test::pool_bytes_in_use() + pinned_bytes_in_use() == 0);
  CHECK(m.device_read().back() == 7);
  CHECK(pinned_bytes_in_use() == 0);
  m.drop_device();
  CHECK(test::pool_bytes_in_use() == 0);
  CHECK(m.host_read().back() == 7);
  CHECK(m.transferred_bytes() == 4096);
}

TEST_CASE("resizes with different values keep each") {
  mirror m(1, 1);
  m.resize(2, 2);
  m.resize(3, gc::no_init);
  m.host_overwrite(2, 1)[0] = 3;
  m.device_write(0, 1)[0] += 10;
  m.resize(4);
  m.resize(5, 5);
  CHECK(m == mirror{11, 2, 3, 0, 5});
}

TEST_CASE("many scattered edits keep the bookkeeping small and lose nothing") {
  gc::detail::freshness_map states;
  states.resize(1'000'000, gc::detail::fresh_on::both);
  ints expected(1'000'000);
  mirror m(expected);
  m.device_write(500'000, 1)[0] = expected[500'000] = -1;
  m.upload();
  for (const int place : test::random_ints(20'000, 999'999, 1)) {
    const auto at = static_cast<size_t>(place);
    m.host_overwrite(at, 1)[0] = expected[at] = place;
    states.assign(at, at + 1, gc::detail::fresh_on::host);
  }
  CHECK(states.run_count() <= 4096);
  CHECK((gc::to_host(m.device_read()) == expected));
}

TEST_CASE("scattered edits all arrive, however they repeat, overlap or are interrupted") {
  for (const size_t edits : {60U, 70U, 2'000U, 5'000U}) {
    for (const size_t length : {1U, 40U}) {
      ints expected(1'000'000);
      mirror m(expected);
      for (const unsigned round : {1U, 2U, 3U}) {
        m.upload();
        for (const int place : test::random_ints(edits, 999'000, round)) {
          const auto at = static_cast<size_t>(place);
          for (int& each : m.host_write(at, length)) each = place;
          std::fill_n(expected.begin() + place, length, place);
        }
        if (round == 2) m.upload(0, 500'000);
        if (round == 3) m.push_back(expected.emplace_back(7));
        CHECK((gc::to_host(m.device_read()) == expected));
      }
    }
  }
}

TEST_CASE("host access waits for the transfers that it needs and no others") {
  const gc::stream stream(gc::non_blocking);
  mirror m(stream, ints(100, 1));
  m.upload();
  m.host_write(0, 10)[0] = 2;
  test::hold(stream);
  m.upload();
  CHECK(m.host_read(0, 10)[0] == 2);
  m.host_write(50, 10)[0] = 3;
  CHECK(test::is_still_held(stream));
  m.host_overwrite(0, 1)[0] = 4;  // The queued upload must still send the 2.
  CHECK(stream.is_done());

  test::fill_late(stream, m.device_write(90, 10).data().get(), 10, 5);
  m.download(90, 10);
  CHECK(m.host_read(0, 90)[50] == 3);
  CHECK(test::is_still_held(stream));
  CHECK(m.host_read()[99] == 5);
}

TEST_CASE("a change that the mirror did not see can be marked, but not over news") {
  mirror m{1, 2};
  int* const raw = const_cast<int*>(m.device_read().data().get());
  test::fill_late(m.stream(), raw, 1, 9);
  m.mark_device_changed(0, 1);
  CHECK(m == mirror{9, 2});
  m.host_write(1, 1)[0] = 3;
  CHECK_THROWS_AS(m.mark_device_changed(), std::logic_error);
  CHECK_THROWS_AS(m.host_read(1, 2), std::out_of_range);
  CHECK_THROWS_AS(m.device_overwrite(3, 0), std::out_of_range);
  CHECK_THROWS_AS(m.resize(SIZE_MAX), std::length_error);
  CHECK(m == mirror{9, 3});
}

TEST_CASE("a mirror is a value") {
  const gc::stream stream;
  mirror a(stream, {1, 2});
  a.device_write()[0] = 3;
  mirror b(5, gc::no_init);
  b = a;
  CHECK_FALSE(b.is_stream_ordered());
  CHECK(mirror(a).stream() == stream.get());
  a.push_back(4);
  swap(a, b);
  CHECK(b.stream() == stream.get());
  CHECK(a == mirror{3, 2});
  a = std::move(b);
  CHECK(b.empty());  // NOLINT(bugprone-use-after-move)
  CHECK(a == mirror{3, 2, 4});
  a.clear();
  CHECK(a.device_read().empty());
}

TEST_CASE("threads read one mirror at once") {
  mirror m(1000, gc::no_init);
  gc::fill(m.device_overwrite(), 1);
  std::atomic<int> total{0};
  std::vector<std::thread> threads(4);
  for (std::thread& thread : threads) {
    thread =
        std::thread([&total, &shared = std::as_const(m)] { total += shared.host_read().back(); });
  }
  for (std::thread& thread : threads) thread.join();
  CHECK(total == 4);
  CHECK(m.transferred_bytes() == 4000);
}
