// What only a whole process can show. The argument names a scenario, which must end with status 0
// and print nothing.
#include <gpucontainers/gpucontainers.hpp>

#include <algorithm>
#include <cstdio>
#include <map>
#include <string>
#include <thread>

#include "support/slow_work.hpp"

namespace gc = gpucontainers;

namespace {

/// One of each kind, with elements whose destructors touch them and with transfers logged.
struct collection {
  void fill(gc::stream_ref stream) {
    const auto assign = [&](auto& vector, const auto& value) {
      if (stream != gc::stream_ref()) vector.set_stream(stream);
      vector.assign(10, value);
    };
    assign(pooled, 1);
    assign(unpooled, 1);
    assign(mapped, 1);
    assign(pinned, "text");
    assign(managed, "text");
    matrix = gc::pitched_matrix<int>(stream, 3, 3, 1);
    mirror = gc::mirrored_vector<int>{1, 2};
    mirror.set_stream(stream);
    mirror.upload();
    standard.assign(10, 1);
    mark.record(stream);
    uploaded = gc::device_vector<int>(stream, {1, 2, 3});
  }

  gc::device_vector<int> pooled;
  gc::device_vector<int, gc::device_malloc_allocator<int>> unpooled;
  gc::device_vector<int, gc::virtual_allocator<int>> mapped;
  gc::pinned_vector<std::string> pinned;
  gc::universal_vector<std::string> managed;
  gc::pitched_matrix<int> matrix;
  gc::mirrored_vector<int> mirror;
  std::vector<int, gc::pinned_allocator<int>> standard;
  gc::event mark;
  gc::device_vector<int> uploaded;
};

collection global;
thread_local collection per_thread;

bool fill_every_storage_class() {
  static const gc::stream stream;
  static collection local_static;
  global.fill({});
  per_thread.fill({});
  local_static.fill(stream);
#ifndef __MINGW32__  // It frees a thread's own variables before it destroys them.
  std::thread([] { per_thread.fill({}); }).join();
#endif
  return global.pooled == local_static.pooled;
}

#if GPUCONTAINERS_CUDA_BACKEND

bool reset_before_returning() {
  const gc::stream stream;
  collection blocking;
  collection ordered;
  blocking.fill({});
  ordered.fill(stream);
  return fill_every_storage_class() && cudaDeviceReset() == cudaSuccess;
}

/// The new containers may get the addresses of the old, whose destruction must not free them.
bool reset_and_go_on() {
  collection fresh;
  {
    const gc::stream stream;
    gc::device_vector<int> pooled(stream, 1000);
    gc::device_vector<int, gc::device_malloc_allocator<int>> unpooled(10);
    gc::pinned_vector<std::string> pinned(10);
    if (cudaDeviceReset() != cudaSuccess) return false;
    fresh.fill({});
  }
  const bool is_intact = fresh.unpooled == fresh.pooled && fresh.pinned.back() == "text";
  fresh = {};
  gc::device_pool::current().release();
  return is_intact && gc::device_pool::current().statistics().in_use == 0;
}

/// The driver issues the addresses of a dead context's blocks again, idle or not.
bool reset_with_cached_blocks() {
  constexpr std::size_t count = std::size_t{1} << 20U;
  using vector = gc::device_vector<int>;
  gc::device_pool& pool = gc::device_pool::current();
  std::vector<vector> old(3, vector(count));
  void* const bare = pool.allocate_sync(count * sizeof(int));
  old.pop_back();
  if (cudaDeviceReset() != cudaSuccess) return false;
  std::vector<vector> fresh(6, vector(count, 1));
  fresh.erase(fresh.begin());
  pool.release();
  // Three are from before the reset, and five are alive.
  if (pool.statistics().reserved != 8 * count * sizeof(int)) return false;
  old.clear();
  pool.deallocate_sync(bare, count * sizeof(int));
  const std::vector<vector> would_reuse(6, vector(count, 2));
  const std::vector<int> ones(count, 1);
  if (!std::all_of(fresh.begin(), fresh.end(), [&](const vector& v) { return v == ones; })) {
    return false;
  }
  fresh.clear();
  pool.release();
  const gc::pool_statistics now = pool.statistics();
  return now.in_use == 6 * count * sizeof(int) && now.reserved == now.in_use;
}

/// A mapping outlives its context.
bool reset_with_mapped_pages() {
  constexpr std::size_t bytes = std::size_t{1} << 30U;
  {
    const gc::device_vector<char, gc::virtual_allocator<char>> mapped(bytes, gc::no_init);
    if (cudaDeviceReset() != cudaSuccess) return false;
  }
  const std::size_t before = gc::detail::backend::free_device_bytes();
  gc::device_pool::current().release();
  return gc::detail::backend::free_device_bytes() > before + bytes / 2;
}

bool kernel_fault() {
  fill_every_storage_class();
  try {
    const gc::stream stream;
    collection live;
    live.fill(stream);
    test::fill_late(stream, nullptr, 1, 0);
    return live.pooled[0] == -1;
  } catch (const gc::cuda_error& error) {
    return error.code().value() == cudaErrorIllegalAddress;
  }
}

/// Empty containers make no CUDA call, and the first that needs one says what is missing.
bool no_gpu() {
  gc::device_vector<int> blocking(0);
  gc::device_vector<int> ordered(gc::stream_ref{}, std::vector<int>{});
  blocking = ordered;
  ordered = std::move(blocking);
  ordered.shrink_to_fit();
  ordered.set_blocking();
  ordered.synchronize();
  const auto says_so = [](const auto& action) {
    try {
      action();
    } catch (const gc::cuda_error& error) {
      return std::string(error.what()).rfind("gpucontainers needs a GPU: ", 0) == 0;
    }
    return false;
  };
  return ordered == global.pooled && says_so([] { global.pooled.resize(1); }) &&
         says_so([] { global.unpooled.resize(1); }) && says_so([] { global.mapped.resize(1); }) &&
         says_so([] { global.pinned.resize(1); }) && says_so([] { global.managed.resize(1); }) &&
         says_so([] { global.matrix.resize(1, 1); }) &&
         says_so([] { global.mirror.push_back(1); }) &&
         says_so([] { global.standard.resize(1); }) && says_so([] { global.mark.record({}); }) &&
         says_so([] { const gc::stream stream; });
}

#endif

}  // namespace

int main(int /*count*/, char** arguments) try {
  const std::map<std::string, bool (*)()> scenarios {
#if GPUCONTAINERS_CUDA_BACKEND
    {"reset", reset_before_returning}, {"reset_and_go_on", reset_and_go_on},
        {"reset_with_cached_blocks", reset_with_cached_blocks},
        {"reset_with_mapped_pages", reset_with_mapped_pages}, {"kernel_fault", kernel_fault},
        {"no_gpu", no_gpu},
#endif
    {
      "exit", fill_every_storage_class
    }
  };
  return scenarios.at(arguments[1])() ? 0 : 1;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
