// The times of one program, and the list of programs.
#pragma once

#include <array>
#include <cstdint>
#include <string>

namespace programs {

enum way : std::uint8_t { plain_thrust, pooled_thrust, type_changed, on_stream, way_count };

/// Seconds, by `way`.
using outcome = std::array<double, way_count>;

void report(const std::string& work, const outcome& seconds);

/// Defining one adds a program to the groups `programs` and `programs_cold`.
struct entry {
  entry(outcome (*warm)(int power), void (*cold)());
};

}  // namespace programs
