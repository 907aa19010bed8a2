// What the CPU must wait for before it touches a block of pinned or managed memory.
#pragma once

#include <gpucontainers/detail/runtime/operand.hpp>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

GPUCONTAINERS_DETAIL_BEGIN

/// Finds a block from any address in it, since a view knows no more than that.
struct pending_work_table {
  /// Also guards each block's uses.
  std::mutex mutex;
  std::map<std::uintptr_t, pending_work*> by_start;
};

/// The queued calls that use one block. Safe to share between threads.
class pending_work {
 public:
  pending_work(const void* first, std::size_t bytes)
      : start_(reinterpret_cast<std::uintptr_t>(first)), bytes_(bytes) {
    const std::scoped_lock lock(table_.mutex);
    table_.by_start[start_] = this;
  }
  pending_work(const pending_work&) = delete;
  pending_work& operator=(const pending_work&) = delete;
  ~pending_work() {
    const std::scoped_lock lock(table_.mutex);
    // After a reset, a new block may have the address of one whose container is still alive.
    const auto entry = table_.by_start.find(start_);
    if (entry != table_.by_start.end() && entry->second == this) table_.by_start.erase(entry);
  }

  void resize(std::size_t bytes) noexcept {
    const std::scoped_lock lock(table_.mutex);
    bytes_ = bytes;
  }

  /// Notes that the work now in `stream` uses `found`. The stream's device must be current.
  GPUCONTAINERS_DETAIL_COLD static void note(const origin& found, stream_ref stream) {
    pending_work_table* const table = this_process().pending_work_blocks.find();
    if (table == nullptr || backend::is_capturing(stream.get())) return;
    const std::scoped_lock lock(table->mutex);
    pending_work* const block = find(*table, found);
    if (block == nullptr) return;
    rollback wait_instead([&] { backend::synchronize(stream.get()); });
    block->add(stream, found.may_be_written);
    wait_instead.dismiss();
  }

  /// Waits until the CPU may use `found` as it says.
  static void wait_for(const origin& found) {
    pending_work_table* const table = this_process().pending_work_blocks.find();
    if (table == nullptr) return;
    std::unique_lock<std::mutex> lock(table->mutex);
    const pending_work* const block = find(*table, found);
    lock.unlock();
    if (block != nullptr) block->wait(found.may_be_written);
  }

  /// A read waits only for writes.
  [[nodiscard]] bool holds_back(bool will_write) const noexcept {
    return (will_write ? has_uses_ : has_writes_).load(std::memory_order_acquire);
  }

  void wait(bool will_write) const {
    if (holds_back(will_write)) wait_now(will_write);
  }

  /// Returns `address` once the CPU may use it. A fault is left to the next call that can throw.
  /// As a pure function it does not make the compiler reload what a loop keeps in registers.
  GPUCONTAINERS_DETAIL_PURE GPUCONTAINERS_DETAIL_COLD void* when_ready(
      const void* address, bool will_write) const noexcept {
    if (!this_thread().is_in_thrust_call) quietly([&] { wait_now(will_write); });
    // The compiler would drop the call if it could see what that returns.
    const void* const volatile hidden = address;
    return const_cast<void*>(hidden);
  }

 private:
  struct use {
    fence end;
    bool writes = false;
  };

  static pending_work* find(pending_work_table& table, const origin& found) noexcept {
    const auto address = reinterpret_cast<std::uintptr_t>(found.inside());
    const auto next = table.by_start.upper_bound(address);
    if (next == table.by_start.begin()) return nullptr;
    pending_work* const block = std::prev(next)->second;
    return address - block->start_ < block->bytes_ ? block : nullptr;
  }

  /// A stream's later use stands for its earlier one, and one that is over leaves its place.
  void add(stream_ref stream, bool writes) {
    const unsigned long long id = backend::stream_id(stream.get());
    auto place = std::find_if(uses_.begin(), uses_.end(), [&](const use& each) {
      return each.writes == writes && each.end.is_on(id);
    });
    if (place == uses_.end()) {
      place =
          std::find_if(uses_.begin(), uses_.end(), [](use& each) { return each.end.is_done(); });
    }
    use& fresh = place != uses_.end() ? *place : uses_.emplace_back();
    fresh.writes = writes;
    fresh.end.set(stream, id);
    has_uses_ = true;
    if (writes) has_writes_ = true;
  }

  /// Waits outside the table's lock, so that other threads can go on queuing.
  GPUCONTAINERS_DETAIL_COLD void wait_now(bool will_write) const {
    const std::scoped_lock one_waiter(waiting_);
    for (;;) {
      std::unique_lock<std::mutex> lock(table_.mutex);
      const auto next = std::find_if(uses_.begin(), uses_.end(),
                                     [&](const use& each) { return each.writes || will_write; });
      if (next == uses_.end()) {
        has_writes_ = false;
        has_uses_ = !uses_.empty();
        return;
      }
      fence end = std::move(next->end);
      uses_.erase(next);
      lock.unlock();
      end.wait();
    }
  }

  pending_work_table& table_ =
      *this_process().pending_work_blocks.get([] { return new pending_work_table; });
  std::uintptr_t start_;
  std::size_t bytes_;
  mutable std::vector<use> uses_;
  mutable std::atomic<bool> has_uses_{false};
  mutable std::atomic<bool> has_writes_{false};
  mutable std::mutex waiting_;
};

/// `address`, once the CPU may use a `T` there. `pending` may be null.
template <class T>
T* when_ready(const pending_work* pending, T* address) noexcept {
  if (pending == nullptr || !pending->holds_back(!std::is_const_v<T>)) return address;
  return static_cast<T*>(pending->when_ready(address, !std::is_const_v<T>));
}

GPUCONTAINERS_DETAIL_END
