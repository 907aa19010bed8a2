// Small records in pinned memory, which every GPU can reach and a stream can free. Only the
// runtime's bodies include this.
#pragma once

#include <gpucontainers/detail/runtime/retire.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>

GPUCONTAINERS_RUNTIME_BEGIN

/// Pages are never freed, since a stale view may still point into one.
template <class Slot, std::size_t PageSlots>
class pinned_slots {
 public:
  struct page {
    Slot* places;
    backend::context owner;
    page* next;
    /// For the user of the table.
    std::atomic<bool> is_marked{false};
  };

  /// Any thread may walk the pages. Those of a context that is gone must not be read.
  [[nodiscard]] page* first_page() const noexcept { return first_; }

  /// A slot of the current context that `is_free`, with its page, or null if memory has run out.
  /// The caller locks.
  template <class IsFree>
  std::pair<Slot*, page*> find(const IsFree& is_free) {
    const backend::context owner = backend::owning_context();
    // It goes on from its last find, and so seldom passes over the slots that stay taken.
    for (std::size_t left = page_count_ * PageSlots; left != 0; --left) {
      if (++index_ == PageSlots)
        index_ = 0, current_ = current_->next != nullptr ? current_->next : first_page();
      if (current_->owner == owner && is_free(current_->places[index_]))
        return {current_->places + index_, current_};
    }
    constexpr unsigned portable = 1;
    std::unique_ptr<page> fresh(new page{nullptr, owner, first_});
    fresh->places =
        static_cast<Slot*>(backend::try_allocate_pinned(PageSlots * sizeof(Slot), portable));
    if (fresh->places == nullptr) return {};
    std::uninitialized_value_construct_n(fresh->places, PageSlots);
    first_ = current_ = fresh.release();
    ++page_count_;
    index_ = 0;
    return {current_->places, current_};
  }

 private:
  std::atomic<page*> first_{nullptr};
  std::size_t page_count_ = 0;
  page* current_ = nullptr;
  std::size_t index_ = 0;
};

/// Pinned memory that a stream writes is read and written as an atomic.
inline std::atomic<std::uint32_t>& shared_word(std::uint32_t& word) noexcept {
  return reinterpret_cast<std::atomic<std::uint32_t>&>(word);
}

/// Frees a slot by zeroing a word of it: behind the work in `on` if that is ordered, and else now.
/// In a capture it lasts as long as the graph. The stream's device must be current.
inline void clear_in_order(std::uint32_t* word, const stream_info& on) {
  if (!backend::is_capturing(on.handle)) {
    if (on.is_ordered) return backend::set_words(word, 0, sizeof *word, 1, on.handle);
    shared_word(*word) = 0;
    return;
  }
  const auto clear = [word, owner = backend::owning_context()] {
    if (backend::is_alive(owner)) shared_word(*word) = 0;
  };
  detail::retire_later(on.find_device(), clear, on.handle);
}

GPUCONTAINERS_RUNTIME_END
