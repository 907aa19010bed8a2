// Making the same calls through the library and by Thrust alone, and comparing what comes out.
#pragma once

#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>

#include "support/test.hpp"

namespace test {

/// The start of a vector under a type that leads Thrust to none of our overloads.
template <class T>
auto unserved(gc::device_vector<T>& vector) {
  return typename thrust::device_vector<T>::iterator(thrust::device_ptr<T>(vector.data().get()));
}

#ifdef SERVED_ITERATOR
// The file is built with every_thrust_call.hpp, and tests one of these in the place of our
// iterators.

template <class T>
using raw_pointer = T*;
template <class T>
using thrusts_pointer = thrust::device_ptr<T>;
template <class T>
using thrusts_iterator = typename thrust::device_vector<T>::iterator;

/// The library cannot tell what a final system overloads, so it leaves all its calls to Thrust.
struct thrust_alone final : thrust::cuda::execution_policy<thrust_alone> {};
#endif

/// Returns `run(start_of, policy...)`, whose calls Thrust runs.
template <class Run>
auto by_thrust(const Run& run) {
  const auto start_of = [](auto& vector) { return unserved(vector); };
#ifdef SERVED_ITERATOR
  return run(start_of, thrust_alone());
#else
  return run(start_of);
#endif
}

/// The same with calls that the library takes.
template <class Run, class... Policy>
auto by_library(const Run& run, Policy... policy) {
#ifdef SERVED_ITERATOR
  const auto start_of = [](auto& vector) {
    using iterator = SERVED_ITERATOR<typename std::decay_t<decltype(vector)>::value_type>;
    if constexpr (std::is_pointer_v<iterator>) {
      return vector.data().get();
    } else {
      return iterator(thrust::device_pointer_cast(vector.data().get()));
    }
  };
  if constexpr (sizeof...(Policy) == 0 && std::is_pointer_v<SERVED_ITERATOR<int>>) {
    return run(start_of, thrust::device);
  } else {
    return run(start_of, policy...);
  }
#else
  return run([](auto& vector) { return vector.begin(); }, policy...);
#endif
}

#if GPUCONTAINERS_CUDA_BACKEND
/// Calls `body(policy...)` with no policy, in and out of a scope, and with each policy that is
/// served. The work is on streams that order themselves with the default one.
template <class Body>
void in_every_spelling(const Body& body) {
  const gc::stream stream;
  body();
  body(thrust::device);
  body(thrust::cuda::par.on(stream));
  body(thrust::cuda::par_nosync);
  body(thrust::cuda::par_nosync.on(stream));
  body(gc::par(stream));
  body(gc::par_nosync(stream));
  const gc::stream_scope scope(stream);
  body();
}

inline constexpr auto every_spelling = [](const auto& body) { in_every_spelling(body); };
#endif

inline constexpr auto no_policy = [](const auto& body) { body(); };

/// `run(start_of, policy...)` makes its calls on vectors of its own, whose iterators it takes from
/// `start_of(vector)`, and returns all that came of them. That must be the same over our iterators,
/// in each of the `spellings`, as over Thrust's.
template <class Run, class Spellings = decltype(no_policy)>
void compare_with_thrust(const Run& run, const Spellings& spellings = no_policy) {
  const auto expected = by_thrust(run);
  spellings([&](auto... policy) { CHECK((by_library(run, policy...) == expected)); });
}

}  // namespace test
