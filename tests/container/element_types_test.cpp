#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>

#include "support/test.hpp"

namespace {

template <std::size_t Size>
using bytes = std::array<unsigned char, Size>;

struct alignas(1024) aligned {
  int value = 5;
};

struct host_only_default {
  host_only_default() : value(std::stoi("42")) {}
  int value;
};

struct no_default {
  explicit no_default(int first) : value(first) {}
  const int value;
};

struct only_moves {
  explicit only_moves(int first) : value(first) {}
  only_moves(only_moves&&) = default;
  only_moves& operator=(only_moves&&) = default;
  int value;
};

}  // namespace

TEST_CASE_TEMPLATE("a fill writes its elements and nothing else", T, bytes<1>, bytes<2>, bytes<3>,
                   bytes<4>, bytes<8>, bytes<12>, bytes<15>, bytes<16>, bytes<37>) {
  T poison;
  poison.fill(0xee);
  for (const std::size_t period : {std::size_t{2}, std::size_t{4}, sizeof(T)}) {
    T value;
    for (std::size_t i = 0; i < sizeof(T); ++i) value[i] = static_cast<unsigned char>(i % period);
    for (const std::size_t offset : {0U, 1U, 7U}) {
      for (const std::size_t count : {1U, 2U, 6U, 33U, 70001U}) {
        CAPTURE(period);
        CAPTURE(offset);
        CAPTURE(count);
        std::vector<T> expected(offset + count + 20, poison);
        gc::device_vector<T> v = expected;
        v.resize(offset);
        v.resize(offset + count, value);
        v.resize(expected.size(), gc::no_init);
        std::fill_n(expected.data() + offset, count, value);
        CHECK((test::values(v) == expected));
      }
    }
  }
}

TEST_CASE("a fill longer than the cached stride is whole") {
  const gc::device_vector<double> v(5'000'001, 0.1);
  CHECK((test::values(v) == std::vector<double>(v.size(), 0.1)));
}

TEST_CASE("elements may be far larger than a kernel's arguments") {
  using huge = bytes<300'001>;
  const auto value = std::make_unique<huge>();
  value->back() = 9;
  gc::device_vector<huge> v(2);
  v.insert(v.begin() + 1, 2, *value);
  v.erase(v.begin());
  const gc::device_vector<huge> reversed(v.rbegin(), v.rend());
  CHECK((reversed == std::vector<huge>{huge{}, *value, *value}));
}

TEST_CASE("elements may need more alignment than CUDA gives") {
  gc::device_vector<aligned> v(1);
  for (int i = 0; i < 5; ++i) {
    v.insert(v.begin(), aligned{i});
    CHECK(reinterpret_cast<std::uintptr_t>(v.data().get()) % alignof(aligned) == 0);
  }
  CHECK(static_cast<aligned>(v.front()).value == 4);
  CHECK(static_cast<aligned>(v.back()).value == 5);
}

TEST_CASE("value-initialisation is the type's own, not zero bytes") {
  CHECK(test::values(gc::device_vector<host_only_default>(9))[8].value == 42);
  CHECK(test::values(gc::device_vector<host_only_default>(9, gc::default_init))[8].value == 42);
  using member = int aligned::*;
  CHECK((test::values(gc::device_vector<member>(3))[2] == nullptr));
}

TEST_CASE("trivially copyable elements need no default, assignment or copy") {
  gc::device_vector<no_default> fixed(2, no_default(1));
  fixed.emplace(fixed.begin(), 2);
  CHECK(static_cast<no_default>(fixed[0]).value == 2);

  gc::device_vector<only_moves> moved;
  moved.emplace_back(1);
  moved.insert(moved.begin(), only_moves(2));
  moved[1] = only_moves(3);
  CHECK(static_cast<only_moves>(moved[1]).value == 3);
}

TEST_CASE("device ranges convert their element type") {
  gc::device_vector<int> source{1, -2, 3};
  const gc::device_vector<double> converted = source;
  CHECK(test::values(converted) == std::vector<double>{1, -2, 3});
  CHECK(converted == source);
  const gc::device_vector<int> moved(std::make_move_iterator(source.begin()),
                                     std::make_move_iterator(source.end()));
  CHECK(moved == source);
}

TEST_CASE("equality is the elements', not their bytes'") {
  const float nan = std::numeric_limits<float>::quiet_NaN();
  CHECK(gc::device_vector<float>{0.0F} == gc::device_vector<float>{-0.0F});
  CHECK(gc::device_vector<float>{nan} != gc::device_vector<float>{nan});
}
