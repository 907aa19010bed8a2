#include "stand_in/machine.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace stand_in {
namespace {

/// The legacy streams have the lowest ids.
std::uintptr_t legacy_of(int device) { return static_cast<std::uintptr_t>(device); }

machine& the_machine() {
  static auto* const never_destroyed = [] {
    auto* const fresh = new machine;
    for (int each = 0; each < device_count; ++each) fresh->streams[legacy_of(each)].device = each;
    return fresh;
  }();
  return *never_destroyed;
}

void merge(history& into, const history& more) {
  for (const auto& [id, count] : more) into[id] = std::max(into[id], count);
}

bool conflict(const touch& a, const touch& b) {
  const auto start = [](const touch& each) {
    return reinterpret_cast<std::uintptr_t>(host_address(each.first));
  };
  return (a.writes || b.writes) && start(a) < start(b) + b.bytes && start(b) < start(a) + a.bytes;
}

}  // namespace

thread_local int machine::current_device = 0;
thread_local bool machine::has_context = false;
thread_local bool machine::is_in_user_context = false;
thread_local cudaError_t machine::last_error = cudaSuccess;

machine::access::access() : machine_((is_exempt = true, the_machine())) { machine_.mutex_.lock(); }

machine::access::~access() {
  machine_.mutex_.unlock();
  is_exempt = false;
}

void machine::start() {
  has_context = true;
  if (devices[current_device].context_id == 0) devices[current_device].context_id = next_id++;
}

cudaError_t machine::status(cudaError_t result) const {
  if (fault != cudaSuccess) result = fault;
  if (result != cudaSuccess) last_error = result;
  return result;
}

void machine::violation(const char* rule) {
  if (expected_violations != nullptr) {
    ++*expected_violations;
  } else {
    std::fprintf(stderr, "stand-in violation: %s\n", rule);
    std::abort();
  }
}

std::uintptr_t machine::id_of(cudaStream_t handle) {
  start();
  if (handle == nullptr || handle == cudaStreamLegacy) return legacy_of(current_device);
  if (handle == cudaStreamPerThread) {
    thread_local std::uintptr_t own[device_count] = {};
    std::uintptr_t& id = own[current_device];
    if (streams.count(id) == 0 || id == 0) streams[id = next_id++].device = current_device;
    return id;
  }
  const auto found = streams.find(reinterpret_cast<std::uintptr_t>(handle));
  if (found != streams.end() && !found->second.is_destroyed) return found->first;
  violation("a destroyed stream is used");
  return legacy_of(current_device);
}

event& machine::event_of(cudaEvent_t handle) {
  const auto id = reinterpret_cast<std::uintptr_t>(handle);
  if (events.count(id) == 0) violation("a destroyed event is used");
  return events[id];
}

history machine::frontier(std::uintptr_t id) {
  const stream& own = streams.at(id);
  const std::uintptr_t legacy = legacy_of(own.device);
  history after = own.known;
  for (const auto& [other_id, other] : streams) {
    if (other.device == own.device && own.is_blocking && other.is_blocking &&
        (id == legacy || other_id == legacy)) {
      merge(after, other.known);
    }
  }
  for (auto each = after.begin(); each != after.end();) {
    each = has_finished({*each}) ? after.erase(each) : std::next(each);
  }
  return after;
}

history machine::awaited(std::uintptr_t id) {
  const stream& own = streams.at(id);
  return id == legacy_of(own.device) ? frontier(id) : own.known;
}

bool machine::is_blocking_stream_captured() const {
  return std::any_of(streams.begin(), streams.end(), [](const auto& each) {
    return each.second.device == current_device && each.second.is_blocking &&
           each.second.capture != cudaStreamCaptureStatusNone;
  });
}

void machine::check_unordered(const touch& mine, const history& after) {
  for (const auto& [id, other] : streams) {
    const std::size_t ordered = after.count(id) != 0 ? after.at(id) - other.finished : 0;
    for (std::size_t i = ordered; i < other.pending.size(); ++i) {
      for (const touch& theirs : other.pending[i].touches) {
        if (conflict(mine, theirs)) violation("memory is used beside work that it does not follow");
      }
    }
  }
}

void machine::check_idle(const touch& used) { check_unordered(used, {}); }

