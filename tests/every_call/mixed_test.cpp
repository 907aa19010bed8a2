// Files with and without every_thrust_call.hpp in one program.
#include "every_call/mixed.hpp"

#include <cuda_runtime_api.h>

#include "support/slow_work.hpp"
#include "support/thresholds.hpp"

namespace {

std::vector<std::size_t> buffer_counts() {
  return test::counts_around<int>({8, 512, 5000, 8192, 70'000, test::threshold::small_block_bytes,
                                   3'000'000, test::threshold::stream_cached_block_bytes});
}

}  // namespace

TEST_CASE("either file may give back the other's buffers, and none is in two places at once") {
  const buffer_calls* const sides[] = {&with_header, &without_header};
  std::mt19937 engine(5);
  for (int round = 0; round < 6; ++round) {
    std::vector<std::pair<int*, std::size_t>> buffers;
    for (const std::size_t count : buffer_counts()) {
      int* const buffer = sides[engine() % 2]->get(static_cast<std::ptrdiff_t>(count));
      buffers.emplace_back(buffer, count);
      REQUIRE(cudaMemset(buffer, static_cast<int>(buffers.size()), count * sizeof(int)) ==
              cudaSuccess);
    }
    for (; !buffers.empty(); buffers.pop_back()) {
      const auto [buffer, count] = buffers.back();
      test::ints found(count);
      REQUIRE(cudaMemcpy(found.data(), buffer, count * sizeof(int), cudaMemcpyDeviceToHost) ==
              cudaSuccess);
      CHECK((found == test::ints(count, static_cast<int>(buffers.size()) * 0x01010101)));
      sides[engine() % 2]->give_back(buffer, static_cast<std::ptrdiff_t>(count));
    }
  }
  CHECK(test::pool_bytes_in_use() == 0);
  gc::device_pool::current().release();
  CHECK(gc::device_pool::current().statistics().reserved == 0);
}

TEST_CASE("both files make the same calls") {
  for (const std::size_t count : buffer_counts()) {
    for (const buffer_calls* side : {&with_header, &without_header, &with_header})
      CHECK(side->count_by_scan(static_cast<std::ptrdiff_t>(count)) == static_cast<int>(count));
  }
  CHECK(test::pool_bytes_in_use() == 0);
}

TEST_CASE("giving a buffer back waits for every stream") {
  const gc::stream stream(gc::non_blocking);
  for (const buffer_calls* side : {&with_header, &without_header}) {
    for (const std::ptrdiff_t count : {100, 100'000, 20'000'000}) {
      int* const buffer = side->get(count);
      test::fill_late(stream, buffer, 100, 1);
      side->give_back(buffer, count);
      CHECK(stream.is_done());
    }
  }
}
