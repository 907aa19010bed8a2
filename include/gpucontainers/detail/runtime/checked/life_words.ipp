// The words by which kernels know that a block is alive.
#pragma once

#include <gpucontainers/detail/runtime/checked/use_log.ipp>
#include <gpucontainers/detail/runtime/labels.hpp>
#include <gpucontainers/detail/runtime/retire.hpp>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <stdexcept>
#include <vector>

GPUCONTAINERS_RUNTIME_BEGIN

/// They are in pinned memory, which every GPU can read and a stream can clear. A word that is zero
/// is free. Pages are never freed, since a stale view may still point at one.
class life_words {
 public:
  /// Sets the block's number, and on a GPU its word.
  void assign(block_record& block) {
    const std::scoped_lock lock(mutex_);
    if (++last_number_ == 0) ++last_number_;
    block.life_word = backend::device_is_host ? nullptr : free_word(block.owner);
    if (block.life_word != nullptr) set(block.life_word, last_number_);
    block.life = last_number_;
  }

  static void set(volatile std::uint32_t* word, std::uint32_t number) noexcept { *word = number; }

 private:
  static constexpr std::size_t page_words = 4096;

  struct page {
    std::uint32_t* words;
    backend::context owner;
  };

  /// Goes round the words. Where a whole page's worth is taken, a new page is cheaper than going
  /// on.
  std::uint32_t* free_word(const backend::context& owner) {
    for (std::size_t tries = 0; tries < page_words && !pages_.empty(); ++tries, ++next_) {
      const page& each = pages_[next_ / page_words % pages_.size()];
      std::uint32_t* const word = each.words + next_ % page_words;
      if (each.owner == owner && *static_cast<volatile std::uint32_t*>(word) == 0) return word;
    }
    constexpr unsigned portable = 1;
    pages_.reserve(pages_.size() + 1);
    auto* const words = static_cast<std::uint32_t*>(
        backend::try_allocate_pinned(page_words * sizeof(std::uint32_t), portable));
    // With no word, only kernels go unchecked.
    if (words == nullptr) return nullptr;
    std::fill_n(words, page_words, 0);
    next_ = pages_.size() * page_words;
    pages_.push_back({words, owner});
    return words;
  }

  std::mutex mutex_;
  std::vector<page> pages_;
  std::size_t next_ = 0;
  std::uint32_t last_number_ = 0;
};

GPUCONTAINERS_DETAIL_COLD_BODY void begin_life(block_record& block) {
  this_process().checked_uses.get([] { return new unfinished_uses; });
  this_process().checked_lives.get([] { return new life_words; })->assign(block);
}

GPUCONTAINERS_DETAIL_COLD_BODY void end_life(std::uint32_t* word, const stream_info& on) {
  if (word == nullptr) return;
  if (!on.is_ordered) return life_words::set(word, 0);
  if (!backend::is_capturing(on.handle))
    return backend::set_words(word, 0, sizeof *word, 1, on.handle);
  // Each launch of the graph uses the block.
  const auto clear = [word, owner = backend::owning_context()] {
    if (backend::is_alive(owner)) life_words::set(word, 0);
  };
  detail::retire_later(on.find_device(), clear, on.handle);
}

GPUCONTAINERS_DETAIL_COLD_BODY void fail_for_stale_view(const block_life& life) {
  throw_error<std::logic_error>(
      "this view, iterator or reference was taken before its container%s reallocated or was "
      "destroyed; take it again",
      label_in_message(life.label).c_str());
}

GPUCONTAINERS_RUNTIME_END
