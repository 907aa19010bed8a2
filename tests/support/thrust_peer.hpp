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
  const auto expected = run([](auto& vector) { return unserved(vector); });
  spellings([&](auto... policy) {
    CHECK((run([](auto& vector) { return vector.begin(); }, policy...) == expected));
  });
}

}  // namespace test
