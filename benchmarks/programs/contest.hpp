// Running one program in every way.
//
// Each program is written once, over `Vector`. Its `stream...` and `policy...` are empty packs in
// plain Thrust, with only the type changed and in a scope, so there every line is ordinary Thrust
// code.
#pragma once

#ifdef WITH_RMM
#include <rmm/device_vector.hpp>
#include <rmm/exec_policy.hpp>
#include <rmm/mr/device/cuda_memory_resource.hpp>
#include <rmm/mr/device/pool_memory_resource.hpp>
#endif

#include <cmath>
#include <numeric>

#include "../thrust_pool.hpp"
#include "outcome.hpp"
#include "temporary.hpp"

namespace programs {

/// What a program computed, to compare between the ways of running it.
using answer = std::vector<double>;

/// The input of a program that makes its data on the device.
struct problem_size {
  int count;
};

template <class T>
using thrust_vector = thrust::device_vector<T>;
template <class T>
using thrust_pooled_vector = thrust::device_vector<T, bench::thrust_pool_allocator<T>>;
template <class T>
using our_vector = gc::device_vector<T>;

template <class Program>
using on_device_version = decltype(&Program::run_on_device);

template <class Program>
class contest {
 public:
  /// The warm times at 2^`power` elements.
  static outcome warm(int power) {
    const input problem{1 << power};
    const gc::stream stream;
    outcome seconds{};
    answer expected;
    const auto race = [&](auto... ways) {
      const auto running = [&](way how) {
        return [&, how] {
          const answer given = run(how, problem, stream);
          if (expected.empty()) expected = given;
          bench::verify(
              std::equal(given.begin(), given.end(), expected.begin(), expected.end(), is_close),
              Program::name);
        };
      };
      const auto times = bench::race({power < 24 ? 11 : 5, 1}, running(ways)...);
      std::size_t turn = 0;
      ((seconds[ways] = times[turn++]), ...);
    };
    // The blocks that any pool keeps would make the small cudaMalloc calls of Thrust cheap.
    gc::device_pool::current().release();
    race(plain_thrust);
    race(pooled_thrust, pooled_thrust_hoisted);
    bench::release_thrust_pool();
#ifdef WITH_RMM
    {
      rmm::mr::cuda_memory_resource upstream;
      rmm::mr::pool_memory_resource<rmm::mr::cuda_memory_resource> pool(&upstream,
                                                                        4 * bench::gibibyte);
      rmm::mr::set_current_device_resource(&pool);
      race(pooled_rmm, pooled_rmm_hoisted);
      rmm::mr::set_current_device_resource(nullptr);
    }
#endif
    race(type_changed, in_scope, on_stream);
    if (has_on_device) race(on_device);
    return seconds;
  }

  /// The time from the start of a process to its end, for one run.
  static outcome cold() {
    std::array<std::vector<double>, cold_ways.size()> times;
    std::array<double, cold_ways.size()> checksums{};
    for (std::size_t turn = 0; turn < 5 * cold_ways.size(); ++turn) {
      const std::size_t i = turn % cold_ways.size();
      times[i].push_back(bench::seconds_of(1, [&] { checksums[i] = errands[i].in_new_process(); }));
      bench::verify(is_close(checksums[i], checksums[0]), Program::name);
    }
    outcome seconds{};
    for (std::size_t i = 0; i < times.size(); ++i) seconds[cold_ways[i]] = bench::median(times[i]);
    return seconds;
  }

  /// The sum of one run's answer.
  static double once(way how, int power) { return checksum_of(run(how, input{1 << power}, {})); }

 private:
  using input = typename Program::input;
  static constexpr bool has_on_device = gc::detail::is_detected<on_device_version, Program>;

  static double checksum_of(const answer& given) {
    return std::accumulate(given.begin(), given.end(), 0.0);
  }

  template <template <class> class Vector, class Policy>
  static answer run_tuned(bool hoists, const input& problem, const Policy& policy) {
    if (hoists) return Program::template run<Vector, true>(problem, policy);
    return Program::template run<Vector, false>(problem, policy);
  }

  static answer run(way how, const input& problem, gc::stream_ref stream) {
    if (how == plain_thrust) return Program::template run<thrust_vector, false>(problem);
    if (how == type_changed) return Program::template run<our_vector, false>(problem);
    if constexpr (has_on_device) {
      if (how == on_device) return Program::run_on_device(problem, stream);
    }
    if (how == in_scope) {
      const gc::stream_scope scope;
      return Program::template run<our_vector, false>(problem);
    }
    if (how == on_stream) {
      return Program::template run<our_vector, false, gc::stream_ref>(problem, stream,
                                                                      gc::par_nosync(stream));
    }
#ifdef WITH_RMM
    if (how == pooled_rmm || how == pooled_rmm_hoisted) {
      return run_tuned<rmm::device_vector>(how == pooled_rmm_hoisted, problem,
                                           rmm::exec_policy_nosync());
    }
#endif
    return run_tuned<thrust_pooled_vector>(how == pooled_thrust_hoisted, problem,
                                           thrust::cuda::par_nosync(bench::thrust_scratch()));
  }

  template <std::size_t Place>
  static bench::errand errand_for() {
    return {Program::name + std::to_string(Place), [] {
              const gc::stream stream;
              const answer result = run(cold_ways[Place], input{1 << cold_power}, stream);
              bench::release_thrust_pool();
              return checksum_of(result);
            }};
  }

  static inline const std::array<bench::errand, cold_ways.size()> errands{
      errand_for<0>(), errand_for<1>(), errand_for<2>(), errand_for<3>()};
};

template <class Program>
entry entry_for(style kind = style::ordinary) {
  return {Program::name, kind, contest<Program>::warm, contest<Program>::cold,
          contest<Program>::once};
}

}  // namespace programs