void machine::submit(std::uintptr_t id, std::vector<touch> touches, std::function<void()> work) {
  if (id == legacy_of(current_device) && is_blocking_stream_captured()) {
    violation("the legacy stream is used during a capture");
  }
  history after = frontier(id);
  for (const touch& each : touches) check_unordered(each, after);
  stream& own = streams.at(id);
  own.known = after;
  own.pending.push_back({std::move(after), std::move(touches), std::move(work)});
  own.known[id] = own.finished + own.pending.size();
}

void machine::follow(std::uintptr_t id, const history& after) {
  merge(streams.at(id).known, after);
}

void machine::finish(const history& until) {
  for (const auto& [id, count] : until) {
    while (!has_finished({{id, count}})) {
      stream& own = streams.at(id);
      finish(own.pending.front().after);
      if (fault == cudaSuccess) own.pending.front().work();
      own.pending.pop_front();
      ++own.finished;
      if (own.is_destroyed && own.pending.empty()) streams.erase(id);
    }
  }
}

void machine::finish_device(int which) {
  history all;
  for (const auto& [id, each] : streams) {
    if (each.device == which) merge(all, each.known);
  }
  finish(all);
}

bool machine::has_finished(const history& until) const {
  return std::all_of(until.begin(), until.end(), [&](const auto& point) {
    const auto found = streams.find(point.first);
    return found == streams.end() || found->second.finished >= point.second;
  });
}

allocation* machine::find(const void* address) {
  address = host_address(address);
  auto found = memory.upper_bound(static_cast<const char*>(address));
  if (found == memory.begin()) return nullptr;
  --found;
  return std::less<>()(address, found->first + found->second.bytes) ? &found->second : nullptr;
}

bool machine::can_reach(int from, const allocation& block) const {
  if (block.type != cudaMemoryTypeDevice || block.device == from) return true;
  const device& owner = devices[block.device];
  if (block.origin == allocation::mapped) return block.users.count(from) != 0;
  return (block.origin == allocation::pooled ? owner.pool_peers : owner.peers).count(from) != 0;
}

bool machine::can_use(int from, const void* address) {
  const allocation* const block = find(address);
  return block != nullptr && can_reach(from, *block) &&
         block->has_alias() == (host_address(address) != address);
}

void* host_address(const void* address) {
  return handle_for<void*>(reinterpret_cast<std::uintptr_t>(address) & ~alias_offset);
}

void machine::erase(const void* first) {
  const allocation block = memory.extract(static_cast<const char*>(first)).mapped();
  device& owner = devices[block.device];
  if (block.type == cudaMemoryTypeDevice) owner.used -= block.bytes;
  if (block.origin == allocation::pooled) owner.pool_used -= block.bytes;
  if (block.origin == allocation::mapped) {
    madvise(const_cast<void*>(first), block.bytes, MADV_DONTNEED);
    mprotect(const_cast<void*>(first), block.bytes, PROT_NONE);
  } else if (block.origin != allocation::registered) {
    std::free(const_cast<void*>(first));
  }
}

bool is_ignored(const char* wait) {
  static const char* const ignored = std::getenv("STAND_IN_IGNORES");
  return ignored != nullptr && std::strcmp(ignored, wait) == 0;
}

void launch(cudaStream_t stream, std::vector<touch> touches, std::function<void()> work) {
  const machine::access gpu;
  const std::uintptr_t id = gpu->id_of(stream);
  const bool is_valid = std::all_of(touches.begin(), touches.end(), [&](const touch& each) {
    return each.bytes == 0 || gpu->can_use(gpu->streams.at(id).device, each.first);
  });
  if (!is_valid) work = [&state = *gpu] { state.fault = cudaErrorIllegalAddress; };
  gpu->submit(id, std::move(touches), std::move(work));
}

std::size_t live_resources() {
  const machine::access gpu;
  for (int each = 0; each < device_count; ++each) gpu->finish_device(each);
  return gpu->memory.size() + gpu->reserved_ranges + gpu->streams.size() + gpu->events.size();
}

std::size_t violations_in(const std::function<void()>& action) {
  std::size_t count = 0;
  machine::access()->expected_violations = &count;
  action();
  machine::access()->expected_violations = nullptr;
  return count;
}

}  // namespace stand_in
