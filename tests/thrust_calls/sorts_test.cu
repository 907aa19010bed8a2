#include <thrust/sequence.h>
#include <thrust/sort.h>

#include "support/graph.hpp"
#include "thrust_calls/support.hpp"

using test::draw;
using test::unserved;

namespace {

struct triple {
  unsigned place;
  char padded;
  unsigned same_place;
};

/// Narrow and wide, on one side of zero and on both, with and without low bits that never vary.
template <class Key>
std::vector<test::drawn<Key>> spreads() {
  using limits = std::numeric_limits<Key>;
  const auto highest = static_cast<long long>(limits::max());
  return {{0},
          {1, 7},
          {16},
          {100, -50},
          {100, -120},
          {65'536},
          {65'536, -30'000},
          {300, (1LL << 24U) - 100},
          {50, 3, 1024},
          {50, -4096, 1024},
          {9, highest - 8},
          {9, limits::min()},
          {2, limits::min(), static_cast<std::make_unsigned_t<Key>>(-1)}};
}

}  // namespace

TEST_CASE("a sort by key is Thrust's, and stable") {
  const auto all = spreads<int>();
  std::size_t turn = 0;
  for (const std::ptrdiff_t n : test::served_counts(5)) {
    for (int each = 0; each < 3; ++each) {
      CAPTURE(n);
      CAPTURE(turn);
      const auto keys = draw<int>(n, all[turn++ % all.size()]);
      gc::device_vector<int> places(keys.size());
      thrust::sequence(places.begin(), places.end());
      auto their_keys = keys;
      auto their_places = places;
      thrust::stable_sort_by_key(unserved(their_keys), unserved(their_keys) + n,
                                 unserved(their_places));
      test::in_every_spelling([&](auto... policy) {
        auto k = keys;
        auto p = places;
        thrust::sort_by_key(policy..., k.begin(), k.end(), p.begin());
        CHECK((k == their_keys && p == their_places));
        k = keys;
        p = places;
        thrust::stable_sort_by_key(policy..., k.data(), k.data() + n, p.data());
        CHECK((k == their_keys && p == their_places));
      });
    }
  }
}

TEST_CASE_TEMPLATE("keys sort as on the host, however they are spread", Key, int, signed char,
                   unsigned short, long long) {
  for (const auto& spread : spreads<Key>()) {
    for (const std::size_t n :
         {std::size_t{700}, std::size_t{20'000}, test::threshold::tile_sorted_keys<sizeof(Key)> + 1,
          std::size_t{300'000}}) {
      CAPTURE(n);
      CAPTURE(spread.choices);
      CAPTURE(spread.lowest);
      auto v = draw<Key>(static_cast<std::ptrdiff_t>(n + 2), spread);
      std::vector<Key> expected = v;
      std::sort(expected.begin() + 1, expected.end() - 1);
      thrust::sort(v.begin() + 1, v.end() - 1);
      CHECK((test::values(v) == expected));
    }
  }
}

TEST_CASE_TEMPLATE("a sort that looks at its keys first is Thrust's", Key, int, unsigned short) {
  const auto limit =
      static_cast<std::ptrdiff_t>(test::threshold::surveyed_sort_bytes / sizeof(Key) / sizeof(Key));
  for (const auto& spread : spreads<Key>()) {
    for (const std::ptrdiff_t n : {limit, limit + 1}) {
      CAPTURE(n);
      CAPTURE(spread.choices);
      auto v = draw<Key>(n, spread);
      auto expected = v;
      thrust::sort(v.begin(), v.end());
      thrust::sort(unserved(expected), unserved(expected) + n);
      CHECK((v == expected));
    }
    if (test::is_under_compute_sanitizer()) break;
  }
}

TEST_CASE_TEMPLATE("a sort's waits depend on its size and key type, and not on earlier sorts", Key,
                   int, long long) {
  static constexpr std::ptrdiff_t count = 200'000;
  gc::device_vector<Key> v(count);
  const auto waits_with = [&](const test::drawn<Key>& spread) {
    v = draw<Key>(count, spread);
    auto expected = v;
    thrust::sort(unserved(expected), unserved(expected) + count);
    const std::size_t waits = test::library_waits_in([&] { thrust::sort(v.begin(), v.end()); });
    CHECK((v == expected));
    return waits;
  };
  const std::size_t for_few_values = waits_with({16});
  CHECK((for_few_values == 1) == (sizeof(Key) == 4));
  const std::size_t for_any_values = waits_with({0});
  for (int round = 0; round < 3; ++round) CHECK(waits_with({0}) == for_any_values);
  CHECK(waits_with({16}) == for_few_values);
}

TEST_CASE("a descending sort is stable, with values of any size") {
  for (const auto& spread : spreads<int>()) {
    for (const unsigned n : {700U, 20'000U, 140'000U}) {
      auto keys = draw<int>(n, spread);
      const test::ints before = keys;
      std::vector<triple> expected(keys.size());
      for (unsigned i = 0; i < n; ++i) expected[i] = {i, 'x', i};
      gc::device_vector<triple> values = expected;
      std::stable_sort(expected.begin(), expected.end(),
                       [&](triple a, triple b) { return before[a.place] > before[b.place]; });
      thrust::stable_sort_by_key(keys.begin(), keys.end(), values.begin(),
                                 cuda::std::greater<int>());
      const test::ints after = keys;
      const auto sorted = test::values(values);
      int wrong = 0;
      for (unsigned i = 0; i < n; ++i) {
        const unsigned place = expected[i].place;
        wrong +=
            sorted[i].place != place || sorted[i].same_place != place || after[i] != before[place];
      }
      CHECK(wrong == 0);
    }
  }
}

TEST_CASE("a sort under par_nosync does not wait, and can be captured") {
  const gc::stream stream(gc::non_blocking);
  for (const int n : {700, 20'000, 140'000, 3'000'000}) {
    const auto keys = draw<int>(n, {100, -50});
    auto expected = keys;
    thrust::stable_sort(expected.begin(), expected.end());
    gc::device_vector<int> v(stream, keys);
    const auto sort = [&] {
      thrust::sort(thrust::cuda::par_nosync.on(stream), v.begin(), v.end());
    };
    sort();  // Loading a kernel may wait.
    {
      const test::held_stream held(stream);
      sort();
      CHECK(test::is_still_held(stream));
    }
    const test::graph replay(stream, sort);
    for (int round = 0; round < 2; ++round) {
      v = keys;
      replay.run();
      CHECK((v == expected));
    }
    test::hold(stream);
    thrust::sort(thrust::cuda::par.on(stream), v.begin(), v.end());
    CHECK(stream.is_done());
  }
}
