// A vector in managed memory.
#pragma once

#include <gpucontainers/detail/thrust/named_vector.hpp>
#include <gpucontainers/memory/managed_allocator.hpp>
#include <gpucontainers/stream.hpp>

GPUCONTAINERS_NAMESPACE_BEGIN

/// A drop-in for `thrust::universal_vector`. Its members are CPU code, and wait for the calls that
/// have queued work on it. Thrust runs algorithms over it on the device. `detail::basic_vector` has
/// the other members.
///
///     universal_vector<int> v{3, 1, 2};
///     thrust::sort(v.begin(), v.end());
///     int& least = v[0];
template <class T, class A = managed_allocator<T>>
class universal_vector : public detail::basic_vector<T, A, memory_space::managed> {
 public:
  GPUCONTAINERS_DETAIL_VECTOR_MEMBERS(universal_vector, memory_space::managed)

  /// Moves the elements to the vector's GPU ahead of their use. Waits only in a blocking vector.
  /// Throws `cuda_error`.
  void prefetch_to_device() const { prefetch(false); }

  /// Moves the elements to the host ahead of their use. Waits only in a blocking vector. Throws
  /// `cuda_error`.
  void prefetch_to_host() const { prefetch(true); }

  /// Holds until the vector reallocates. Throws `cuda_error`. Never waits.
  void advise(memory_advice advice) const {
    if (this->capacity() == 0) return;
    detail::backend::advise(detail::raw_address(this->data()), this->capacity() * sizeof(T), advice,
                            this->stream().device());
  }

 private:
  void prefetch(bool to_host) const {
    if (this->empty()) return;
    const detail::bound_stream on = gpucontainers_stream_of_owner(*this);
    detail::run_call(on, [&] {
      detail::backend::prefetch(detail::raw_address(this->data()), this->size() * sizeof(T),
                                on.device, to_host, on.handle);
    });
  }
};

GPUCONTAINERS_DETAIL_VECTOR_GUIDES(universal_vector)

GPUCONTAINERS_NAMESPACE_END
