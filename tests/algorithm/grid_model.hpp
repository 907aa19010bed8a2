// Random regions of poisoned memory, with a host copy that says what each byte should be.
#pragma once

#include <array>
#include <cstring>
#include <random>

#include "support/test.hpp"

namespace test {

template <std::size_t Size>
using bytes = std::array<unsigned char, Size>;

struct shape {
  std::size_t planes;
  std::size_t rows;
  std::size_t cols;
};

inline std::size_t pick(std::mt19937& engine, std::size_t highest) {
  return std::uniform_int_distribution<std::size_t>(0, highest)(engine);
}

inline shape random_shape(std::mt19937& engine) {
  return {pick(engine, 3), pick(engine, pick(engine, 1) == 0 ? 4 : 40),
          pick(engine, pick(engine, 1) == 0 ? 5 : 90)};
}

/// A volume at a random offset and with random pitches inside a buffer of random bytes.
template <class T, class Buffer = gc::device_vector<unsigned char>>
class arena {
 public:
  arena(std::mt19937& engine, const shape& cells) : cells_(cells) {
    const auto slack = [&] { return alignof(T) * pick(engine, pick(engine, 2) == 0 ? 0 : 19); };
    offset_ = slack();
    pitch_ = cells.cols * sizeof(T) + slack();
    if (pick(engine, 2) == 0) pitch_ = gc::detail::round_up(pitch_, 16);
    plane_pitch_ = cells.rows * pitch_ + slack();
    model_.resize(offset_ + cells.planes * plane_pitch_ + 64);
    for (unsigned char& byte : model_) byte = static_cast<unsigned char>(engine());
    buffer_ = model_;
  }

  gc::volume_view<T, Buffer::space> view() {
    auto* const first = reinterpret_cast<T*>(gc::detail::raw_address(buffer_.data()) + offset_);
    return gc::volume_view<T, Buffer::space>(first, cells_.planes, cells_.rows, cells_.cols, pitch_,
                                             plane_pitch_);
  }

  [[nodiscard]] T get(std::size_t p, std::size_t r, std::size_t c) const {
    T value;
    std::memcpy(&value, &model_[place(p, r, c)], sizeof(T));
    return value;
  }

  /// Notes that each cell should now be `value(p, r, c)`.
  template <class Value>
  void expect(const Value& value) {
    for (std::size_t p = 0; p < cells_.planes; ++p) {
      for (std::size_t r = 0; r < cells_.rows; ++r) {
        for (std::size_t c = 0; c < cells_.cols; ++c) {
          const T cell = value(p, r, c);
          std::memcpy(&model_[place(p, r, c)], &cell, sizeof(T));
        }
      }
    }
  }

  /// Whether the cells are as expected and every other byte is untouched.
  [[nodiscard]] bool matches() const { return values(buffer_) == model_; }

 private:
  [[nodiscard]] std::size_t place(std::size_t p, std::size_t r, std::size_t c) const {
    return offset_ + p * plane_pitch_ + r * pitch_ + c * sizeof(T);
  }

  shape cells_;
  std::size_t offset_;
  std::size_t pitch_;
  std::size_t plane_pitch_;
  std::vector<unsigned char> model_;
  Buffer buffer_;
};

/// Calls `body(engine, shape)` for a run of seeds.
template <class Body>
void for_random_shapes(unsigned seeds, const Body& body) {
  for (unsigned seed = 0; seed < seeds_to_run(seeds); ++seed) {
    CAPTURE(seed);
    std::mt19937 engine(seed);
    body(engine, random_shape(engine));
  }
}

}  // namespace test
