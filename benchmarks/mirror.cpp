// Keeping the two sides of a mirror in step.
#include <cuda_runtime_api.h>

#include "harness.hpp"

namespace {

const bench::group mirror("mirror", [] {
  const gc::stream stream;
  const std::size_t count = bench::gibibyte / sizeof(unsigned);
  gc::mirrored_vector<unsigned> m(stream, count, gc::no_init);
  const gc::host_span<unsigned> host = m.host_overwrite();
  for (std::size_t i = 0; i < count; ++i) host[i] = bench::scramble{}(i);
  m.upload();
  gc::device_vector<unsigned> whole(stream, count, gc::no_init);

  // The edits themselves are the same work with or without a mirror, and are not timed.
  const auto edit = [&] {
    for (std::size_t range = 0; range < 100; ++range) {
      for (unsigned& value : m.host_write(range * (count / 100), count / 10'000)) ++value;
    }
  };
  const auto [everything, stale] = bench::race_after(
      {9, 1}, edit,
      [&] {
        cudaMemcpyAsync(whole.data().get(), host.data(), bench::gibibyte, cudaMemcpyDefault,
                        stream);
      },
      [&] { m.device_read(); });
  gc::copy(m.device_read(), whole);
  bench::verify(whole == gc::to_device(m.host_read()), "the mirror");
  bench::report("1 GiB, 1% changed in 100 ranges, then read on the device", "a whole pinned upload",
                everything, stale, 30);

  const std::size_t moved = m.transferred_bytes();
  std::size_t seen = 0;
  const auto times = bench::race(
      {15, 100'000}, [&] { seen += m.host_read().size(); },
      [&] { seen += m.device_read().size(); });
  const auto [writing] = bench::race({15, 100'000}, [&] { seen += m.device_write().size(); });
  bench::verify(m.transferred_bytes() == moved && seen != 0, "access with nothing stale");
  bench::report("the slowest access with nothing stale", "a budget", 50e-9,
                std::max({times[0], times[1], writing}), 1);
});

}  // namespace
