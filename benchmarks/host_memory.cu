// Vectors in pinned and managed memory.
#include <thrust/universal_vector.h>

#include "harness.hpp"

namespace {

/// Thrust 3.0 has no `no_init`, so the peer only reserves, and pays for the allocation alone.
void create_pinned() {
  const auto theirs = [] { thrust::universal_host_pinned_vector<char>().reserve(bench::mebibyte); };
  const auto ours = [] { const gc::pinned_vector<char> v(bench::mebibyte, gc::no_init); };
  // The driver pins 2 MiB at a time, so the block that our pool keeps would make Thrust's cheap.
  gc::block_pool::pinned().release();
  const auto [alone] = bench::race({21, 10}, theirs);
  const auto [beside, warm] = bench::race({21, 10}, theirs, ours);
  const std::string work = "create and destroy a 1 MiB pinned_vector, no_init";
  bench::report(work, "Thrust, no other pinned block alive", alone, warm, 100);
  bench::report(work, "Thrust, with one alive", beside, warm, bench::no_target);
}

/// Out of line, so that both vectors are pushed to by the same loop under the same conditions.
template <class Vector>
[[gnu::noinline]] void push_all(Vector& v, std::size_t count) {
  v.clear();
  for (std::size_t i = 0; i < count; ++i) v.push_back(bench::scramble{}(i));
}

template <class Vector>
void reserved_push_back(const std::string& name) {
  static constexpr std::size_t count = 1'000'000;
  std::vector<unsigned> theirs;
  Vector ours;
  theirs.reserve(count);
  ours.reserve(count);
  const auto times = bench::race(
      {31, 1}, [&] { push_all(theirs, count); }, [&] { push_all(ours, count); });
  bench::verify(ours == theirs, "push_back");
  bench::report("reserved push_back, " + name, "std::vector", times[0] / count, times[1] / count,
                1 / 1.2);
}

const bench::group host_memory("host_memory", [] {
  create_pinned();
  reserved_push_back<gc::pinned_vector<unsigned>>("pinned_vector");
  reserved_push_back<gc::universal_vector<unsigned>>("universal_vector");
});

}  // namespace
