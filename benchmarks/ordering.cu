// What the ordering rule costs: in concurrency, in the time of a call, and on the CPU.
#include <thrust/device_vector.h>
#include <thrust/gather.h>
#include <thrust/scan.h>
#include <thrust/sequence.h>
#include <thrust/transform.h>

#include <numeric>

#include "harness.hpp"
#include "thrust_pool.hpp"

namespace ordering {

constexpr std::size_t table_size = 64;

/// Takes a millisecond.
struct slow_copy {
  __device__ int operator()(int value) const {
    for (const long long start = clock64(); clock64() - start < 1'700'000;) {
    }
    return value;
  }
};

struct plain_copy {
  __device__ int operator()(int value) const { return value; }
};

template <class Op>
__global__ void apply(const int* from, int* to) {
  to[threadIdx.x] = Op()(from[threadIdx.x]);
}

/// Eight streams each transform one blocking table.
template <class... Kind>
void fan_out(const std::string& kind_name, Kind... kind) {
  std::vector<gc::stream> streams;
  std::vector<gc::device_vector<int>> ours;
  std::vector<gc::device_vector<int>> type_only(8, gc::device_vector<int>(table_size));
  std::vector<thrust::device_vector<int>> theirs(8, thrust::device_vector<int>(table_size));
  while (ours.size() < 8) ours.emplace_back(streams.emplace_back(kind...), table_size);
  const gc::device_vector<int> table(table_size, 1);
  const thrust::device_vector<int> their_table(table_size, 1);
  const auto with_thrust = [&](const auto& from, auto& to) {
    for (std::size_t i = 0; i < 8; ++i) {
      thrust::transform(thrust::cuda::par_nosync.on(streams[i]), from.begin(), from.end(),
                        to[i].begin(), slow_copy{});
    }
  };
  const auto against_thrust = [&](const std::string& how, const auto& work) {
    const auto [peer, own] = bench::race(
        {5, 1}, [&] { with_thrust(their_table, theirs); }, work);
    bench::report("fan-out over " + kind_name + " streams, " + how, "Thrust", peer, own, 0.9);
  };
  against_thrust("only the type changed", [&] { with_thrust(table, type_only); });
  bench::verify(type_only.back() == table, "the fan-out");
  if (sizeof...(Kind) != 0) return;
  against_thrust("gc::transform", [&] {
    for (auto& each : ours) gc::transform(table, each, slow_copy{});
  });
  against_thrust("gc::launch", [&] {
    for (auto& each : ours) gc::launch({1, table_size}, apply<slow_copy>, table, each);
  });
  against_thrust("our policy", [&] {
    for (auto& each : ours)
      thrust::transform(each.policy(), table.begin(), table.end(), each.begin(), slow_copy{});
  });
  bench::verify(ours.back() == table, "the fan-out");
}

void small_calls() {
  const gc::stream own(gc::non_blocking);
  const gc::stream other(gc::non_blocking);
  const gc::device_vector<int> near(own, table_size, 1);
  const gc::device_vector<int> far(other, table_size, 2);
  gc::device_vector<int> to(own, table_size);
  const auto transform = [&](auto first, auto result) {
    thrust::transform(to.policy(), first, first + table_size, result, plain_copy{});
  };
  const auto [bare, shared, crossing, chevrons, launched] = bench::race(
      {31, 500}, [&] { transform(near.data(), to.data()); },
      [&] { transform(near.begin(), to.begin()); }, [&] { transform(far.begin(), to.begin()); },
      [&] { apply<plain_copy><<<1, table_size, 0, own>>>(near.data().get(), to.data().get()); },
      [&] {
        gc::launch({1, table_size}, apply<plain_copy>, near, to);
      });
  bench::report("a small Thrust call on its operands' stream", "the same over pointers", bare,
                shared, 0.97);
  bench::report("the same with an operand on another stream", "that and 1.5 us", shared + 1.5e-6,
                crossing, 1);
  bench::report("gc::launch", "<<<>>> and 0.5 us", chevrons + 0.5e-6, launched, 1);
}

/// Calls that Thrust runs itself, with no policy.
void small_blocking_calls() {
  gc::device_vector<int> from(4096, 1);
  gc::device_vector<int> to(from.size());
  const auto compare = [&](const std::string& name, const auto& call) {
    const thrust::device_ptr<int> bare_from(from.data().get());
    const thrust::device_ptr<int> bare_to(to.data().get());
    const auto [bare, ours] = bench::race(
        {31, 200}, [&] { call(bare_from, bare_to, thrust::cuda::par(bench::thrust_scratch())); },
        [&] { call(from.begin(), to.begin()); });
    bench::report("a small " + name + " that Thrust runs", "the same over pointers", bare, ours,
                  0.95);
  };
  compare("inclusive_scan", [](auto in, auto out, auto... policy) {
    thrust::inclusive_scan(policy..., in, in + 4096, out);
  });
  compare("gather", [](auto in, auto out, auto... policy) {
    thrust::gather(policy..., in, in + 4096, in, out);
  });
  compare("sequence", [](auto /*in*/, auto out, auto... policy) {
    thrust::sequence(policy..., out, out + 4096);
  });
  bench::release_thrust_pool();
}

/// The library's part of a capture must not grow with the graphs that are alive.
void many_graphs(std::size_t count) {
  const gc::stream stream;
  gc::device_vector<int> v(stream, table_size);
  const auto plain = [&] {
    std::vector<cudaGraphExec_t> graphs(count);
    for (cudaGraphExec_t& each : graphs) {
      cudaGraph_t recorded = nullptr;
      cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal);
      apply<plain_copy><<<1, table_size, 0, stream>>>(v.data().get(), v.data().get());
      cudaStreamEndCapture(stream, &recorded);
      bench::verify(cudaGraphInstantiateWithFlags(&each, recorded, 0) == cudaSuccess, "a capture");
      cudaGraphDestroy(recorded);
    }
    for (cudaGraphExec_t each : graphs) cudaGraphExecDestroy(each);
  };
  const auto [peer, own] = bench::race({3, 1}, plain, [&] {
    std::vector<gc::graph> graphs(count);
    for (gc::graph& each : graphs) {
      each = gc::capture(stream, [&] { gc::launch({1, table_size}, apply<plain_copy>, v, v); });
    }
  });
  bench::report("capture " + std::to_string(count) + " graphs over one vector", "plain CUDA", peer,
                own, 0.8);
}

