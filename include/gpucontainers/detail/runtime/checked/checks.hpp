// The runtime's part in checked mode. Only checked files call it, and until one has, the rest of
// the runtime finds no `use_log` and does nothing for it.
#pragma once

#include <gpucontainers/detail/runtime/block_record.hpp>
#include <gpucontainers/detail/runtime/checked/view_mark.hpp>
#include <gpucontainers/detail/runtime/operand.hpp>
#include <gpucontainers/detail/runtime/thread_state.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

GPUCONTAINERS_RUNTIME_BEGIN

// Stale views. A block's life number is in its record for the host, and in a word of pinned memory
// for kernels.

/// For a block that a container has just claimed. Its device must be current.
void begin_life(block_record& block);

/// Clears the word of a block that has just been freed: behind the work in `on` if that is ordered,
/// and else now.
void end_life(std::uint32_t* word, const stream_info& on);

[[noreturn]] void fail_for_stale_view(const block_life& life);

// Views that a call does not know of.

/// The views among the arguments of the thread's call, for as long as this lives.
class argument_marks {
 public:
  argument_marks() noexcept : in_thread_(this_thread().arguments, this) {}

  /// Looks through the bytes of an object.
  void find_in(const void* object, std::size_t bytes, bool is_hidden);

  /// Those that are arguments themselves, and those inside function objects and structs.
  std::vector<view_mark> shown;
  std::vector<view_mark> hidden;

 private:
  scoped_value<const argument_marks*> in_thread_;
};

/// The unfinished calls over checked containers, and the streams that are known to follow each.
/// Safe to share between threads. The stream's device must be current.
class GPUCONTAINERS_DETAIL_SHARED use_log {
 public:
  /// Throws if a call on `on` would run beside a use of the same elements, where one of the two
  /// holds them in a hidden view and one may write. The operands may be null.
  virtual void check(const stream_info& on, const operand_list* operands) = 0;
  /// Notes the uses of the call that has just been queued.
  virtual void add(const stream_info& on, const operand_list* operands) = 0;

  /// Every edge of the library is made of these two steps.
  virtual void note_record(backend::native_event event, const stream_info& on) = 0;
  virtual void note_wait(const stream_info& on, backend::native_event event) = 0;

 protected:
  ~use_log() = default;
};

/// Notes that a member of a container has just queued a write of its own elements.
void note_own_write(const stream_info& on, const view_mark& elements);

GPUCONTAINERS_RUNTIME_END
