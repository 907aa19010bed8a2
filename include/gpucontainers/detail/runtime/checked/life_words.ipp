// The words by which kernels know that a block is alive.
#pragma once

#include <gpucontainers/detail/runtime/checked/use_log.ipp>
#include <gpucontainers/detail/runtime/labels.hpp>
#include <gpucontainers/detail/runtime/pinned_slots.hpp>

#include <cstdint>
#include <mutex>
#include <stdexcept>

GPUCONTAINERS_RUNTIME_BEGIN

class life_words {
 public:
  /// Sets the block's number, and on a GPU its word. With no memory for that, kernels go unchecked.
  void assign(block_record& block) {
    const std::scoped_lock lock(mutex_);
    if (++last_number_ == 0) ++last_number_;
    const auto is_free = [](std::uint32_t& word) { return shared_word(word) == 0; };
    block.life_word = backend::device_is_host ? nullptr : words_.find(is_free).first;
    if (block.life_word != nullptr) shared_word(*block.life_word) = last_number_;
    block.life = last_number_;
  }

 private:
  std::mutex mutex_;
  pinned_slots<std::uint32_t, 4096> words_;
  std::uint32_t last_number_ = 0;
};

GPUCONTAINERS_DETAIL_COLD_BODY void begin_life(block_record& block) {
  this_process().checked_uses.get([] { return new unfinished_uses; });
  this_process().checked_lives.get([] { return new life_words; })->assign(block);
}

GPUCONTAINERS_DETAIL_COLD_BODY void end_life(std::uint32_t* word, const stream_info& on) {
  if (word != nullptr) clear_in_order(word, on);
}

GPUCONTAINERS_DETAIL_COLD_BODY void fail_for_stale_view(const block_life& life) {
  throw_error<std::logic_error>(
      "this view, iterator or reference was taken before its container%s reallocated or was "
      "destroyed; take it again",
      label_in_message(life.label).c_str());
}

GPUCONTAINERS_RUNTIME_END