// Out of line, so that every vector gets the same loop under the same conditions.

template <class Vector>
[[gnu::noinline]] float sum_by_iterator(Vector& v) {
  return std::accumulate(v.begin(), v.end(), 0.F);
}

template <class Vector>
[[gnu::noinline]] float update_by_iterator(Vector& v) {
  for (float& each : v) each = 0.5F * each + 0.5F;
  return v[0];
}

template <class Vector>
[[gnu::noinline]] float sum_by_index(Vector& v) {
  float sum = 0;
  for (std::size_t i = 0; i < v.size(); ++i) sum += v[i];
  return sum;
}

template <class Vector>
[[gnu::noinline]] float update_by_index(Vector& v) {
  for (std::size_t i = 0; i < v.size(); ++i) v[i] = 0.5F * v[i] + 0.5F;
  return v[0];
}

template <class Vector>
void cpu_loops(const std::string& name) {
  std::vector<float> theirs(1U << 16U, 1);
  Vector ours = theirs;
  const auto compare = [&](const std::string& loop, double target, const auto& run) {
    volatile float results[2] = {};
    const auto [peer, own] = bench::race(
        {21, 10}, [&] { results[0] = run(theirs); }, [&] { results[1] = run(ours); });
    bench::verify(results[0] == results[1], loop);
    bench::report(loop + ", " + name, "std::vector", peer, own, target);
  };
  compare("a sum by iterator", 0.95, [](auto& v) { return sum_by_iterator(v); });
  compare("an update by iterator", 0.9, [](auto& v) { return update_by_iterator(v); });
  compare("a sum by []", 0.6, [](auto& v) { return sum_by_index(v); });
  compare("an update by []", 0.6, [](auto& v) { return update_by_index(v); });
}

const bench::group group("ordering", [] {
  fan_out("plain");
  fan_out("non-blocking", gc::non_blocking);
  small_calls();
  small_blocking_calls();
  many_graphs(1000);
  many_graphs(10'000);
  cpu_loops<gc::pinned_vector<float>>("pinned_vector");
  cpu_loops<gc::universal_vector<float>>("universal_vector");
});

}  // namespace ordering
