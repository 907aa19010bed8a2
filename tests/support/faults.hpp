// Failing the k-th step of an operation, for every k.
#pragma once

#include <cstdint>
#include <functional>
#include <list>

#include "support/test.hpp"

namespace test {

struct fault {
  std::string name;
  /// Fails what follows that many steps.
  std::function<void(std::size_t)> arm;
  /// Returns whether a step failed.
  std::function<bool()> disarm;
  /// What must be the same before a container is made and after it is destroyed.
  std::function<std::size_t()> resources;
  /// Whether it stands for an element's copy or move, after which `std::vector` promises less.
  bool is_element_failure;
};

/// What a failure may do to a container beyond leaving it valid.
enum class promise : std::uint8_t { unchanged, unchanged_unless_an_element_fails, valid };

/// `make()` gives a container and `read(container)` all that a user could see of it.
template <class Container, class Seen>
class fault_trial {
 public:
  fault_trial(fault injected, std::function<Container()> make,
              std::function<Seen(const Container&)> read)
      : fault_(std::move(injected)), make_(std::move(make)), read_(std::move(read)) {}

  /// `change(container, other)` gets two fresh containers.
  void operator()(const std::string& operation, promise kept,
                  const std::function<void(Container&, Container&)>& change) const {
    INFO(operation, " under ", fault_.name);
    const auto changed = [&](Container& container) {
      Container other = make_();
      change(container, other);
      return read_(container);
    };
    const Seen before = read_(make_());
    const Seen after = [&] {
      Container container = make_();
      return changed(container);
    }();
    const bool stays =
        kept == promise::unchanged || (kept != promise::valid && !fault_.is_element_failure);
    for (std::size_t k = 0, has_failed = 1; has_failed != 0; ++k) {
      CAPTURE(k);
      const std::size_t resources = fault_.resources();
      {
        Container container = make_();
        Container other = make_();
        fault_.arm(k);
        const bool succeeded = gc::detail::quietly([&] { change(container, other); });
        has_failed = fault_.disarm() ? 1 : 0;
        REQUIRE((succeeded || has_failed != 0));
        const Seen seen = read_(container);
        if (succeeded || stays) REQUIRE((seen == (succeeded ? after : before)));
        container = make_();
        REQUIRE((changed(container) == after));
      }
      REQUIRE(fault_.resources() == resources);
    }
  }

 private:
  fault fault_;
  std::function<Container()> make_;
  std::function<Seen(const Container&)> read_;
};

template <class Range>
ints numbers_in(const Range& range) {
  ints numbers;
  for (const auto& value : gc::to_host(range)) numbers.push_back(static_cast<int>(value));
  return numbers;
}

/// Every operation that changes a vector, with and without room for it.
template <class V, class... Stream>
void fail_vector_operations(const fault& injected, const Stream&... stream) {
  using T = typename V::value_type;
  const std::vector<T> some{T(11), T(12), T(13), T(14), T(15), T(16), T(17), T(18), T(19), T(20)};
  const std::list<T> listed(some.begin(), some.end());
  const T value(7);
  for (const std::size_t capacity : {9U, 40U}) {
    const auto make = [&] {
      V v(stream...);
      v.reserve(capacity);
      for (int i = 1; i <= 9; ++i) v.emplace_back(i);
      v.synchronize();
      return v;
    };
    const fault_trial<V, ints> trial(injected, make, numbers_in<V>);
    constexpr promise strong = promise::unchanged;
    constexpr promise usual = promise::unchanged_unless_an_element_fails;
    trial("push_back", strong, [&](V& v, V&) { v.push_back(value); });
    trial("emplace_back", strong, [&](V& v, V&) { v.emplace_back(7); });
    trial("append_range", strong, [&](V& v, V&) { v.append_range(listed); });
    trial("resize", strong, [&](V& v, V&) { v.resize(20); });
    trial("resize with a value", strong, [&](V& v, V&) { v.resize(20, value); });
    trial("reserve", strong, [&](V& v, V&) { v.reserve(100); });
    trial("shrink_to_fit", strong, [&](V& v, V&) { v.shrink_to_fit(); });
    trial("pop_back", strong, [&](V& v, V&) { v.pop_back(); });
    trial("copy construction", strong, [&](V& v, V&) { static_cast<void>(V(v)); });
    trial("move assignment", strong, [&](V& v, V& other) { v = std::move(other); });
    trial("insert", usual, [&](V& v, V&) { v.insert(v.begin() + 1, value); });
    trial("emplace", usual, [&](V& v, V&) { v.emplace(v.begin() + 1, 7); });
    trial("insert copies", usual, [&](V& v, V&) { v.insert(v.begin() + 1, 3, value); });
    trial("insert a list", usual, [&](V& v, V&) { v.insert_range(v.begin() + 1, listed); });
    trial("insert a vector", usual, [&](V& v, V& other) { v.insert_range(v.begin() + 1, other); });
    trial("insert itself", usual, [&](V& v, V&) { v.insert(v.begin(), v.begin(), v.begin() + 2); });
    trial("erase", usual, [&](V& v, V&) { v.erase(v.begin() + 1); });
    trial("assign copies", usual, [&](V& v, V&) { v.assign(12, value); });
    trial("assign a range", usual, [&](V& v, V&) { v = some; });
    trial("assign itself", usual, [&](V& v, V&) { v.assign(v.rbegin(), v.rend()); });
    trial("copy assignment", usual, [&](V& v, V& other) { v = other; });
    trial("resize_discarding", promise::valid, [&](V& v, V&) { v.resize_discarding(50); });
  }
}

/// Every operation that changes a matrix.
template <class M, class... Stream>
void fail_matrix_operations(const fault& injected, const Stream&... stream) {
  using T = typename M::value_type;
  const auto make = [&] { return M(stream..., {{T(1), T(2), T(3)}, {T(4), T(5), T(6)}}); };
  const auto read = [](const M& m) { return std::pair(m.rows(), numbers_in(m)); };
  const fault_trial<M, std::pair<std::size_t, ints>> trial(injected, make, read);
  const M large(stream..., 4, 40, T(8));
  constexpr promise usual = promise::unchanged_unless_an_element_fails;
  trial("resize", promise::unchanged, [](M& m, M&) { m.resize(3, 2, T(9)); });
  trial("copy construction", promise::unchanged, [](M& m, M&) { static_cast<void>(M(m)); });
  trial("assign a block", promise::unchanged, [](M& m, M&) { m = m.block(0, 1, 2, 2); });
  trial("move assignment", promise::unchanged, [](M& m, M& other) { m = std::move(other); });
  trial("copy assignment", usual, [](M& m, M& other) { m = other; });
  trial("assign a larger one", usual, [&](M& m, M&) { m = large; });
}

}  // namespace test
