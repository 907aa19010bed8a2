// What a view holds in checked mode, so that a call can find it among the bytes of an argument.
#pragma once

#include <gpucontainers/detail/runtime/config.hpp>

GPUCONTAINERS_RUNTIME_BEGIN

/// Which block a view was taken from. Each block of a checked container has a `number` of its own,
/// and zero is none.
struct block_life {
  std::uint32_t number = 0;
  /// That of the block's label.
  std::uint32_t label = 0;
};

/// Elements that lie in `runs` runs of bytes, each `stride` bytes from the last.
struct view_mark {
  static constexpr std::uint64_t expected_signature = 0x9f3c'76e1'd24b'a85dU;

  std::uint64_t signature = 0;
  const char* first = nullptr;
  std::size_t run_bytes = 0;
  std::size_t runs = 1;
  std::size_t stride = 0;
  block_life life;
  bool may_write = false;
};

GPUCONTAINERS_RUNTIME_END
