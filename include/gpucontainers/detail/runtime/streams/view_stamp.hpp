// How checked mode knows a view or an iterator that still carries its elements' old stream.
#pragma once

#include <gpucontainers/detail/runtime.hpp>

GPUCONTAINERS_DETAIL_BEGIN

#ifdef GPUCONTAINERS_CHECKED

/// What a block's record said when the view was taken. Memory that no container owns has no record.
class view_stamp {
#ifndef __CUDACC_RTC__
 public:
  void stamp_from(const block_record* block) noexcept {
    if (block == nullptr) return;
    block_ = block;
    generation_ = block->generation;
    stream_changes_ = block->stream_changes;
  }

  void check_stamp() const {
    if (block_ == nullptr || block_->generation != generation_ ||
        block_->stream_changes == stream_changes_)
      return;
    throw_error<std::logic_error>(
        "this view, iterator or reference was taken before its elements moved to another stream; "
        "take it again");
  }

 private:
#endif
  const block_record* block_ = nullptr;
  std::uint32_t generation_ = 0;
  std::uint32_t stream_changes_ = 0;
};

#else

struct view_stamp {
#ifndef __CUDACC_RTC__
  void stamp_from(const block_record* /*block*/) noexcept {}
  void check_stamp() const noexcept {}
#endif
};

#endif

GPUCONTAINERS_DETAIL_END
