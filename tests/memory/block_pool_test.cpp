#include <cstdint>
#include <list>
#include <memory>
#include <thread>

#include "support/slow_work.hpp"
#include "support/test.hpp"

namespace {

constexpr std::size_t mebibyte = 1U << 20U;
constexpr auto uncached = gc::pinned_flags::mapped | gc::pinned_flags::write_combined;

template <class A>
gc::block_pool& pool_of() {
  return A::space == gc::memory_space::pinned ? gc::block_pool::pinned()
                                              : gc::block_pool::managed();
}

struct alignas(8192) aligned {
  char byte;
};

/// Hands out a block that its owner frees.
struct arena_allocator : gc::pinned_allocator<int> {
  explicit arena_allocator(void* start) : block(static_cast<int*>(start)) {}
  [[nodiscard]] int* allocate(std::size_t /*count*/) const { return block; }
  void deallocate(int* /*first*/, std::size_t /*count*/) const noexcept {}
  int* block;
};

}  // namespace

using rebound = std::allocator_traits<gc::pinned_allocator<int, uncached>>::rebind_alloc<char>;
static_assert(std::is_same_v<rebound, gc::pinned_allocator<char, uncached>>);

#define ALLOCATORS gc::pinned_allocator<int>, gc::managed_allocator<int>

TEST_CASE_TEMPLATE("the allocators serve the standard library", A, ALLOCATORS) {
  {
    const std::vector<int, A> vector(100, 1);
    const std::list<int, A> list(vector.begin(), vector.end());
    const auto shared = std::allocate_shared<aligned>(A());
    CHECK(std::accumulate(list.begin(), list.end(), 0) == 100);
    CHECK(reinterpret_cast<std::uintptr_t>(shared.get()) % alignof(aligned) == 0);
    CHECK(gc::detail::backend::is_pageable(&list.back()) == !test::on_gpu);
  }
  CHECK(pool_of<A>().statistics().in_use == 0);
}

TEST_CASE_TEMPLATE("the pool reuses, counts, bounds and releases" *
                       doctest::skip(!test::has_caches()),
                   A, ALLOCATORS) {
  gc::block_pool& pool = pool_of<A>();
  pool.release();
  pool.reset_peak();
  void* const first = pool.allocate(mebibyte);
  pool.deallocate(first);
  void* const again = pool.allocate(mebibyte - 100);
  void* const second = pool.allocate(2 * mebibyte);
  CHECK(again == first);
  CHECK(pool.statistics().in_use == 3 * mebibyte - 100);
  CHECK(pool.statistics().reserved == 3 * mebibyte);

  const std::size_t limit = pool.retention_limit();
  pool.set_retention_limit(2 * mebibyte);
  pool.deallocate(again);
  pool.deallocate(second);
  CHECK(pool.statistics().reserved == 2 * mebibyte);
  pool.deallocate(pool.allocate(4 * mebibyte));
  CHECK(pool.statistics().reserved == 2 * mebibyte);
  CHECK(pool.statistics().peak == 4 * mebibyte);
  pool.release();
  CHECK(pool.statistics().reserved == 0);
  pool.set_retention_limit(limit);
}

TEST_CASE_TEMPLATE("a block is not reused while work may touch it" *
                       doctest::skip(!test::has_caches()),
                   A, ALLOCATORS) {
  const gc::stream stream(gc::non_blocking);
  A allocator;
  int* const warm[] = {allocator.allocate(64), allocator.allocate(64)};
  for (int* block : warm) allocator.deallocate(block, 64);

  int* const busy = allocator.allocate(64);
  test::fill_late(stream, busy, 64, 1);
  allocator.deallocate(stream, busy, 64);
  CHECK(test::is_still_held(stream));
  int* const others[] = {allocator.allocate(64), allocator.allocate(64)};
  CHECK((others[0] != busy && others[1] != busy) == test::on_gpu);
  stream.synchronize();
  int* const later = allocator.allocate(64);
  CHECK((later == busy) == test::on_gpu);

  test::hold(stream);
  allocator.deallocate(later, 64);
  CHECK(stream.is_done());
  for (int* block : others) allocator.deallocate(block, 64);
}

TEST_CASE("an arena's block goes back to the pool though a vector still points into it") {
  gc::block_pool& pool = gc::block_pool::pinned();
  const std::size_t before = pool.statistics().in_use;
  void* const block = pool.allocate(100 * sizeof(int));
  const gc::pinned_vector<int, arena_allocator> v(100, arena_allocator(block));
  pool.deallocate(block);
  CHECK(pool.statistics().in_use == before);
}

TEST_CASE("a failure to pin empties the pool before it throws") {
  gc::block_pool& pool = gc::block_pool::pinned();
  pool.deallocate(pool.allocate(mebibyte));
  const std::string message =
      test::message_of<gc::out_of_memory>([&] { return pool.allocate(std::size_t{1} << 60U); });
  CHECK(test::contains(message, "out of pinned memory: asked for 1152921504606846976 bytes"));
  CHECK(pool.statistics().reserved == 0);
  CHECK_THROWS_AS(gc::pinned_vector<int>(SIZE_MAX / 2), std::length_error);
  CHECK(gc::pinned_vector<int>(2, 5)[1] == 5);
}

TEST_CASE("threads share the pinned pool") {
  std::atomic<int> mistakes{0};
  std::vector<std::thread> threads(8);
  for (std::size_t id = 0; id < threads.size(); ++id) {
    threads[id] = std::thread([&mistakes, id] {
      const gc::stream stream(gc::non_blocking);
      for (int round = 0; round < 200; ++round) {
        const int value = round * 8 + static_cast<int>(id);
        const gc::device_vector<int> v(stream, gc::pinned_vector<int>(stream, 500, value));
        mistakes += v.back() != value ? 1 : 0;
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  CHECK(mistakes == 0);
  CHECK(gc::block_pool::pinned().statistics().in_use == 0);
}

TEST_CASE("a scoped pin lasts until its transfers are done") {
  const gc::stream stream(gc::non_blocking);
  test::ints host(100'000);
  const gc::device_vector<int> v(stream, host.size(), 3);
  {
    const gc::scoped_pin pin(host);
    CHECK(gc::detail::backend::is_pageable(host.data()) == !test::on_gpu);
    test::hold(stream);
    gc::copy(stream, v, pin.view());
    CHECK(test::is_still_held(stream));
  }
  CHECK(host.back() == 3);
  CHECK(gc::detail::backend::is_pageable(host.data()));
}

#if GPUCONTAINERS_CUDA_BACKEND
TEST_CASE("blocks keep their flags apart") {
  { const gc::pinned_vector<int> plain(64); }
  gc::pinned_vector<int, gc::pinned_allocator<int, uncached>> v(64, 1);
  unsigned flags = 0;
  REQUIRE(cudaHostGetFlags(&flags, v.data()) == cudaSuccess);
  CHECK((flags & cudaHostAllocWriteCombined) != 0);
  CHECK(gc::to_device(v)[63] == 1);
}

// Last, since it ends everything else that lives on the device.
TEST_CASE("what a device reset destroyed is not handed out again") {
  const test::ints large = test::iota(8 * mebibyte);
  const auto round_trip = [&] {
    const gc::pinned_vector<int> pinned(1000, 4);
    const gc::universal_vector<int> managed(1000, 4);
    return gc::to_device(pinned) == managed && gc::to_device(large) == large;
  };
  CHECK(round_trip());
  REQUIRE(cudaDeviceReset() == cudaSuccess);
  CHECK(round_trip());
}
#endif
