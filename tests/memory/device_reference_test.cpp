#include <thrust/swap.h>

#include <algorithm>
#include <complex>
#include <sstream>
#include <utility>

#include "support/test.hpp"

using test::ints;
using test::values;

TEST_CASE("compound assignments act as on the element") {
  gc::device_vector<int> v{100, 3};
  int plain = 100;
  CHECK((v[0] += 7) == (plain += 7));
  CHECK((v[0] -= v[1]) == (plain -= 3));
  CHECK((v[0] *= 5) == (plain *= 5));
  CHECK((v[0] /= 3) == (plain /= 3));
  CHECK((v[0] %= 50) == (plain %= 50));
  CHECK((v[0] <<= 4) == (plain <<= 4));
  CHECK((v[0] >>= 1) == (plain >>= 1));
  CHECK((v[0] &= 0xfa) == (plain &= 0xfa));
  CHECK((v[0] |= 0x101) == (plain |= 0x101));
  CHECK((v[0] ^= 0x55) == (plain ^= 0x55));
}

TEST_CASE("postfix steps return the old value") {
  gc::device_vector<int> v{5};
  CHECK(v[0]-- == 5);
  CHECK(v[0]++ == 4);
  CHECK(++v[0] == 6);
  CHECK(--v[0] == 5);
}

TEST_CASE("assignment writes through and never rebinds") {
  gc::device_vector<int> v{1, 2, 3};
  const gc::device_vector<int> fixed{9};
  const gc::device_vector<short> narrow{8};
  const gc::device_reference<int> first = v[0];
  first = v[1];
  v[1] = fixed[0];
  v[2] = narrow[0];
  v[2] = v[2];
  CHECK(&first == v.data());
  CHECK(values(v) == ints{2, 9, 8});
}

TEST_CASE("every form of swap exchanges the elements") {
  gc::device_vector<int> v{1, 2, 3};
  using std::swap;
  swap(v[0], v[1]);
  CHECK(values(v) == ints{2, 1, 3});
  gc::device_reference<int> a = v[1];
  gc::device_reference<int> b = v[2];
  swap(a, b);
  CHECK(values(v) == ints{2, 3, 1});
  thrust::swap(a, b);
  CHECK(values(v) == ints{2, 1, 3});
  int local = 7;
  swap(local, v[0]);
  a.swap(a);
  CHECK(values(v) == ints{7, 1, 3});
  CHECK(local == 2);
}

TEST_CASE("operators of class types reach through the proxy") {
  using pair = std::pair<int, float>;
  const gc::device_vector<pair> pairs{{1, 2.0F}, {1, 3.0F}};
  CHECK((pairs[0] < pairs[1]));
  CHECK((pair(1, 3.0F) == pairs[1]));

  using complex = std::complex<double>;
  gc::device_vector<complex> numbers{{1, 2}, {3, 4}};
  numbers[0] *= 2.0;
  CHECK(numbers[0] + numbers[1] == complex(5, 8));
  CHECK(-numbers[1] == complex(-3, -4));
}

TEST_CASE("standard algorithms work through the proxy") {
  ints expected = test::random_ints(60, 30, 1);
  gc::device_vector<int> v = expected;
  const auto run = [](auto& range) {
    std::sort(range.begin(), range.begin() + 40);
    std::reverse(range.begin() + 10, range.end());
    std::rotate(range.begin(), range.begin() + 7, range.end());
    std::stable_sort(range.begin() + 20, range.end(), std::greater<>());
    range.erase(std::unique(range.begin(), range.end()), range.end());
    std::iota(range.rbegin(), range.rbegin() + 3, 100);
    return std::accumulate(range.begin(), range.end(), 0) +
           *std::max_element(range.begin(), range.end());
  };
  CHECK(run(v) == run(expected));
  CHECK(values(v) == expected);
}

TEST_CASE("a reference prints its element") {
  const gc::device_vector<char> v{'x'};
  std::ostringstream out;
  out << v[0];
  CHECK(out.str() == "x");
}
