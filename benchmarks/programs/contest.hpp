// Running one program in four ways.
//
// Each program is written once, over `Vector`. Its `stream...` and `policy...` are empty packs in
// plain Thrust and with only the type changed, so there every line is ordinary Thrust code.
#pragma once

#include <thrust/device_vector.h>
#include <thrust/mr/allocator.h>
#include <thrust/mr/disjoint_pool.h>
#include <thrust/mr/new.h>

#include <cmath>
#include <numeric>

#include "../harness.hpp"
#include "outcome.hpp"

namespace programs {

/// What a program computed, to compare between the ways of running it.
using answer = std::vector<double>;

/// The input of a program that makes its data on the device.
struct problem_size {
  int count;
};

using thrust_pool =
    thrust::mr::disjoint_unsynchronized_pool_resource<thrust::device_memory_resource,
                                                      thrust::mr::new_delete_resource>;
template <class T>
using thrust_pool_allocator = thrust::mr::stateless_resource_allocator<T, thrust_pool>;

template <class T>
using thrust_vector = thrust::device_vector<T>;
template <class T>
using thrust_pooled_vector = thrust::device_vector<T, thrust_pool_allocator<T>>;
template <class T>
using our_vector = gc::device_vector<T>;

template <class Program>
class contest {
 public:
  /// Reports and returns the warm times at 2^`power` elements.
  static outcome warm(int power) {
    const input problem{1 << power};
    const gc::stream stream;
    std::array<answer, way_count> answers;
    const auto running = [&](way how) {
      return [&, how] { answers[how] = run(how, problem, stream); };
    };
    const bench::effort plan{power < 24 ? 11 : 5, 1};
    // The blocks that either pool keeps would make the small cudaMalloc calls of Thrust cheap.
    gc::device_pool::current().release();
    const auto [plain] = bench::race(plan, running(plain_thrust));
    const auto [pooled] = bench::race(plan, running(pooled_thrust));
    release_thrust_pool();
    const auto [changed, ordered] = bench::race(plan, running(type_changed), running(on_stream));

    for (const answer& each : answers) {
      bench::verify(
          std::equal(each.begin(), each.end(), answers[0].begin(), answers[0].end(), is_close),
          Program::name);
    }
    const outcome seconds{plain, pooled, changed, ordered};
    report(work(power), seconds);
    return seconds;
  }

  /// Reports the time from the start of a process to its end, for one run.
  static void cold() {
    std::array<std::vector<double>, way_count> times;
    std::array<double, way_count> checksums{};
    for (std::size_t turn = 0; turn < std::size_t{5} * way_count; ++turn) {
      const std::size_t how = turn % way_count;
      times[how].push_back(
          bench::seconds_of(1, [&] { checksums[how] = errands[how].in_new_process(); }));
      bench::verify(is_close(checksums[how], checksums[0]), Program::name);
    }
    outcome seconds{};
    std::transform(times.begin(), times.end(), seconds.begin(), bench::median);
    report(work(cold_power), seconds);
  }

 private:
  using input = typename Program::input;
  static constexpr int cold_power = 24;

  static std::string work(int power) { return Program::name + (", 2^" + std::to_string(power)); }
  static bool is_close(double a, double b) { return std::abs(a - b) <= 1e-9 * std::abs(b); }
  static void release_thrust_pool() { thrust::mr::get_global_resource<thrust_pool>()->release(); }

  static answer run(way how, const input& problem, gc::stream_ref stream) {
    if (how == plain_thrust) return Program::template run<thrust_vector>(problem);
    if (how == type_changed) return Program::template run<our_vector>(problem);
    if (how == on_stream) {
      return Program::template run<our_vector, gc::stream_ref>(problem, stream,
                                                               gc::par_nosync(stream));
    }
    thrust_pool_allocator<char> scratch;
    return Program::template run<thrust_pooled_vector>(problem, thrust::cuda::par(scratch));
  }

  template <way How>
  static bench::errand errand_for() {
    return {Program::name + std::to_string(How), [] {
              const gc::stream stream;
              const answer result = run(How, input{1 << cold_power}, stream);
              release_thrust_pool();
              return std::accumulate(result.begin(), result.end(), 0.0);
            }};
  }

  static inline const std::array<bench::errand, way_count> errands{
      errand_for<plain_thrust>(), errand_for<pooled_thrust>(), errand_for<type_changed>(),
      errand_for<on_stream>()};
};

template <class Program>
entry entry_for() {
  return {contest<Program>::warm, contest<Program>::cold};
}

}  // namespace programs
