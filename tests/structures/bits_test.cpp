#include <cstdint>

#include "support/test.hpp"

namespace {

std::vector<std::uint32_t> words_of(const std::vector<bool>& bits) {
  std::vector<std::uint32_t> words((bits.size() + 31) / 32);
  for (std::size_t i = 0; i < bits.size(); ++i) words[i / 32] |= (bits[i] ? 1U : 0U) << (i % 32);
  return words;
}

}  // namespace

TEST_CASE("bits follow a vector of bool through random edits, with zeros past the end") {
  const gc::stream stream(gc::non_blocking);
  for (unsigned seed = 0; seed < test::seeds_to_run(8); ++seed) {
    CAPTURE(seed);
    std::mt19937 engine(seed);
    gc::bit_vector ours = seed % 2 == 0 ? gc::bit_vector() : gc::bit_vector(stream);
    std::vector<bool> model;
    for (int step = 0; step < 100; ++step) {
      const std::size_t count = engine() % 6 * 32 + engine() % 2 * (engine() % 32);
      const bool value = engine() % 3 != 0;
      switch (engine() % 10) {
        case 0:
          ours.push_back(value);
          model.push_back(value);
          break;
        case 1:
          ours.fill(value);
          model.assign(model.size(), value);
          break;
        case 2:
          ours.reserve(20 * count);
          break;
        case 3:
          ours.shrink_to_fit();
          break;
        case 4: {
          const test::ints values = test::random_ints(count, 1, seed);
          ours.assign_range(values);
          model.assign(values.begin(), values.end());
          break;
        }
        case 5:
          ours.assign_words(std::vector<std::uint32_t>(7, ~0U), count);
          model.assign(count, true);
          break;
        case 6:
          if (model.empty()) break;
          CHECK(ours[count % model.size()].flip() == model[count % model.size()]);
          model[count % model.size()].flip();
          break;
        case 7:
          ours.clear();
          model.clear();
          break;
        default:
          ours.resize(count, value);
          model.resize(count, value);
      }
      REQUIRE(ours.size() == model.size());
      REQUIRE((gc::to_host(ours.words()) == words_of(model)));
      REQUIRE((std::vector<bool>(ours) == model));
    }
  }
}

TEST_CASE("the lowest bit comes first, and a whole word drops the bits past the end") {
  gc::bit_vector bits{true, false, true, true};
  CHECK(bits.words()[0] == 0b1101U);
  bits[1] = bits[0];
  bits[0] &= false;
  CHECK(test::text_of(bits) == "[0, 1, 1, 1]");
  bits.view().set_word(0, ~0U);
  CHECK(bits.words()[0] == 0b1111U);
  CHECK(bits == gc::bit_vector(4, true));
  CHECK(gc::bit_vector(4) != gc::bit_vector(5));
  CHECK(gc::to_host(bits) == std::vector<bool>(4, true));
}

TEST_CASE("any run of bits is read on the host, with no kernel") {
  const gc::stream stream(gc::non_blocking);
  const test::ints values = test::random_ints(100, 1, 3);
  const std::vector<bool> model(values.begin(), values.end());
  const gc::bit_vector bits(stream, model);
  CHECK(gc::to_host(bits.view()) == model);
  for (const int first : {0, 1, 31, 32, 33}) {
    for (const int last : {33, 64, 65, 100}) {
      CHECK(gc::host_vector<int>(bits.begin() + first, bits.begin() + last) ==
            test::ints(values.begin() + first, values.begin() + last));
    }
  }
}

TEST_CASE("a bit past the end, too few words and too many bits are errors") {
  gc::bit_vector bits(3, true);
  CHECK_THROWS_AS(static_cast<void>(bits.at(3)), std::out_of_range);
  CHECK_THROWS_AS(bits.assign_words(test::ints(1), 33), std::invalid_argument);
  CHECK_THROWS_AS(bits.resize(SIZE_MAX), std::length_error);
  CHECK(bits == gc::bit_vector(3, true));
}
