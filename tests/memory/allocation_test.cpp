#include <gpucontainers/detail/runtime/block_table.hpp>

#include <algorithm>
#include <cstdint>
#include <deque>
#include <random>
#include <thread>

#include "support/slow_work.hpp"
#include "support/test.hpp"

namespace {

constexpr std::size_t mebibyte = 1U << 20U;

struct alignas(4096) page {
  char bytes[4096];
};

bool is_aligned(const void* address, std::size_t alignment) {
  return reinterpret_cast<std::uintptr_t>(address) % alignment == 0;
}

}  // namespace

TEST_CASE("the pool counts what is in use, its peak and what it holds") {
  gc::device_pool& pool = gc::device_pool::current();
  CHECK(pool.is_pooled() == test::on_gpu);
  pool.release();
  pool.reset_peak();
  {
    const gc::device_vector<char> a(3 * mebibyte);
    const gc::device_vector<char> b(5);
    CHECK(pool.statistics().in_use == 3 * mebibyte + 5);
    CHECK(pool.statistics().reserved >= pool.statistics().in_use);
  }
  CHECK(pool.statistics().in_use == 0);
  CHECK(pool.statistics().peak == 3 * mebibyte + 5);
  CHECK((pool.statistics().reserved > 0) == test::caches_device_memory());
  pool.release();
  CHECK(pool.statistics().reserved == 0);
}

TEST_CASE("the retention limit bounds the idle memory") {
  gc::device_pool& pool = gc::device_pool::current();
  CHECK(pool.retention_limit() == SIZE_MAX);
  pool.set_retention_limit(64 * mebibyte);
  CHECK(pool.retention_limit() == 64 * mebibyte);
  { const gc::device_vector<char> large(512 * mebibyte, gc::no_init); }
  gc::stream_ref().synchronize();
  CHECK(pool.statistics().reserved <= 64 * mebibyte);
  pool.set_retention_limit(SIZE_MAX);
}

TEST_CASE("the pool refuses bad requests") {
  CHECK_THROWS_AS(gc::device_pool::of(-1), std::out_of_range);
  CHECK_THROWS_AS(gc::device_pool::of(1000), std::out_of_range);
  gc::device_pool& pool = gc::device_pool::current();
  CHECK_THROWS_AS(static_cast<void>(pool.allocate({}, 8, 24)), std::invalid_argument);
  CHECK_THROWS_AS(static_cast<void>(pool.allocate({}, SIZE_MAX, 512)), std::length_error);
  CHECK(pool.allocate({}, 0) == nullptr);
}

TEST_CASE("only a device that exists can have access to a pool") {
  const gc::device_pool& pool = gc::device_pool::of(0);
  CHECK(pool.is_accessible_from(0));
  CHECK_FALSE(pool.is_accessible_from(-1));
  CHECK_FALSE(pool.is_accessible_from(1000));
}

TEST_CASE("the records of many blocks of any size are found from any address, in any order") {
  using gc::detail::block_record;
  std::mt19937 engine(1);
  static auto* const table =
      new gc::detail::block_table;  // Like the library's own, it is never freed.
  // Nothing reads the blocks, so they need addresses but no memory.
  const auto at = [](std::uintptr_t number) {
    return reinterpret_cast<char*>(number);  // NOLINT(performance-no-int-to-ptr)
  };
  std::deque<block_record> blocks(500);
  std::vector<block_record*> order;
  std::uintptr_t next = 4096;
  for (block_record& each : blocks) {
    each.source = gc::detail::block_source::driver_pool;
    each.address = at(next);
    each.bytes_asked = (std::size_t{1} << engine() % 36) + engine() % 3;
    each.is_visible = true;
    next += each.bytes_asked + engine() % 2;
    table->add(order.emplace_back(&each));
  }
  std::shuffle(order.begin(), order.end(), engine);
  const auto any = [](const block_record& /*block*/) { return true; };
  for (const block_record* const block : order) {
    const auto first = reinterpret_cast<std::uintptr_t>(block->address);
    for (const std::size_t offset :
         {std::size_t{0}, block->bytes_asked / 2, block->bytes_asked - 1}) {
      REQUIRE(table->find_inside(at(first + offset), false, any) == block);
    }
    REQUIRE(table->find_inside(at(first + block->bytes_asked), false, any) != block);
    // The size is only a hint.
    const std::size_t hints[] = {0, block->bytes_asked, 12345};
    REQUIRE(table->take(block->address, hints[engine() % 3], any) == block);
    REQUIRE(table->find_inside(block->address, false, any) == nullptr);
  }
}

