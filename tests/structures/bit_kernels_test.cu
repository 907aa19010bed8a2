#include <thrust/count.h>

#include <algorithm>
#include <cstdint>

#include "results/support.hpp"

using test::ints;

namespace {

struct is_below {
  int limit;

  GPUCONTAINERS_HOST_DEVICE bool operator()(int value) const { return value < limit; }
};

/// Counts the threads that were the first to set their bit.
struct claim_bit {
  gc::bit_view bits;

  GPUCONTAINERS_HOST_DEVICE int operator()(std::size_t thread) const {
    return bits.set(thread % bits.size()) ? 0 : 1;
  }
};

template <class Test>
std::vector<bool> tests_of(const ints& values, const Test& passes) {
  std::vector<bool> bits(values.size());
  std::transform(values.begin(), values.end(), bits.begin(), passes);
  return bits;
}

void check_bits(const gc::bit_vector& bits, const std::vector<bool>& model) {
  std::vector<std::size_t> set;
  for (std::size_t i = 0; i < model.size(); ++i) {
    if (model[i]) set.push_back(i);
  }
  CHECK(bits == gc::bit_vector(model));
  CHECK(bits.count() == set.size());
  CHECK((bits.any() == !set.empty() && bits.none() == set.empty()));
  CHECK(bits.all() == (set.size() == model.size()));
  CHECK(bits.find_first() == (set.empty() ? model.size() : set[0]));
  CHECK((bits.indices() == set));
}

}  // namespace

TEST_CASE("bit operations agree with a vector of bool") {
  const gc::stream stream(gc::non_blocking);
  std::vector<std::size_t> counts = test::result_counts(5);
  for (const std::size_t each : test::counts_around<char>({32, 128, 32 * test::scan_tile<8>})) {
    counts.push_back(each);
  }
  for (const std::size_t count : counts) {
    CAPTURE(count);
    const ints values = test::random_ints(count, 999, 6);
    const gc::device_vector<int> there(values);
    gc::bit_vector even = gc::bit_vector::from_predicate(stream, there, test::is_even{});
    const gc::bit_vector rare = gc::bit_vector::from_predicate(values, is_below{3});
    check_bits(even, tests_of(values, test::is_even{}));
    check_bits(~rare, tests_of(values, [](int v) { return v >= 3; }));
    check_bits(even & rare, tests_of(values, [](int v) { return v % 2 == 0 && v < 3; }));
    check_bits(rare | even, tests_of(values, [](int v) { return v % 2 == 0 || v < 3; }));
    even ^= rare;
    check_bits(even, tests_of(values, [](int v) { return (v % 2 == 0) != (v < 3); }));
    even &= ~even;
    even.flip();
    check_bits(even, std::vector<bool>(count, true));
  }
}

TEST_CASE("each bit is claimed once, however many threads set it") {
  gc::bit_vector bits(1000);
  gc::device_scalar<int> claims;
  gc::transform_reduce_into(gc::indices(50'000), claims, claim_bit{bits});
  CHECK(claims.value() == 1000);
  CHECK(thrust::count(bits.begin(), bits.end(), true) == 1000);
}

TEST_CASE("a count and the indices stay on the device, with no wait") {
  const gc::stream stream(gc::non_blocking);
  gc::bit_vector bits(stream, {false, true, true, false, true});
  gc::device_scalar<int> count(stream);
  gc::bounded_vector<int> set(stream, 3);
  const auto work = [&] {
    bits.flip();
    bits.count_into(count);
    bits.indices_into(set);
  };
  work();  // Loading a kernel may wait.
  CHECK(gc::to_host(set) == ints{0, 3});
  {
    const test::held_stream held(stream);
    work();
    CHECK(test::is_still_held(stream));
  }
  CHECK((count.value() == 3 && gc::to_host(set) == ints{1, 2, 4}));
  bits[0] = true;
  bits.indices_into(set);
  CHECK(test::needed_by([&] { return set.size(); }) == 4);
}

TEST_CASE("bits may be made from themselves") {
  gc::bit_vector bits(100, true);
  bits[70] = false;
  bits.assign_if(bits, cuda::std::logical_not<bool>());
  CHECK(bits.indices<int>() == ints{70});
}

TEST_CASE("sizes that differ, and an index too narrow, are errors") {
  gc::bit_vector bits(300);
  CHECK(test::contains(test::message_of<std::invalid_argument>([&] { bits |= gc::bit_vector(3); }),
                       "300 bits cannot be combined with 3"));
  CHECK_THROWS_AS(static_cast<void>(bits.indices<std::uint8_t>()), std::length_error);
}

TEST_CASE("bits past 2^32 are counted and found" *
          doctest::skip(!test::on_gpu || test::is_under_a_checker())) {
  const std::size_t last = (std::size_t{1} << 32U) + 40;
  gc::bit_vector bits(last + 1);
  bits[last] = true;
  CHECK((bits.find_first() == last && bits.indices()[0] == last));
  CHECK((~bits).count() == last);
}
