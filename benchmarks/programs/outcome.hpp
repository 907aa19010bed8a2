// The times of one program, and the list of programs.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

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

inline bool is_close(double a, double b) { return std::abs(a - b) <= 1e-9 * std::abs(b); }

/// Defining one adds a program to the groups `programs` and `no_edit`, and an ordinary one to
/// `programs_cold`.
struct entry {
  entry(const char* title, style manner, outcome (*warm_times)(int power), outcome (*cold_times)(),
        double (*run_once)(way how, int power));
  entry(const entry&) = delete;
  entry& operator=(const entry&) = delete;
  ~entry() = default;

  /// By style, and then by name.
  static std::vector<const entry*> all();

  [[nodiscard]] std::string at(int power) const { return name + ", 2^" + std::to_string(power); }

  std::string name;
  style kind;
  outcome (*warm)(int power);
  outcome (*cold)();
  /// Returns a checksum.
  double (*once)(way how, int power);
};

}  // namespace programs
