// Execution systems as libraries write them, each of which overloads one thing, and their tests.
#pragma once

#include <thrust/binary_search.h>
#include <thrust/count.h>
#include <thrust/logical.h>
#include <thrust/reduce.h>

#include "thrust_calls/support.hpp"

namespace systems {

enum class hook : std::uint8_t { nothing, algorithms, buffers, malloc_and_free, stream, wait };

/// What the overloads have seen.
struct record {
  int calls = 0;
  std::ptrdiff_t blocks = 0;
  cudaStream_t stream = nullptr;
};

template <hook Hook, class Derived>
struct base : thrust::cuda::execution_policy<Derived> {
  record* seen = nullptr;
};

/// Has its overloads on that base template.
template <hook Hook>
struct heir : base<Hook, heir<Hook>> {};

/// Has them on its own type.
template <hook Hook>
struct own : thrust::cuda::execution_policy<own<Hook>> {
  record* seen = nullptr;
};

inline void* allocate(record& seen, std::size_t bytes) {
  ++seen.calls, ++seen.blocks;
  void* block = nullptr;
  REQUIRE(cudaMalloc(&block, bytes) == cudaSuccess);
  return block;
}

inline void deallocate(record& seen, void* block) {
  --seen.blocks;
  REQUIRE(cudaFree(block) == cudaSuccess);
}

// Thrust calls the last two from code for both sides. `parameter` declares `Derived`, or is unused.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define OVERLOADS(parameter, system)                                                            \
  template <class It, class T, class Op, parameter>                                             \
  T reduce(system(hook::algorithms) & self, It first, It last, T init, Op op) {                 \
    return ++self.seen->calls, thrust::reduce(thrust::cuda::par, first, last, init, op);        \
  }                                                                                             \
  template <class It, class Predicate, parameter>                                               \
  It find_if(system(hook::algorithms) & self, It first, It last, Predicate predicate) {         \
    return ++self.seen->calls, thrust::find_if(thrust::cuda::par, first, last, predicate);      \
  }                                                                                             \
  template <class It, class T, class Less, parameter>                                           \
  It lower_bound(system(hook::algorithms) & self, It first, It /*last*/, T /*value*/,           \
                 Less /*less*/) {                                                               \
    return ++self.seen->calls, first;                                                           \
  }                                                                                             \
  template <class T, parameter>                                                                 \
  thrust::pair<T*, std::ptrdiff_t> get_temporary_buffer(system(hook::buffers) & self,           \
                                                        std::ptrdiff_t count) {                 \
    return {static_cast<T*>(allocate(*self.seen, static_cast<std::size_t>(count) * sizeof(T))), \
            count};                                                                             \
  }                                                                                             \
  template <class Pointer, parameter>                                                           \
  void return_temporary_buffer(system(hook::buffers) & self, Pointer block,                     \
                               std::ptrdiff_t /*count*/) {                                      \
    deallocate(*self.seen, thrust::raw_pointer_cast(block));                                    \
  }                                                                                             \
  template <parameter>                                                                          \
  void* malloc(system(hook::malloc_and_free) & self, std::size_t bytes) {                       \
    return allocate(*self.seen, bytes);                                                         \
  }                                                                                             \
  template <class Pointer, parameter>                                                           \
  void free(system(hook::malloc_and_free) & self, Pointer block) {                              \
    deallocate(*self.seen, thrust::raw_pointer_cast(block));                                    \
  }                                                                                             \
  template <parameter>                                                                          \
  __host__ __device__ cudaStream_t get_stream(system(hook::stream) & self) {                    \
    return ++self.seen->calls, self.seen->stream;                                               \
  }                                                                                             \
  template <parameter>                                                                          \
  __host__ __device__ cudaError_t synchronize_stream(system(hook::wait) & self) {               \
    ++self.seen->calls;                                                                         \
    NV_IF_ELSE_TARGET(NV_IS_HOST, (return cudaDeviceSynchronize();), (return cudaSuccess;))     \
  }
#define ON_BASE(which) base<which, Derived>
#define ON_OWN_TYPE(which) own<which>
// NOLINTEND(bugprone-macro-parentheses)
OVERLOADS(class Derived, ON_BASE)
OVERLOADS(class = void, ON_OWN_TYPE)
#undef ON_OWN_TYPE
#undef ON_BASE
#undef OVERLOADS

/// Has its overload on the CUDA system's own base.
struct on_cuda_base : thrust::cuda::execution_policy<on_cuda_base> {};

template <class It, class Predicate>
std::ptrdiff_t count_if(thrust::cuda::execution_policy<on_cuda_base>& /*self*/, It /*first*/,
                        It /*last*/, Predicate /*predicate*/) {
  return -1;
}

inline constexpr int count = 100'000;

template <class System>
System watched_by(record& seen) {
  System system;
  system.seen = &seen;
  return system;
}

/// Whether the library counts the ones itself, with scratch memory from its pool.
template <class System, class It>
bool counts_with_pool(System system, It ones) {
  return test::pool_peak_of([&] {
           CHECK(thrust::count_if(system, ones, ones + count, test::is_above{0}) == count);
         }) != 0;
}

/// `ones` are `count` ones at `address`.
template <template <hook> class System, class It>
void check_overloads(It ones, int* address) {
  record seen;
  const auto calls_in = [&](const auto& work) { return seen.calls = 0, work(), seen.calls; };
  CHECK(counts_with_pool(watched_by<System<hook::nothing>>(seen), ones));

  const auto algorithms = watched_by<System<hook::algorithms>>(seen);
  CHECK(calls_in([&] {
          CHECK(thrust::reduce(algorithms, ones, ones + count, 0, cuda::std::plus<>()) == count);
        }) == 1);
  // Thrust builds these two on `find_if`, and on the search that takes a comparison.
  CHECK(calls_in([&] {
          CHECK(thrust::all_of(algorithms, ones, ones + count, test::is_above{0}));
          CHECK(thrust::lower_bound(algorithms, ones, ones + count, 2) == ones);
        }) == 2);
  CHECK(counts_with_pool(algorithms, ones));

  const auto check_memory = [&](auto system) {
    const auto count_ones = [&] { CHECK(!counts_with_pool(system, ones)); };
    CHECK(calls_in(count_ones) == 1);
    CHECK(test::library_waits_in(count_ones) == 1);
    CHECK(calls_in([&] {
            const auto buffer = thrust::get_temporary_buffer<int>(system, count);
            thrust::return_temporary_buffer(system, buffer.first, buffer.second);
          }) == 1);
    CHECK(seen.blocks == 0);
  };
  check_memory(watched_by<System<hook::buffers>>(seen));
  check_memory(watched_by<System<hook::malloc_and_free>>(seen));

  const gc::stream stream(gc::non_blocking);
  seen.stream = stream;
  REQUIRE(cudaMemset(address, 0, count * sizeof(int)) == cudaSuccess);
  REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
  test::fill_late(stream, address, count, 1);
  CHECK(counts_with_pool(watched_by<System<hook::stream>>(seen), ones));

  CHECK(calls_in([&] { counts_with_pool(watched_by<System<hook::wait>>(seen), ones); }) != 0);
}

template <class It>
void check_every_system(It ones, int* address) {
  check_overloads<heir>(ones, address);
  check_overloads<own>(ones, address);
  CHECK(thrust::count_if(on_cuda_base(), ones, ones + count, test::is_above{0}) == -1);
}

}  // namespace systems
