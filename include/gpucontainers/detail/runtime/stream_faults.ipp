// The bodies of stream_faults.hpp, and the table of all slots.
#pragma once

#include <gpucontainers/detail/runtime/default_stream_use.hpp>
#include <gpucontainers/detail/runtime/os.hpp>
#include <gpucontainers/detail/runtime/pinned_slots.hpp>
#include <gpucontainers/detail/runtime/process_state.hpp>
#include <gpucontainers/detail/runtime/stream_faults.hpp>

#include <atomic>
#include <cstdint>
#include <exception>
#include <mutex>
#include <stdexcept>
#include <string>

GPUCONTAINERS_RUNTIME_BEGIN

/// `name` is what `label_in_message` gives.
[[noreturn]] GPUCONTAINERS_DETAIL_COLD inline void throw_fault(const fault& found,
                                                               const std::string& name) {
  const unsigned long long size = found.word & fault::most;
  const unsigned long long place = fault::most - size;
  const char* const where = name.c_str();
  switch (found.kind()) {
    case fault_kind::unequal_sizes:
      throw_error<std::invalid_argument>(
          "a column was given %llu elements, which is not its size%s", size, where);
    case fault_kind::wrong_total:
      throw_error<std::invalid_argument>(
          "the lengths added up to %llu, which is not the number of values%s", size, where);
    case fault_kind::key_over_bound:
      throw_error<std::out_of_range>(
          "a key of a sort was negative, or not below the bound that gc::below claimed%s", where);
    case fault_kind::unsorted_key:
      throw_error<std::invalid_argument>(
          "keys[%llu] was below the one before, though they were said to be sorted%s", place,
          where);
    case fault_kind::bad_offset:
      throw_error<std::invalid_argument>(
          "offsets[%llu] was below the one before, or beyond the values%s", place, where);
    case fault_kind::bad_length:
      throw_error<std::invalid_argument>("lengths[%llu] was negative, and its row was left empty%s",
                                         place, where);
    case fault_kind::bad_key:
      throw_error<std::out_of_range>("keys[%llu] named no row%s", place, where);
    case fault_kind::bad_index:
      throw_error<std::out_of_range>(
          "order[%llu] of gather_into was out of range, and nothing was read for it%s", place,
          where);
    default:
      throw append_overflow(size, found.capacity, where);
  }
}

/// A slot with what only the host uses.
struct fault_record : fault_slot {
  /// A stream clears it once the container is gone.
  std::uint32_t is_taken;
  /// That of the first slot of a page is the flag of them all.
  std::uint32_t page_flag;
  /// Whose fault it is: that of `thread` if there is one, and else of the stream.
  std::atomic<const thread_state*> thread;
  backend::native_stream stream;
  unsigned long long stream_id;
  std::uint32_t label;
  bool is_blocking;
  bool is_allowed;
  std::atomic<bool> is_copied;

  [[nodiscard]] fault unheard() const noexcept {
    const auto read = [](const volatile fault& each) { return fault{each.word, each.capacity}; };
    return is_allowed ? fault{} : read(raised).or_else(read(spread));
  }
  void withdraw() noexcept { raised = spread = {}; }
};

class fault_table {
 public:
  GPUCONTAINERS_DETAIL_COLD static fault_table& instance() {
    return *this_process().faults.get([] { return new fault_table; });
  }

  GPUCONTAINERS_DETAIL_COLD fault_record* take() {
    const std::scoped_lock lock(mutex);
    const auto [record, page] = records_.find(
        [](fault_record& each) { return shared_word(each.is_taken) == 0 && !each.unheard(); });
    if (record == nullptr) return nullptr;
    record->withdraw();
    record->flag = &page->places->page_flag;
    record->is_allowed = false;
    record->is_copied = false;
    shared_word(record->is_taken) = 1;
    return record;
  }

  /// A page is marked while it may hold a fault though its flag is down.
  void hear(const stream_info& on) {
    for (auto* page = records_.first_page(); page != nullptr; page = page->next) {
      if (backend::is_alive(page->owner) &&
          (shared_word(page->places->page_flag) != 0 || page->is_marked))
        hear_from(*page, on);
    }
  }

  /// The faults that were to go to a thread which ends go to their stream.
  GPUCONTAINERS_DETAIL_COLD void forget(const thread_state* thread) noexcept {
    for (auto* page = records_.first_page(); page != nullptr; page = page->next) {
      if (!backend::is_alive(page->owner)) continue;
      for (std::size_t i = 0; i < page_slots; ++i) {
        const thread_state* expected = thread;
        page->places[i].thread.compare_exchange_strong(expected, nullptr);
      }
    }
  }

  /// Guards what the host writes in the records.
  std::mutex mutex;

 private:
  static constexpr std::size_t page_slots = 512;
  using slot_pages = pinned_slots<fault_record, page_slots>;

