// A seeded random walk over a vector's interface, beside a std::vector.
#pragma once

#include <list>
#include <random>

#include "support/test.hpp"

namespace test {

template <class V>
class random_walk {
  using T = typename V::value_type;
  using model_type = std::vector<T>;

 public:
  explicit random_walk(unsigned seed) : engine_(seed) {}

  void step() {
    const long size = static_cast<long>(model_.size());
    const long at = pick(size);
    const long span = pick(size - at);
    const auto count = static_cast<std::size_t>(pick(40));
    const T value(static_cast<int>(pick(100000)));
    const model_type fresh = some_values(count);
    const model_type own(model_.begin() + at, model_.begin() + at + span);
    const auto both = [&](const auto& action) {
      action(vector_);
      action(model_);
    };
    const auto insert = [&](auto& v, const auto&... what) {
      const auto inserted = v.insert(v.begin() + at, what...);
      CHECK(inserted - v.begin() == at);
    };
    const long choice = pick(21);
    CAPTURE(choice);
    switch (choice) {
      case 0:
        both([&](auto& v) { v.push_back(value); });
        break;
      case 1:
        if (size > 0) both([&](auto& v) { v.pop_back(); });
        break;
      case 2:
        both([&](auto& v) { insert(v, value); });
        break;
      case 3:
        both([&](auto& v) { insert(v, count, value); });
        break;
      case 4:
        both([&](auto& v) { insert(v, fresh.begin(), fresh.end()); });
        break;
      case 5: {
        const std::list<T> list(fresh.begin(), fresh.end());
        both([&](auto& v) { insert(v, list.begin(), list.end()); });
        break;
      }
      case 6: {
        const V other(streams_[0], fresh);
        other.synchronize();
        insert(vector_, other.rbegin(), other.rend());
        insert(model_, fresh.rbegin(), fresh.rend());
        break;
      }
      case 7:  // From its own elements, which std::vector does not allow.
        insert(vector_, vector_.begin() + at, vector_.begin() + at + span);
        insert(model_, own.begin(), own.end());
        break;
      case 8:
        vector_.assign(vector_.rend() - at - span, vector_.rend() - at);
        model_.assign(own.rbegin(), own.rend());
        break;
      case 9:
        if (size > 0) both([&](auto& v) { insert(v, count, static_cast<const T&>(v.back())); });
        break;
      case 10:
        both([&](auto& v) {
          const auto next = v.erase(v.begin() + at, v.begin() + at + span);
          CHECK(next - v.begin() == at);
        });
        break;
      case 11:
        both([&](auto& v) { v.resize(3 * count); });
        break;
      case 12:
        both([&](auto& v) { v.resize(3 * count, value); });
        break;
      case 13:
        both([&](auto& v) { v.assign(count, value); });
        break;
      case 14:
        both([&](auto& v) { v = fresh; });
        break;
      case 15:
        vector_.reserve(8 * count);
        break;
      case 16:
        vector_.shrink_to_fit();
        break;
      case 17:
        if (at < size) both([&](auto& v) { v[static_cast<std::size_t>(at)] = value; });
        break;
      case 18:
        vector_ = V(streams_[pick(1)], vector_);
        break;
      case 19:
        vector_.set_stream(streams_[pick(1)]);
        break;
      case 20:
        vector_.set_blocking();
        break;
      default: {
        model_type near = model_;
        near.resize(static_cast<std::size_t>(at));
        if (count % 2 == 0) near.push_back(value);
        const V other = near;
        CHECK((vector_ == other) == (model_ == near));
        CHECK((vector_ < other) == (model_ < near));
        CHECK((near <= vector_) == (near <= model_));
      }
    }
    vector_.synchronize();
    REQUIRE((static_cast<model_type>(vector_) == model_));
    REQUIRE(vector_.capacity() >= vector_.size());
  }

 private:
  long pick(long highest) { return std::uniform_int_distribution<long>(0, highest)(engine_); }

  model_type some_values(std::size_t count) {
    model_type result;
    while (result.size() < count) result.emplace_back(static_cast<int>(pick(100000)));
    return result;
  }

  std::mt19937 engine_;
  gc::stream streams_[2] = {gc::stream(), gc::stream(gc::non_blocking)};
  V vector_;
  model_type model_;
};

template <class V>
void follow_std_vector() {
  for (unsigned seed = 1; seed <= seeds_to_run(4); ++seed) {
    CAPTURE(seed);
    random_walk<V> walk(seed);
    for (int step = 0; step < 500; ++step) walk.step();
  }
}

}  // namespace test
