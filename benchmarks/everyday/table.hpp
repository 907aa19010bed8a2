// The times of the everyday calls.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace everyday {

enum spelling : std::uint8_t {
  no_policy,
  named_device,
  par_on_stream,
  nosync_on_stream,
  our_policy,
  with_allocator,
  /// No policy on either side. In all the others Thrust has a pool.
  unpooled,
  spelling_count
};

struct timing {
  std::string call;
  spelling how;
  double seconds;
  /// Of what the call returned and wrote.
  unsigned long long checksum;
};

enum class library : bool { thrust, ours };

/// Times each call in each spelling that it has, over 2^`power` elements, in a fixed order. Nothing
/// of the other library's is alive meanwhile.
std::vector<timing> time_all(library vectors, unsigned power);

}  // namespace everyday
