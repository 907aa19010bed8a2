// A term reaches the operator whole, and a long sum stays accurate.
#include <climits>
#include <cmath>

#include "results/support.hpp"

using test::ints;

namespace {

struct smaller {
  GPUCONTAINERS_HOST_DEVICE long long operator()(long long a, long long b) const {
    return b < a ? b : a;
  }
};

}  // namespace

TEST_CASE("no term is narrowed to the destination's type before the operator sees it") {
  // As ints, the large ones would be the least.
  constexpr long long large = (1LL << 32U) + 1;
  for (const std::size_t count : {std::size_t{3}, std::size_t{40}, std::size_t{20'000}}) {
    CAPTURE(count);
    gc::device_vector<long long> v(count, large);
    v[count / 2] = 5;
    gc::device_scalar<int> least;
    gc::reduce_into(v, least, INT_MAX, smaller{});
    CHECK(least.value() == 5);

    gc::pitched_matrix<long long> m(1, count);
    gc::copy(v, m);
    gc::device_vector<int> one(1);
    gc::reduce_rows(m, one, INT_MAX, smaller{});
    CHECK(one[0] == 5);
    gc::reduce_cols(m.view().transposed(), one, 6, smaller{});
    CHECK(one[0] == 5);
    const auto rows = gc::ragged_vector<long long>::from_lengths(ints{static_cast<int>(count)}, v);
    gc::reduce_rows(rows, one, 7, smaller{});
    CHECK(one[0] == 5);

    gc::bounded_vector<int> keys(1);
    gc::bounded_vector<int> totals(1);
    gc::reduce_by_key_into(ints(count), v, keys, totals, smaller{});
    CHECK(gc::to_host(totals) == ints{5});

    gc::reduce_into(gc::device_vector<double>(2 * count, 0.5), least, 0, cuda::std::plus<>());
    CHECK(least.value() == static_cast<int>(count));
  }
}

TEST_CASE("long rows and columns are summed to within a few units in the last place") {
  const std::size_t length = test::on_gpu && !test::is_under_a_checker() ? 5000 : 500;
  // So many columns that each is one thread's.
  const std::size_t lines =
      test::on_gpu && !test::is_under_a_checker() ? test::threshold::line_threads : 3;
  const gc::pitched_matrix<float> m(length, lines, 0.1F);
  const auto is_accurate = [](float total, std::size_t terms) {
    return std::abs(total / (double{0.1F} * static_cast<double>(terms)) - 1) < 4e-7;
  };
  gc::device_vector<float> totals(lines);
  gc::reduce_cols(m, totals);
  CHECK(is_accurate(totals.back(), length));
  totals.resize(length);
  gc::reduce_rows(m, totals);
  CHECK(is_accurate(totals.back(), lines));
  gc::device_scalar<float> sum;
  gc::reduce_into(m, sum);
  CHECK(is_accurate(sum.value(), m.size()));
}
