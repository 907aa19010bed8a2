// Shrinking a matrix or a volume, with and without room for a second block.
#include <array>
#include <memory>
#include <tuple>

#include "support/slow_work.hpp"
#include "support/thresholds.hpp"

namespace {

using std::size_t;

size_t most_bytes = SIZE_MAX;

/// Refuses blocks over `most_bytes`.
template <class Base>
struct capped : Base {
  template <class... Arguments>
  auto allocate(Arguments... arguments) -> decltype(Base::allocate(arguments...)) {
    const size_t count = std::get<sizeof...(arguments) - 1>(std::tuple(arguments...));
    if (count * sizeof(typename Base::value_type) > most_bytes) throw std::bad_alloc();
    return Base::allocate(arguments...);
  }
};

using on_device = capped<gc::device_allocator<int>>;

struct with_cap {
  ~with_cap() { most_bytes = SIZE_MAX; }
};

}  // namespace

TEST_CASE("dropping a few rows or columns takes no second block") {
  gc::pitched_matrix<int> m(100, 100);
  gc::copy(test::iota(m.size()), m);
  const test::ints kept = gc::to_host(m.block(0, 0, 60, 98));
  CHECK(test::pool_peak_of([&] { m.resize(60, 98); }) == 0);
  CHECK(gc::to_host(gc::pitched_matrix<int>(m)) == kept);
  m.resize(61, 99);
  CHECK(m(0, 98) + m(60, 0) == 0);
  const size_t large = test::pool_bytes_in_use();
  m.resize(10, 99);
  CHECK(test::pool_bytes_in_use() < large / 5);
}

TEST_CASE_FIXTURE(with_cap, "with no room for a second block the cells move within the first") {
  constexpr size_t band = test::threshold::chunk_bytes / sizeof(int);
  const gc::stream stream(gc::non_blocking);
  // Bands of several planes, of several rows, and of part of a row.
  for (const auto& [planes, rows, cols] :
       {std::array<size_t, 3>{700, 61, 90}, {3, band / 100 + 30, 130}, {2, 3, band + 30}}) {
    most_bytes = SIZE_MAX;
    gc::pitched_volume<int, on_device> v(stream, planes, rows, cols);
    gc::copy(test::iota(v.size()), v);
    const test::ints kept = gc::to_host(v.block(0, 0, 0, planes - 1, rows - 1, cols - 20));
    const auto first = v.data().get();
    most_bytes = test::threshold::chunk_bytes + 32;
    test::hold(stream);
    v.resize(planes - 1, rows - 1, cols - 20);
    CHECK(v.data().get() == first);
    CHECK(v.pitch() == gc::detail::round_up((cols - 20) * sizeof(int), 32));
    CHECK((gc::to_host(v) == kept));
  }
}

TEST_CASE_FIXTURE(with_cap, "the cells that a shrunk matrix drops are destroyed") {
  using cell = std::shared_ptr<int>;
  const cell dropped = std::make_shared<int>();
  const cell kept = std::make_shared<int>();
  gc::pitched_matrix<cell, capped<gc::pinned_allocator<cell>>> m(900, 900, dropped);
  gc::fill(m.block(0, 0, 899, 800), kept);
  most_bytes = test::threshold::chunk_bytes;
  m.resize(899, 800);
  CHECK(dropped.use_count() == 1);
  CHECK(kept.use_count() == 1 + 899 * 800);
  most_bytes = 0;
  CHECK_THROWS_AS(m.resize(899, 700), std::bad_alloc);
  CHECK(m.cols() == 800);
  m.resize(1, 800);
  CHECK(kept.use_count() == 801);
}
