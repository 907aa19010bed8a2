// An overflow is a fault of its container's stream, as a kernel's fault is: the first call that
// waits for that stream, and can throw, throws it.
#pragma once

#include <gpucontainers/detail/runtime/fault.hpp>
#include <gpucontainers/detail/runtime/labels.hpp>
#include <gpucontainers/detail/runtime/stream_record.hpp>

#include <string_view>
#include <utility>

GPUCONTAINERS_RUNTIME_BEGIN

/// Owns a container's `fault_slot`, or none. A fault that nobody has heard stays when this is gone.
class fault_owner {
 public:
  fault_owner() = default;
  /// `on` is the container's stream. Throws `out_of_memory` and `cuda_error`.
  explicit fault_owner(const stream_info& on, const label_ref& label = {});
  fault_owner(fault_owner&& other) noexcept { swap(other); }
  fault_owner& operator=(fault_owner&& other) noexcept {
    fault_owner(std::move(other)).swap(*this);
    return *this;
  }
  ~fault_owner();

  void swap(fault_owner& other) noexcept {
    std::swap(slot_, other.slot_);
    std::swap(owner_, other.owner_);
    std::swap(on_, other.on_);
    std::swap(share_, other.share_);
    std::swap(is_allowed_, other.is_allowed_);
  }

  explicit operator bool() const noexcept { return slot_ != nullptr; }
  /// What kernels are to write to: null if faults are allowed.
  [[nodiscard]] fault_slot* slot() const noexcept { return is_allowed_ ? nullptr : slot_; }
  [[nodiscard]] bool is_allowed() const noexcept { return is_allowed_; }

  // These do nothing to a slot that is not there.

  /// For a container that may have changed its stream or its label.
  void follow(const stream_info& on, const label_ref& label) noexcept;
  void allow() noexcept;
  /// Keeps the slot until the work in the stream is done, even if that is a blocking one.
  void end_in_order() noexcept { on_.is_ordered = true; }
  /// Just after a wait for the stream. Returns whether there was a fault.
  bool withdraw() const noexcept;
  /// Behind the work in the stream, and only a fault that has not spread.
  void queue_withdrawal() const;
  /// No kernel sees a copy being made, so from now on any fault counts as spread.
  void note_copy() const noexcept;

 private:
  fault_slot* slot_ = nullptr;
  backend::context owner_{};
  stream_info on_;
  stream_share share_;
  bool is_allowed_ = false;
};

/// For a thread that is about to write a container. Threads share the default stream, so a blocking
/// container's faults go to the thread that last did. `slot` may be null.
void expect_faults(fault_slot* slot) noexcept;

/// Just after a wait for `on`. Throws one of its faults, unless the thread's call is Thrust's or
/// has something half done.
void hear_faults(const stream_info& on);

/// Throws the fault, if it is one. `label` is that of the container.
void check_fault(const fault& found, std::string_view label = {});

GPUCONTAINERS_RUNTIME_END
