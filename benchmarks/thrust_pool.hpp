// Thrust at its best: with scratch memory from a pool of its own.
#pragma once

#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/mr/allocator.h>
#include <thrust/mr/disjoint_pool.h>
#include <thrust/mr/new.h>

#include <tuple>

#include "harness.hpp"

namespace bench {

using thrust_pool =
    thrust::mr::disjoint_unsynchronized_pool_resource<thrust::device_memory_resource,
                                                      thrust::mr::new_delete_resource>;
template <class T>
using thrust_pool_allocator = thrust::mr::stateless_resource_allocator<T, thrust_pool>;

inline thrust_pool_allocator<char>& thrust_scratch() {
  static thrust_pool_allocator<char> allocator;
  return allocator;
}

inline void release_thrust_pool() { thrust::mr::get_global_resource<thrust_pool>()->release(); }

template <class T>
typename thrust::device_vector<T>::iterator thrusts_iterator(T* first) {
  return typename thrust::device_vector<T>::iterator(thrust::device_ptr<T>(first));
}

/// Times `call(first, policy...)` over some vectors, where `first(vector)` gives an iterator: as
/// Thrust's with a pool, and as ours with no policy. `refill` comes before each. Both must return
/// the same number and leave the same elements.
template <class Refill, class Call, class... Vectors>
void against_pooled_thrust(const std::string& work, double target, const Refill& refill,
                           const Call& call, Vectors&... vectors) {
  const auto theirs = [&] {
    return call([](auto& v) { return thrusts_iterator(v.data().get()); },
                thrust::cuda::par(thrust_scratch()));
  };
  const auto ours = [&] { return call([](auto& v) { return v.begin(); }); };
  const bool is_brief = ((vectors.size() <= 2 * mebibyte) && ...);
  const auto times = race_after({is_brief ? 21 : 7, 1}, refill, theirs, ours);
  refill();
  const auto answer = theirs();
  const std::tuple expected{vectors...};
  refill();
  verify(ours() == answer && std::tie(vectors...) == expected, work);
  report(work, "Thrust with a pool", times[0], times[1], target);
  release_thrust_pool();
}

}  // namespace bench
