// With GPUCONTAINERS_NO_CACHE set, the driver sees each block at its size, and each free.
#include "support/slow_work.hpp"
#include "support/test.hpp"

TEST_CASE("no block is rounded up or kept" * doctest::skip(test::has_caches())) {
  const gc::device_pool& pool = gc::device_pool::current();
  const gc::stream stream(gc::non_blocking);
  const auto held = [&] {
    stream.synchronize();
    const std::size_t pooled = pool.is_pooled() ? gc::detail::backend::used_bytes(pool.get()) : 0;
    const std::size_t whole =
        pool.statistics().reserved -
        (pool.is_pooled() ? gc::detail::backend::reserved_bytes(pool.get()) : 0);
    return pooled + whole + gc::block_pool::pinned().statistics().reserved +
           gc::block_pool::managed().statistics().reserved;
  };
  {
    gc::device_vector<int> blocking(101);
    const gc::device_vector<int> ordered(stream, 102);
    const gc::pinned_vector<int> pinned(stream, 103);
    const gc::universal_vector<int> managed(104);
    CHECK(held() == 410 * sizeof(int));
    blocking.set_stream(stream);
    test::fill_late(stream, blocking.data().get(), 101, 1);
  }
  CHECK(held() == 0);
}
