// The times of one program, and the list of programs.
#pragma once

#include <array>
#include <cstdint>

namespace programs {

enum way : std::uint8_t {
  plain_thrust,
  // The tuned peers.
  pooled_thrust,
  pooled_thrust_hoisted,
  pooled_rmm,
  pooled_rmm_hoisted,
  // Ours.
  type_changed,
  in_scope,
  on_stream,
  /// Written anew, with results that stay on the device. Only the ordinary programs have it.
  on_device,
  way_count
};

/// Seconds, by `way`; zero for one that did not run.
using outcome = std::array<double, way_count>;

/// The ways that are timed from the start of a process.
inline constexpr std::array<way, 4> cold_ways{plain_thrust, pooled_thrust, type_changed, on_stream};
inline constexpr int cold_power = 24;

/// Only the ordinary ones are also written with results on the device, and compared in that way.
/// Those that spend their time in one sort have targets of their own.
enum class style : std::uint8_t { ordinary, other, sorting };

/// Defining one adds a program to the group `programs`, and an ordinary one to `programs_cold`.
struct entry {
  entry(const char* name, style kind, outcome (*warm)(int power), outcome (*cold)());
};

}  // namespace programs
