// Making a Thrust call twice on the same input: once through the library, and once by Thrust.
#pragma once

#include <thrust/equal.h>
#include <thrust/iterator/permutation_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/sequence.h>

#include "differential/awkward.hpp"

namespace test {

// The ways to walk a vector. Each is given our iterator, and then Thrust's.

struct plainly {
  template <class It, class Places>
  static It walk(It first, std::ptrdiff_t /*count*/, Places /*places*/) {
    return first;
  }
};

struct backwards {
  template <class It, class Places>
  static auto walk(It first, std::ptrdiff_t count, Places /*places*/) {
    return thrust::make_reverse_iterator(first + count);
  }
};

struct permuted {
  template <class It, class Places>
  static auto walk(It first, std::ptrdiff_t /*count*/, Places places) {
    return thrust::make_permutation_iterator(first, places);
  }
};

/// Its references are proxies, and its values tuples of tuples.
struct zipped {
  template <class It, class Places>
  static auto walk(It first, std::ptrdiff_t /*count*/, Places /*places*/) {
    return thrust::make_zip_iterator(first, first);
  }
};

template <class T>
struct is_picked {
  __host__ __device__ bool operator()(const T& element) const {
    return digest<T>{}(element) % 3 == 1;
  }
};

template <class T>
struct mixed_digests {
  __host__ __device__ unsigned operator()(const T& a, const T& b) const {
    return digest<T>{}(a) * (digest<T>{}(b) + 1);
  }
};

/// The ranges of one call: `a` and `b` differ only near their end, and `places` is a permutation.
template <class It, class Places>
struct operands {
  using value = typename std::iterator_traits<It>::value_type;

  It a;
  It a_end;
  It b;
  It out;
  Places places;
};

template <class T, class Walk>
class trial {
 public:
  trial(std::ptrdiff_t count, spread kind, unsigned seed)
      : a_(static_cast<std::size_t>(count), gc::no_init), places_(a_.size()) {
    thrust::tabulate(a_.begin(), a_.end(), awkward<T>{kind, seed});
    b_ = a_;
    thrust::tabulate(b_.end() - count / 8, b_.end(), awkward<T>{kind, seed + 1});
    thrust::sequence(places_.rbegin(), places_.rend());
  }

  /// `call(operands, policy...)` must return the same number both times, and leave the same bits
  /// everywhere.
  template <class Call>
  void compare(const char* name, const Call& call) const {
    CAPTURE(std::string(name));
    bool is_peer = true;
    compare_with_thrust([&](const auto& start_of, auto... policy) {
      outcome result{*this, 0};
      result.answer = result.after.run(call, start_of, policy...);
      // Thrust's own calls may apply an operator to values that nobody constructed.
      CHECK((take_stray_uses() == 0 || is_peer));
      is_peer = false;
      return result;
    });
  }

 private:
  struct outcome;

  template <class Call, class Start, class... Policy>
  long long run(const Call& call, const Start& start_of, Policy... policy) {
    out_ = b_;
    const auto count = static_cast<std::ptrdiff_t>(a_.size());
    const auto walk = [&](auto& v) {
      return Walk::walk(start_of(v), count, start_of(fixed_places()));
    };
    using ranges = operands<decltype(walk(a_)), decltype(start_of(places_))>;
    return static_cast<long long>(call(
        ranges{walk(a_), walk(a_) + count, walk(b_), walk(out_), start_of(places_)}, policy...));
  }

  gc::device_vector<int>& fixed_places() {
    if (fixed_places_.empty()) fixed_places_ = places_;
    return fixed_places_;
  }

  static bool has_bits_of(const gc::device_vector<T>& a, const gc::device_vector<T>& b) {
    const auto bytes = [](const gc::device_vector<T>& v) {
      return thrust::device_ptr<const char>(reinterpret_cast<const char*>(v.data().get()));
    };
    return thrust::equal(bytes(a), bytes(a) + static_cast<std::ptrdiff_t>(a.size() * sizeof(T)),
                         bytes(b));
  }

  gc::device_vector<T> a_;
  gc::device_vector<T> b_;
  gc::device_vector<T> out_;
  gc::device_vector<int> places_;
  gc::device_vector<int> fixed_places_;
};

template <class T, class Walk>
struct trial<T, Walk>::outcome {
  bool operator==(const outcome& other) const {
    return answer == other.answer && has_bits_of(after.a_, other.after.a_) &&
           has_bits_of(after.out_, other.after.out_) && after.places_ == other.after.places_;
  }

  trial after;
  long long answer;
};

template <class Operands>
using value_in = typename Operands::value;

/// Calls `body(trial, kind)` at sizes on both sides of each threshold.
template <class T, class Walk = plainly, class Body>
void for_each_trial(const Body& body) {
  unsigned seed = 0;
  for (const std::ptrdiff_t count : served_counts(23)) {
    // Each size gets two of the four spreads, and its neighbours the others.
    for (const unsigned turn : {seed, seed + 2}) {
      const auto kind = static_cast<spread>(turn % 4);
      CAPTURE(count);
      CAPTURE(kind);
      body(trial<T, Walk>(count, kind, seed), kind);
    }
    ++seed;
  }
}

}  // namespace test
