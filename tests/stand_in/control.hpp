// What a test can ask of the stand-in for the CUDA runtime.
//
// The stand-in runs queued work only when a wait forces it, and reports work that the rules leave
// unordered. Devices 0 and 1 are linked and have pools. Device 2 has no link, no pools, no virtual
// memory management and no concurrent access to managed memory, and it sees registered and
// write-combined memory at other addresses than the host. It runs no kernels, and a capture records
// nothing.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

namespace stand_in {

inline constexpr int plain_device = 2;

/// `heap` is `operator new`; `handle` is the creation of an event or a stream.
enum class call : std::uint8_t { allocation, copy, handle, heap };

/// After `skipped` calls of that kind, fails the next `count`.
void fail(call kind, std::size_t skipped, std::size_t count);

/// Returns whether any call failed.
bool stop_failing();

/// Memory that a piece of work uses.
struct touch {
  const void* first;
  std::size_t bytes;
  bool writes;
};

/// Queues the like of a kernel. A bad address fails every later call, as on a GPU.
void launch(cudaStream_t stream, std::vector<touch> touches, std::function<void()> work);

/// Where the host finds what a kernel finds at `address`.
void* host_address(const void* address);

/// Makes a context of the user's own current, on the current device, and returns it.
void* enter_user_context();

/// The context that is current.
void* current_context();

/// Allocations, address ranges, mappings, streams and events that have not been given back.
std::size_t live_resources();

/// How many rules `action` breaks. Outside this, a broken rule is printed and fails the test.
std::size_t violations_in(const std::function<void()>& action);

}  // namespace stand_in