TEST_CASE("a container's block has one record, which follows its size, stream and life") {
  const gc::stream stream;
  gc::device_vector<int> v(100);
  const int* const middle = v.data().get() + 50;
  const gc::detail::block_record* const record = gc::detail::find_block(middle, false);
  REQUIRE(record != nullptr);
  CHECK(record->source == gc::detail::block_source::cached_malloc);
  CHECK(record->bytes_asked == 100 * sizeof(int));
  v.resize(60);
  v.set_stream(stream);
  CHECK(record->size == 60);
  CHECK(record->stream.handle == stream.get());
  const std::uint32_t generation = record->generation;
  v = gc::device_vector<int>();
  CHECK(record->generation != generation);
  CHECK(gc::detail::find_block(middle, false) == nullptr);
}

TEST_CASE("threads share the pool") {
  std::vector<int> mistakes(8);
  std::vector<std::thread> threads;
  threads.reserve(mistakes.size());
  for (int& count : mistakes) {
    threads.emplace_back([&count] {
      const gc::stream stream(gc::non_blocking);
      for (int round = 1; round <= 200; ++round) {
        const gc::device_vector<int> v(stream, static_cast<std::size_t>(round), round * 1000);
        count += v.back() != round * 1000 ? 1 : 0;
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  CHECK(mistakes == test::ints(8, 0));
  CHECK(test::pool_bytes_in_use() == 0);
}

TEST_CASE("a thread that has made no CUDA call can write an element") {
  gc::device_vector<int> v(1);
  std::thread([&] { v[0] = 0x01020304; }).join();
  CHECK(v[0] == 0x01020304);
}

TEST_CASE_TEMPLATE("allocators align and check sizes", A, gc::device_allocator<page>,
                   gc::device_malloc_allocator<page>) {
  A allocator;
  const gc::device_vector<char> offset(1);
  const gc::device_ptr<page> block = allocator.allocate(3);
  CHECK(is_aligned(block.get(), alignof(page)));
  block[2] = page{{'x'}};
  CHECK(static_cast<page>(block[2]).bytes[0] == 'x');
  allocator.deallocate(block, 3);
  CHECK(test::pool_bytes_in_use() == 1);

  CHECK(allocator.allocate(0) == nullptr);
  CHECK_THROWS_AS(static_cast<void>(allocator.allocate(SIZE_MAX / 2)), std::length_error);
  CHECK_THROWS_AS(static_cast<void>(allocator.allocate(allocator.max_size())), gc::out_of_memory);
  using rebound = typename std::allocator_traits<A>::template rebind_alloc<int>;
  CHECK(rebound(allocator) == allocator);
}

TEST_CASE_TEMPLATE("a plain deallocate waits for the whole device", A, gc::device_allocator<int>,
                   gc::device_malloc_allocator<int>) {
  const gc::stream stream(gc::non_blocking);
  const gc::device_ptr<int> block = A().allocate(4);
  test::fill_late(stream, block.get(), 4, 1);
  A().deallocate(block, 4);
  CHECK(stream.is_done());
}

TEST_CASE("device_malloc gives memory outside the pool") {
  const gc::device_ptr<int> typed = gc::device_malloc<int>(4);
  const gc::device_ptr<void> untyped = gc::device_malloc(16);
  typed[3] = 7;
  *static_cast<gc::device_ptr<int>>(untyped) = typed[3];
  CHECK(*gc::device_ptr<int>(untyped) == 7);
  CHECK(test::pool_bytes_in_use() == 0);
#if GPUCONTAINERS_CUDA_BACKEND && !defined(ON_STAND_IN)
  cudaIpcMemHandle_t handle;
  CHECK(cudaIpcGetMemHandle(&handle, typed.get()) == cudaSuccess);
#endif
  gc::device_free(typed);
  gc::device_free(untyped);
  gc::device_free(nullptr);
}
