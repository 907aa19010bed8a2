// The stand-in's state: devices, memory, and work that has not run yet.
#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <map>
#include <mutex>
#include <set>

#include "stand_in/failures.hpp"

namespace stand_in {

inline constexpr int device_count = 3;
inline constexpr std::size_t device_bytes = std::size_t{8} << 30U;

/// For each stream, how many of its steps are known to come first.
using history = std::map<std::uintptr_t, std::size_t>;

struct step {
  history after;
  std::vector<touch> touches;
  std::function<void()> work;
};

struct stream {
  int device = 0;
  bool is_blocking = true;
  bool is_destroyed = false;
  cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
  history known{};
  std::size_t finished = 0;
  std::deque<step> pending{};
};

struct event {
  int device = 0;
  history after{};
  std::chrono::steady_clock::time_point recorded{};
};

struct allocation {
  std::size_t bytes = 0;
  int device = 0;
  cudaMemoryType type = cudaMemoryTypeDevice;
  enum : std::uint8_t { plain, pooled, mapped, registered } origin = plain;
  unsigned flags = 0;
  bool is_freed = false;
  /// The devices that may use mapped pages.
  std::set<int> users{};

  [[nodiscard]] bool has_alias() const {
    return device == plain_device &&
           (origin == registered || (flags & cudaHostAllocWriteCombined) != 0);
  }
};

/// From a host address to its alias, which the CPU cannot follow.
inline constexpr std::uintptr_t alias_offset = std::uintptr_t{1} << 60U;

struct device {
  /// Zero until the device is used, and after a reset.
  unsigned long long context_id = 0;
  std::size_t used = 0;
  std::size_t pool_used = 0;
  std::size_t pool_reserved = 0;
  std::uint64_t pool_threshold = 0;
  std::set<int> peers;
  std::set<int> pool_peers;
};

class machine {
 public:
  /// Holds the one lock, and exempts the stand-in's own allocations from injected failures.
  class access {
   public:
    access();
    access(const access&) = delete;
    access& operator=(const access&) = delete;
    ~access();
    machine* operator->() const { return &machine_; }
    machine& operator*() const { return machine_; }

   private:
    machine& machine_;
  };

  static thread_local int current_device;
  static thread_local bool has_context;
  static thread_local bool is_in_user_context;
  static thread_local cudaError_t last_error;

  /// Gives the calling thread a context, as any runtime call does.
  void start();
  /// The status to return, which also goes into the last-error slot.
  cudaError_t status(cudaError_t result = cudaSuccess) const;
  void violation(const char* rule);

  std::uintptr_t id_of(cudaStream_t handle);
  event& event_of(cudaEvent_t handle);
  /// All that new work on a stream has to follow, the legacy stream's implicit order included.
  history frontier(std::uintptr_t id);
  /// What a wait or a query covers, which for other streams leaves that implicit order out.
  history awaited(std::uintptr_t id);
  /// Whether the legacy stream is barred.
  [[nodiscard]] bool is_blocking_stream_captured() const;
  void submit(std::uintptr_t id, std::vector<touch> touches, std::function<void()> work);
  void follow(std::uintptr_t id, const history& after);
  void finish(const history& until);
  void finish_device(int which);
  [[nodiscard]] bool has_finished(const history& until) const;
  void check_idle(const touch& memory);

  /// Null for pageable memory.
  allocation* find(const void* address);
  [[nodiscard]] bool can_reach(int from, const allocation& memory) const;
  /// Whether a kernel or a fill on that device can use `address` as it is.
  bool can_use(int from, const void* address);
  void erase(const void* first);

  device devices[device_count];
  std::map<std::uintptr_t, stream> streams;
  std::map<std::uintptr_t, event> events;
  std::map<const char*, allocation> memory;
  std::size_t reserved_ranges = 0;
  /// Handles are never reused, so a stale one is always noticed.
  std::uintptr_t next_id = 100;
  cudaError_t fault = cudaSuccess;
  std::size_t* expected_violations = nullptr;

 private:
  void check_unordered(const touch& mine, const history& after);

  std::mutex mutex_;
};

/// Whether STAND_IN_IGNORES names this kind of wait, to show that the tests need it.
bool is_ignored(const char* wait);

template <class Handle>
Handle handle_for(std::uintptr_t id) {
  return reinterpret_cast<Handle>(id);  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace stand_in
