// One block of a `block_pool`.
#pragma once

#include <gpucontainers/runtime/detail/device.hpp>
#include <gpucontainers/runtime/detail/memory_space.hpp>

#include <cstddef>
#include <optional>
#include <utility>

namespace gpucontainers::detail {

/// Pinned or managed memory, and the point in a stream up to which it may be in use. It notes the
/// contexts that own both, because `cudaDeviceReset` destroys them behind the pool's back.
class pooled_block {
 public:
  /// A size class and the flags of `cudaHostAlloc`.
  using kind = std::pair<std::size_t, unsigned>;

  /// Four sizes to each doubling, and whole 2 MiB pages where those are the finer step.
  static std::size_t size_class(std::size_t bytes) noexcept {
    constexpr std::size_t coarsest = std::size_t{2} << 20U;
    std::size_t step = 64;
    while (step < coarsest && step * 8 < bytes) step *= 2;
    return round_up(bytes, step);
  }

  static std::optional<pooled_block> try_create(memory_space space, const kind& wanted) {
    pooled_block fresh;
    fresh.type = wanted;
    fresh.device_ = backend::current_device();
    fresh.start = space == memory_space::pinned
                      ? backend::try_allocate_pinned(wanted.first, wanted.second)
                      : backend::try_allocate_managed(wanted.first);
    if (fresh.start == nullptr) return std::nullopt;
    fresh.owner_ = backend::current_context();
    return fresh;
  }

  /// The stream's device must be current. Even an idle stream gets an event: asking the stream
  /// itself would miss a kernel on the legacy stream that it has to follow.
  void mark_busy_until_now(backend::native_stream stream) {
    mark_ = backend::create_event(false);
    mark_owner_ = backend::current_context();
    backend::record(mark_, stream);
    if (backend::is_done(mark_)) drop_mark();
  }

  [[nodiscard]] bool has_mark() const noexcept { return mark_ != nullptr; }
  [[nodiscard]] bool is_busy() const { return has_live_mark() && !backend::is_done(mark_); }

  /// Readies a block that is not busy for a new owner. False if its memory is gone.
  bool renew(memory_space space) {
    drop_mark();
    if (!backend::is_alive(owner_)) return false;
    if (space == memory_space::managed) {
      backend::advise(start, type.first, memory_advice::none, device_);
    }
    return true;
  }

  /// Waits until the block is not busy, then frees it.
  void destroy(memory_space space) {
    if (has_live_mark()) backend::synchronize(mark_);
    drop_mark();
    if (!backend::is_alive(owner_)) return;
    space == memory_space::pinned ? backend::free_pinned(start) : backend::free_device(start);
  }

  void* start = nullptr;
  kind type;

 private:
  [[nodiscard]] bool has_live_mark() const { return has_mark() && backend::is_alive(mark_owner_); }

  void drop_mark() {
    if (has_live_mark()) backend::destroy(mark_);
    mark_ = nullptr;
  }

  int device_ = 0;
  backend::context owner_{};
  backend::native_event mark_ = nullptr;
  backend::context mark_owner_{};
};

}  // namespace gpucontainers::detail
