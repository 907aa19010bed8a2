#include <algorithm>

#include "results/support.hpp"

using test::ints;

namespace {

struct squared {
  GPUCONTAINERS_HOST_DEVICE long long operator()(int value) const { return 1LL * value * value; }
};

struct move_and_report {
  GPUCONTAINERS_HOST_DEVICE int operator()(int& from, int& to) const {
    to += from;
    from = 0;
    return to;
  }
};

struct add_index {
  template <class Tuple>
  GPUCONTAINERS_HOST_DEVICE void operator()(Tuple both) const {
    cuda::std::get<0>(both) += static_cast<int>(cuda::std::get<1>(both));
  }
};

struct scaled_by {
  gc::scalar_view<const int> factor;

  GPUCONTAINERS_HOST_DEVICE void operator()(int& value) const { value *= *factor; }
};

}  // namespace

TEST_CASE("reductions agree with the host's over vectors and bounded vectors") {
  const gc::stream stream(gc::non_blocking);
  gc::device_scalar<long long> total(stream);
  for (const std::size_t n : test::result_counts(1)) {
    CAPTURE(n);
    const ints values = test::random_ints(n, 100'000, 1);
    const long long sum = std::accumulate(values.begin(), values.end(), 0LL);
    const long long squares =
        std::transform_reduce(values.begin(), values.end(), 0LL, std::plus<>(), squared{});
    const auto check = [&](const auto& from) {
      gc::reduce_into(from, total);
      CHECK(total.value() == sum);
      gc::reduce_into(stream, from, total.view(), -7, test::larger{});
      CHECK(total.value() == (n == 0 ? -7 : *std::max_element(values.begin(), values.end())));
      gc::transform_reduce_into(from, total, squared{}, 5);
      CHECK(total.value() == squares + 5);
      gc::inner_product_into(from, from, total);
      CHECK(total.value() == squares);
      gc::count_if_into(from, total, test::is_even{});
      CHECK(total.value() == std::count_if(values.begin(), values.end(), test::is_even{}));
    };
    check(gc::device_vector<int>(values));
    check(test::bounded(stream, values));
  }
}

TEST_CASE("a source may be a view, an adaptor or a host range, and the destination any memory") {
  gc::device_scalar<double, gc::pinned_allocator<double>> total;
  const gc::pitched_matrix<int> m{{1, 2, 3}, {4, 5, 6}};
  gc::reduce_into(m.block(0, 1, 2, 2), total);
  CHECK(total.value() == 16);
  gc::inner_product_into(m.col(0), std::vector<float>{0.5F, 0.25F}, total);
  CHECK(total.value() == 1.5);
  gc::reduce_into(gc::strided(gc::indices(10), 3), total);
  CHECK(total.value() == 18);
  gc::reduce_into(ints(), total, 2.5);
  CHECK(total.value() == 2.5);

  gc::device_scalar<bool> any;
  gc::count_if_into(gc::device_vector<int>(512), any, test::is_even{});
  CHECK(any.value());
}

TEST_CASE("sums over the interior of a volume leave its faces out") {
  for (const std::size_t side : {3U, 20U, test::on_gpu ? 150U : 30U}) {
    CAPTURE(side);
    const std::size_t inner = side - 2;
    const ints numbers = test::random_ints(inner * inner * inner, 9, 4);
    gc::pitched_volume<int> volume(side, side, side, 1000);
    const auto interior = volume.view().block(1, 1, 1, inner, inner, inner);
    gc::copy(numbers, interior);
    gc::device_vector<int> flat = numbers;
    gc::device_scalar<long long> sum;
    const long long squares =
        std::inner_product(numbers.begin(), numbers.end(), numbers.begin(), 0LL);
    gc::transform_reduce_into(interior, sum, squared{});
    CHECK(sum.value() == squares);
    gc::inner_product_into(flat, interior, sum);
    CHECK(sum.value() == squares);
    gc::transform_reduce_into(gc::zip(interior, flat), sum, move_and_report{});
    CHECK(sum.value() == 2 * std::accumulate(numbers.begin(), numbers.end(), 0LL));
    CHECK(gc::to_host(interior) == ints(numbers.size()));
  }
}

TEST_CASE("sizes that differ are an error that gives both") {
  gc::device_vector<int> a(3);
  gc::device_vector<int> b(4);
  gc::device_scalar<int> total;
  CHECK(test::contains(test::message_of<std::invalid_argument>([&] { return gc::zip(a, a, b); }),
                       "3 and 4"));
  CHECK_THROWS_AS(gc::inner_product_into(a, b, total), std::invalid_argument);
  CHECK_THROWS_AS(gc::indices(static_cast<std::size_t>(-1)), std::length_error);
}

TEST_CASE("a sum of floats is accurate, and the same on every run") {
  const std::size_t n = test::on_gpu ? 20'000'001 : 200'001;
  const gc::device_vector<float> v(n, 0.1F);
  gc::device_scalar<float> total;
  gc::reduce_into(v, total);
  const float first = total.value();
  CHECK(first == doctest::Approx(0.1 * static_cast<double>(n)).epsilon(1e-5));
  for (int run = 0; run < 5; ++run) {
    gc::reduce_into(v, total);
    CHECK(total.value() == first);
  }
}

TEST_CASE("for_each_element and transform_reduce_into update zipped ranges in one pass") {
  const gc::stream stream(gc::non_blocking);
  for (const std::size_t n : test::result_counts(2)) {
    gc::device_vector<int> a(stream, n, 1);
    gc::device_vector<int> b(n, 2);
    gc::device_scalar<int> total(stream);
    gc::transform_reduce_into(gc::zip(a, b), total, move_and_report{});
    gc::for_each_element(gc::zip(a, gc::indices(n)), add_index{});
    CHECK(total.value() == static_cast<int>(3 * n));
    CHECK((a == test::iota(n) && b == ints(n, 3)));

    auto some = test::bounded(stream, ints(n, 2));
    total = 5;
    gc::for_each_element(some, scaled_by{total});
    CHECK((gc::to_host(some.view().storage().first(n + 1)).back() == 999));
    CHECK((gc::to_host(some) == ints(n, 10)));
  }
}

TEST_CASE("with a stream-ordered destination no reduction waits, and each is ordered both ways") {
  const gc::stream stream(gc::non_blocking);
  const gc::stream other(gc::non_blocking);
  for (const int n : {100, 100'000}) {
    gc::device_vector<int> v(other, static_cast<std::size_t>(n));
    gc::device_scalar<int> total(stream);
    gc::reduce_into(v, total);  // Loading a kernel may wait.
    test::fill_late(other, v.data().get(), v.size(), 2);
    gc::reduce_into(v, total);
    CHECK(total.value() == 2 * n);
    {
      const test::held_stream held(stream);
      gc::reduce_into(v, total);
      gc::fill(v, 0);
      CHECK(test::is_still_held(stream));
    }
    CHECK(total.value() == 2 * n);
  }
}
