// Finding out at compile time what an execution system of the user's overloads. Only for nvcc.
//
// Thrust finds a function by its policy argument, and the overload for the most derived class wins.
// So a probe sets up a *rival*: an overload for one base of the system that is not a template, and
// therefore wins any tie. If the rival loses, there is an overload for a class derived from that
// base. A probe derives from the system, so a final one must be taken to overload everything.
#pragma once

#include <gpucontainers/detail/memory/policy_base.hpp>

#include <thrust/detail/execute_with_allocator_fwd.h>
#include <thrust/memory.h>

#include <cstddef>
#include <type_traits>
#include <utility>

/// Defines `probes::name_probe`, for the functions called `name`.
#define GPUCONTAINERS_DETAIL_PROBE(name)                                     \
  namespace probes {                                                         \
  struct name##_probe {                                                      \
    template <class System, class Base, class... Args>                       \
    struct with_rival : System {                                             \
      [[maybe_unused]] friend rival_won name(Base&, Args&...) { return {}; } \
    };                                                                       \
    template <class... Args>                                                 \
    static auto call(Args&&... args) -> decltype(name(args...));             \
  };                                                                         \
  }

GPUCONTAINERS_DETAIL_BEGIN

namespace probes {

struct rival_won {};

template <class Probe, class... Args>
using result_of = decltype(Probe::call(std::declval<Args&>()...));

template <class Probe, class System, class Base, class... Args>
using if_rival_wins = require<std::is_same_v<
    result_of<Probe, typename Probe::template with_rival<System, Base, Args...>, Args...>,
    rival_won>>;

/// Fits a parameter that names `System` or a base of it outright, and none that is deduced as
/// Thrust's own are. It finds the overloads that tie with the rival.
template <class System>
struct converts_to {
  operator System&() const;
};

/// This rival must be a template, since Thrust calls it with a template argument.
template <class T, class System>
rival_won get_temporary_buffer(policy_base<System>& system, std::ptrdiff_t count);

/// Under this type, none of the library's overloads takes part.
template <class System>
struct derived_from : System {};

template <class System>
using if_buffer_rival_wins =
    require<std::is_same_v<decltype(get_temporary_buffer<char>(
                               std::declval<derived_from<System>&>(), std::ptrdiff_t())),
                           rival_won>>;

}  // namespace probes

GPUCONTAINERS_DETAIL_PROBE(free)
GPUCONTAINERS_DETAIL_PROBE(malloc)
GPUCONTAINERS_DETAIL_PROBE(return_temporary_buffer)
GPUCONTAINERS_DETAIL_PROBE(synchronize_stream)
GPUCONTAINERS_DETAIL_PROBE(synchronize_stream_optional)

/// Whether it is `thrust::cuda::par(allocator)` or the like, as RMM's policies are.
template <class Policy>
inline constexpr bool has_allocator = false;
template <class Allocator>
inline constexpr bool has_allocator<
    thrust::detail::execute_with_allocator<Allocator, thrust::cuda_cub::execute_on_stream_base>> =
    true;
template <class Allocator>
inline constexpr bool has_allocator<thrust::detail::execute_with_allocator<
    Allocator, thrust::cuda_cub::execute_on_stream_nosync_base>> = true;

/// Whether the user has written an overload that a call with these arguments would find.
template <class Probe, class System, class... Args>
constexpr bool has_users_overload() {
  if constexpr (std::is_final_v<System>) {
    return true;
  } else {
    return !is_detected<probes::if_rival_wins, Probe, System, policy_base<System>, Args...> ||
           is_detected<probes::result_of, Probe, probes::converts_to<System>, Args...>;
  }
}

/// For a system with no such overload: whether Thrust's CUDA system has a version of its own.
/// Thrust builds its generic versions on other algorithms, which the user may have overloaded.
template <class Probe, class System, class... Args>
inline constexpr bool has_cuda_version =
    !is_detected<probes::if_rival_wins, Probe, System, thrust::execution_policy<System>, Args...>;

/// Whether the system has a say in where temporary buffers come from or go.
template <class System>
constexpr bool has_own_memory() {
  using pointer = thrust::pointer<char, System>;
  if constexpr (has_allocator<System> || std::is_final_v<System>) {
    return true;
  } else {
    return !is_detected<probes::if_buffer_rival_wins, System> ||
           has_users_overload<probes::return_temporary_buffer_probe, System, pointer>() ||
           has_users_overload<probes::return_temporary_buffer_probe, System, pointer,
                              std::ptrdiff_t>() ||
           has_users_overload<probes::malloc_probe, System, std::size_t>() ||
           has_users_overload<probes::free_probe, System, pointer>();
  }
}

/// Whether it has its own way to wait for its stream.
template <class System>
constexpr bool has_own_wait() {
  return has_users_overload<probes::synchronize_stream_probe, System>() ||
         has_users_overload<probes::synchronize_stream_optional_probe, System>();
}

GPUCONTAINERS_DETAIL_END
