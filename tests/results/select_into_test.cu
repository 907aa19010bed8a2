#include <algorithm>

#include "results/support.hpp"

using test::ints;

namespace {

/// Associative and not commutative.
struct later {
  GPUCONTAINERS_HOST_DEVICE long long operator()(long long /*a*/, long long b) const { return b; }
};

struct accepts_once {
  int* claims;

  GPUCONTAINERS_HOST_DEVICE bool operator()(int place) const { return claims[place]++ == 0; }
};

struct is_rising {
  GPUCONTAINERS_HOST_DEVICE bool operator()(int a, int b) const { return a < b; }
};

}  // namespace

TEST_CASE("selections agree with the host's over vectors and bounded vectors") {
  const gc::stream stream(gc::non_blocking);
  for (const std::size_t n : test::result_counts(3)) {
    CAPTURE(n);
    ints keys = test::random_ints(n, 2, 3);
    std::fill_n(keys.begin() + static_cast<std::ptrdiff_t>(n / 3), n / 2, 4);
    const ints values = test::random_ints(n, 1 << 30, 4);
    ints even;
    std::copy_if(values.begin(), values.end(), std::back_inserter(even), test::is_even{});
    ints heads;
    std::vector<long long> sums;
    std::vector<long long> lasts;
    for (std::size_t i = 0; i < n; ++i) {
      if (i == 0 || keys[i] != keys[i - 1]) {
        heads.push_back(keys[i]);
        sums.push_back(0);
        lasts.push_back(0);
      }
      sums.back() += lasts.back() = values[i];
    }

    gc::bounded_vector<int> kept(stream, n);
    gc::bounded_vector<long long> totals(stream, heads.size());
    const auto check = [&](const auto& from_keys, const auto& from_values) {
      gc::copy_if_into(from_values, kept, test::is_even{});
      CHECK((gc::to_host(kept) == even));
      gc::unique_into(stream, from_keys, kept.view());
      CHECK((gc::to_host(kept) == heads));
      kept.clear();
      gc::reduce_by_key_into(from_keys, from_values, kept, totals);
      CHECK((gc::to_host(kept) == heads && gc::to_host(totals) == sums));
      gc::reduce_by_key_into(from_keys, from_values, kept, totals, later{});
      CHECK((gc::to_host(totals) == lasts));
    };
    check(gc::device_vector<int>(keys), gc::device_vector<int>(values));
    check(test::bounded(stream, keys), test::bounded(stream, values));
  }
}

TEST_CASE("an overflow writes nothing beyond the capacity, and the next wait reports it") {
  const gc::stream stream(gc::non_blocking);
  const gc::device_vector<int> source = test::iota(50'000);
  const auto bounded_source = test::bounded(stream, test::iota(50'000));
  gc::bounded_vector<int> backing(stream, 200);
  gc::bounded_vector<int> other(stream, 50'000);
  const gc::bounded_view<int> to(backing.view().storage().first(100),
                                 gpucontainers_size_of(backing.view()));
  const auto needed_after = [&](const auto& write) {
    gc::fill(backing.view().storage(), -1);
    backing.clear();
    write();
    const std::size_t needed = test::needed_by([&] { stream.synchronize(); });
    CHECK(gc::to_host(backing.view().storage().last(100)) == ints(100, -1));
    CHECK(to.overflowed());
    return needed;
  };
  CHECK(needed_after([&] { gc::copy_if_into(source, to, test::is_even{}); }) == 25'000);
  CHECK(needed_after([&] { gc::copy_if_into(bounded_source, to, test::is_even{}); }) == 25'000);
  CHECK(needed_after([&] { gc::unique_into(source, to); }) == 50'000);
  CHECK(needed_after([&] { gc::reduce_by_key_into(source, source, other, to); }) == 50'000);
  CHECK(needed_after([&] {
          gc::for_each_element(stream, gc::indices(7000), test::append_to<int>{to});
        }) == 7000);
}

TEST_CASE("kernels append every value once") {
  const gc::stream stream(gc::non_blocking);
  for (const std::size_t n : test::result_counts(5)) {
    gc::bounded_vector<int> v(stream, n);
    gc::for_each_element(stream, gc::indices(n), test::append_to<int>{v});
    ints seen = gc::to_host(v);
    std::sort(seen.begin(), seen.end());
    CHECK((seen == test::iota(n)));
  }
}

TEST_CASE("copy_if_into asks its predicate once for each element") {
  const gc::stream stream;
  const auto places = test::bounded(stream, test::iota(5000));
  gc::bounded_vector<int> kept(stream, 5000);
  gc::device_vector<int> claims(stream, 5000);
  gc::copy_if_into(places, kept, accepts_once{claims.data().get()});
  CHECK(kept.size() == 5000);
  claims.assign(5000, 0);
  gc::copy_if_into(gc::device_vector<int>(test::iota(5000)), kept,
                   accepts_once{claims.data().get()});
  CHECK((kept.size() == 5000 && claims == ints(5000, 1)));
}

TEST_CASE("zipped sources are selected together") {
  const gc::device_vector<int> a{1, 5, 2};
  const gc::device_vector<int> b{2, 4, 3};
  gc::bounded_vector<cuda::std::tuple<int, int>> kept(3);
  gc::copy_if_into(gc::zip(a, b), kept, is_rising{});
  CHECK((gc::to_host(kept) == std::vector<cuda::std::tuple<int, int>>{{1, 2}, {2, 3}}));
}

TEST_CASE("a bounded vector is not its own source") {
  gc::bounded_vector<int> v(4);
  v.assign({1, 2});
  CHECK_THROWS_AS(gc::copy_if_into(v, v, test::is_even{}), std::invalid_argument);
  CHECK_THROWS_AS(gc::unique_into(v.view().storage().last(2), v), std::invalid_argument);
  CHECK_THROWS_AS(gc::reduce_by_key_into(ints{1}, ints{1}, v, v), std::invalid_argument);
  CHECK(gc::to_host(v) == ints{1, 2});
}

TEST_CASE("a chain of selections on a stream never waits") {
  const gc::stream stream(gc::non_blocking);
  const gc::device_vector<int> source(stream, test::iota(100'000));
  gc::bounded_vector<int> a(stream, 100'000);
  gc::bounded_vector<int> b(stream, 100'000);
  gc::bounded_vector<int> sums(stream, 100'000);
  gc::device_scalar<int> count(stream);
  const auto chain = [&] {
    gc::copy_if_into(source, a, test::is_even{});
    gc::unique_into(a, b);
    swap(a, b);
    b.clear();
    gc::reduce_by_key_into(a, a, b, sums);
    gc::copy_if_into(sums, a, test::is_even{});
    gc::count_if_into(a, count, test::is_even{});
  };
  chain();  // Loading a kernel may wait.
  {
    const test::held_stream held(stream);
    chain();
    CHECK(test::is_still_held(stream));
  }
  CHECK(count.value() == 50'000);
}