  GPUCONTAINERS_DETAIL_COLD void hear_from(slot_pages::page& page, const stream_info& on) {
    const thread_state& thread = this_thread();
    if (thread.unfinished_steps != 0 || (thread.call != nullptr && !thread.call->hears_faults()) ||
        std::uncaught_exceptions() != 0)
      return;
    const device_guard guard(on.find_device());
    const unsigned long long id = backend::stream_id(on.handle);
    const std::scoped_lock lock(mutex);
    page.is_marked = true;
    shared_word(page.places->page_flag) = 0;
    bool has_others = false;
    for (std::size_t i = 0; i < page_slots; ++i) {
      fault_record& each = page.places[i];
      const fault found = each.unheard();
      if (!found) continue;
      has_others = true;
      const bool is_on_stream =
          each.stream == on.handle && (each.stream_id == id || each.stream_id == fence::no_stream);
      if (each.thread != nullptr ? each.thread != &thread : !is_on_stream) continue;
      each.withdraw();
      throw_fault(found, label_in_message(each.label));
    }
    page.is_marked = has_others;
  }

  slot_pages records_;
};

inline fault_record& record_of(fault_slot* slot) noexcept {
  return static_cast<fault_record&>(*slot);
}

GPUCONTAINERS_DETAIL_COLD_BODY fault_owner::fault_owner(const stream_info& on,
                                                        const label_ref& label) {
  const device_guard guard(on.find_device());
  owner_ = backend::owning_context();
  slot_ = fault_table::instance().take();
  if (slot_ == nullptr)
    fail_for_memory(memory_space::pinned, sizeof(fault_record), os::free_bytes(), on.find_device());
  follow(on, label);
}

GPUCONTAINERS_DETAIL_BODY fault_owner::~fault_owner() {
  if (slot_ == nullptr || !backend::is_alive(owner_)) return;
  quietly([this] {
    const device_guard guard(on_.device);
    const stream_info at = on_.moved_to_scope(true);
    clear_in_order(&record_of(slot_).is_taken, at);
  });
}

GPUCONTAINERS_DETAIL_COLD_BODY void fault_owner::follow(const stream_info& on,
                                                        const label_ref& label) noexcept {
  if (slot_ == nullptr || !backend::is_alive(owner_)) return;
  on_ = on;
  share_ = stream_share(on);
  // A handle may be issued again, and an id is not. But a stream that is being captured tells none.
  unsigned long long id = fence::no_stream;
  quietly([&] {
    on_.device = static_cast<std::int16_t>(on.find_device());
    const device_guard guard(on_.device);
    if (!backend::is_capturing(on.handle)) id = backend::stream_id(on.handle);
  });
  fault_record& record = record_of(slot_);
  const std::scoped_lock lock(this_process().faults.find()->mutex);
  record.stream = on.handle;
  record.stream_id = id;
  record.label = label.get() != nullptr ? label.get()->number : 0;
  record.is_blocking = !on.is_ordered;
  record.thread = nullptr;
  expect_faults(slot_);
}

GPUCONTAINERS_DETAIL_BODY void fault_owner::allow() noexcept {
  is_allowed_ = true;
  if (slot_ == nullptr) return;
  const std::scoped_lock lock(this_process().faults.find()->mutex);
  record_of(slot_).is_allowed = true;
}

GPUCONTAINERS_DETAIL_BODY bool fault_owner::withdraw() const noexcept {
  if (slot_ == nullptr) return false;
  const std::scoped_lock lock(this_process().faults.find()->mutex);
  const bool had_one = static_cast<bool>(record_of(slot_).unheard());
  record_of(slot_).withdraw();
  return had_one;
}

GPUCONTAINERS_DETAIL_BODY void fault_owner::queue_withdrawal() const {
  if (slot() == nullptr || record_of(slot_).is_copied) return;
  const device_guard guard(on_.device);
  const default_stream_use turn(on_.handle);
  backend::set_words(&slot_->raised, 0, 1, sizeof(fault), on_.moved_to_scope(true).handle);
}

GPUCONTAINERS_DETAIL_BODY void fault_owner::note_copy() const noexcept {
  if (slot_ != nullptr) record_of(slot_).is_copied = true;
}

GPUCONTAINERS_DETAIL_BODY void expect_faults(fault_slot* slot) noexcept {
  struct until_thread_ends {
    ~until_thread_ends() { this_process().faults.find()->forget(thread); }
    const thread_state* thread = &this_thread();
  };
  if (slot == nullptr || !record_of(slot).is_blocking) return;
  thread_local const until_thread_ends own;
  record_of(slot).thread = own.thread;
}

GPUCONTAINERS_DETAIL_BODY void hear_faults(const stream_info& on) {
  if (fault_table* const table = this_process().faults.find()) table->hear(on);
}

GPUCONTAINERS_DETAIL_COLD_BODY void check_fault(const fault& found, std::string_view label) {
  if (found) throw_fault(found, label_in_message(label));
}

GPUCONTAINERS_RUNTIME_END
