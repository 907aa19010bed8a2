#include <thrust/count.h>
#include <thrust/reverse.h>
#include <thrust/transform.h>

#include <algorithm>

#include "results/support.hpp"

using test::ints;

namespace {

struct three_bytes {
  char bytes[3];
};

using records = gc::soa_vector<three_bytes, int, double, int>;

/// Column 1 has the keys, and the others each row's first place.
records numbered(gc::stream_ref stream, const ints& keys) {
  const ints places = test::iota(keys.size());
  std::vector<three_bytes> tags;
  for (const int place : places) tags.push_back({{1, 2, static_cast<char>(place % 100)}});
  return records::from_columns(stream, tags, keys, places, places);
}

bool has_rows(const records& all, const ints& keys, const ints& places) {
  if (gc::to_host(all.column<3>()) != places) return false;
  const std::vector<three_bytes> tags = gc::to_host(all.column<0>());
  const ints found = gc::to_host(all.column<1>());
  const std::vector<double> weights = gc::to_host(all.column<2>());
  for (std::size_t i = 0; i < places.size(); ++i) {
    if (found[i] != keys[static_cast<std::size_t>(places[i])] || weights[i] != places[i] ||
        tags[i].bytes[2] != places[i] % 100) {
      return false;
    }
  }
  return true;
}

struct has_even_key {
  GPUCONTAINERS_HOST_DEVICE bool operator()(three_bytes /*tag*/, int key, double /*weight*/,
                                            int /*place*/) const {
    return key % 2 == 0;
  }
};

struct first_is_one {
  GPUCONTAINERS_HOST_DEVICE bool operator()(const thrust::tuple<int, int>& row) const {
    return thrust::get<0>(row) == 1;
  }
};

struct exchange_columns {
  GPUCONTAINERS_HOST_DEVICE thrust::tuple<int, int> operator()(
      const thrust::tuple<int, int>& row) const {
    return {thrust::get<1>(row), thrust::get<0>(row)};
  }
};

struct add_columns {
  gc::soa_view<int, int> rows;

  GPUCONTAINERS_HOST_DEVICE void operator()(std::size_t i) const {
    rows.column<0>()[i] += rows.column<1>()[i];
  }
};

}  // namespace

TEST_CASE("sort_by is stable and erase_if keeps the order, and both take every column along") {
  const gc::stream stream(gc::non_blocking);
  for (const std::size_t count : test::result_counts(1)) {
    CAPTURE(count);
    ints keys = test::random_ints(count, 500, 2);
    for (int& key : keys) key -= 100;
    const auto key_of = [&](int place) { return keys[static_cast<std::size_t>(place)]; };
    ints places = test::iota(count);
    records all = numbered(stream, keys);
    auto pairs = gc::soa_vector<int, int>::from_columns(places, keys);
    all.sort_by<1>(cuda::std::greater<int>());
    pairs.sort_by<1>(cuda::std::greater<int>());
    std::stable_sort(places.begin(), places.end(),
                     [&](int a, int b) { return key_of(a) > key_of(b); });
    CHECK(has_rows(all, keys, places));
    CHECK((gc::to_host(pairs.column<0>()) == places));

    const auto is_even = [&](int place) { return key_of(place) % 2 == 0; };
    places.erase(std::remove_if(places.begin(), places.end(), is_even), places.end());
    CHECK(erase_if(all, has_even_key{}) == count - places.size());
    CHECK(has_rows(all, keys, places));
  }
}

TEST_CASE("columns work in Thrust's algorithms and in kernels") {
  const gc::stream stream(gc::non_blocking);
  auto pairs = gc::soa_vector<int, int>::from_columns(stream, ints{1, 2, 1}, ints{4, 5, 6});
  CHECK(thrust::count_if(pairs.policy(), pairs.cbegin(), pairs.cend(), first_is_one{}) == 2);
  thrust::reverse(pairs.policy(), pairs.begin(), pairs.end());
  thrust::transform(pairs.policy(), pairs.begin(), pairs.end(), pairs.begin(), exchange_columns{});
  gc::for_each_element(stream, gc::indices(3), add_columns{pairs});
  CHECK(test::text_of(pairs) == "[(7, 1), (7, 2), (5, 1)]");
  pairs.push_back(1, 0);
  CHECK(pairs.erase_if(first_is_one{}) == 1);
}

TEST_CASE("sort_by follows its stream and does not wait for it") {
  const gc::stream stream(gc::non_blocking);
  records all = numbered(stream, test::random_ints(5000, 99, 1));
  all.sort_by<1>();  // Loading a kernel may wait.
  test::fill_late(stream, all.column<1>().data().get() + 4999, 1, -1);
  all.sort_by<1>();
  CHECK(test::is_still_held(stream));
  CHECK(all.column<1>()[0] == -1);
}
