// How time and memory grow with ten times the work, and with what else is alive.
#include "support/load.hpp"

#include <future>

#include "harness.hpp"

namespace {

struct cost {
  double seconds;
  double peak_bytes;
};

cost cost_of(std::size_t operations, std::size_t most_elements) {
  test::load load(most_elements);
  const auto run = [&](std::size_t count) { bench::verify(load.run(count) == 0, "the load"); };
  run(2000);
  gc::device_pool::current().reset_peak();
  const double seconds = bench::seconds_of(1, [&] { run(operations); });
  const gc::pool_statistics after = gc::device_pool::current().statistics();
  bench::verify(after.in_use == 0, "memory in use after the load");
  return {seconds, static_cast<double>(after.peak)};
}

/// A free must wait for the device, and the driver's time for that grows with the streams.
void free_beside(std::size_t stream_count) {
  const std::vector<gc::stream> alive(stream_count);
  const auto [wait, life] = bench::race(
      {9, 50}, [] { gc::detail::backend::try_synchronize_device(); },
      [] { const gc::device_vector<int> v(100, gc::no_init); });
  const std::string beside = " beside " + std::to_string(stream_count) + " streams";
  bench::report_figure("the driver's wait" + beside, wait * 1e6, "us", bench::no_target);
  bench::report_figure("a blocking vector's life" + beside, life * 1e6, "us", bench::no_target);
}

/// Pinned blocks are kept until their stream is done, which this one is not.
void free_behind_busy_stream(int block_count) {
  const gc::stream busy(gc::non_blocking);
  const gc::stream other(gc::non_blocking);
  gc::pinned_allocator<char> allocator;
  const auto allocate_all = [&] {
    std::vector<char*> all(static_cast<std::size_t>(block_count));
    for (char*& each : all) each = allocator.allocate(64);
    return all;
  };
  const std::vector<char*> blocks = allocate_all();
  for (char* const each : allocate_all()) allocator.deallocate(other, each, 64);
  other.synchronize();
  std::promise<void> release;
  std::future<void> released = release.get_future();
  const cudaHostFn_t hold = [](void* until) {
    static_cast<std::future<void>*>(until)->wait_for(std::chrono::seconds(10));
  };
  bench::verify(cudaLaunchHostFunc(busy, hold, &released) == cudaSuccess, "holding a stream");
  const auto start = std::chrono::steady_clock::now();
  for (char* const each : blocks) {
    allocator.deallocate(busy, each, 64);
    allocator.deallocate(other, allocator.allocate(64), 64);
  }
  const std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
  release.set_value();
  busy.synchronize();
  bench::report_figure("each of " + std::to_string(block_count) + " frees behind a busy stream",
                       time.count() / block_count, "us", bench::no_target);
  gc::block_pool::pinned().release();
}

const bench::group load("load", [] {
  const cost base = cost_of(20'000, 10'000);
  const auto compare = [&](const std::string& change, cost larger) {
    bench::report_figure("time, with " + change, larger.seconds / base.seconds, "x",
                         bench::no_target);
    bench::report_figure("peak device memory, with " + change, larger.peak_bytes / base.peak_bytes,
                         "x", bench::no_target);
  };
  compare("ten times the operations", cost_of(200'000, 10'000));
  compare("ten times the elements", cost_of(20'000, 100'000));
  for (const std::size_t streams : {0U, 1'000U, 10'000U}) free_beside(streams);
  for (const int blocks : {90, 900}) free_behind_busy_stream(blocks);
});

}  // namespace
