// Finding the calls that race through a view which the ordering rule does not see.
#pragma once

#include <gpucontainers/detail/runtime/checked/checks.hpp>
#include <gpucontainers/detail/runtime/labels.hpp>
#include <gpucontainers/detail/runtime/process_state.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <mutex>
#include <stdexcept>
#include <utility>
#include <vector>

GPUCONTAINERS_RUNTIME_BEGIN

/// Whether two marks of one block have a byte in common.
inline bool overlap(const view_mark& a, const view_mark& b) noexcept {
  if (a.runs > b.runs) return overlap(b, a);
  const auto run = static_cast<std::ptrdiff_t>(b.run_bytes);
  const auto stride = static_cast<std::ptrdiff_t>((std::max)(b.stride, std::size_t{1}));
  for (std::size_t i = 0; i < a.runs; ++i) {
    const std::ptrdiff_t start = a.first + i * a.stride - b.first;
    // The first run of `b` that ends behind `start`.
    const std::ptrdiff_t next = start < run ? 0 : (start - run) / stride + 1;
    if (next < static_cast<std::ptrdiff_t>(b.runs) &&
        next * stride < start + static_cast<std::ptrdiff_t>(a.run_bytes))
      return true;
  }
  return false;
}

class unfinished_uses final : public use_log {
 public:
  void check(const stream_info& on, const operand_list* operands) override {
    const std::vector<access> wanted = accesses_of(operands);
    if (wanted.empty() || backend::is_capturing(on.handle)) return;
    const follower stream = follower::of(on);
    const std::scoped_lock lock(mutex_);
    for (use& earlier : uses_) {
      for (const access& now : wanted) {
        if (!now.conflicts_with(earlier.what) || earlier.is_followed_by(stream) ||
            earlier.end.is_done())
          continue;
        throw_error<std::logic_error>(
            "%s would run beside an unfinished %s on another stream, over the same elements%s. A "
            "view inside a function object or a struct orders nothing, so call gc::order",
            name_of_call(), earlier.call,
            label_in_message((now.is_hidden ? now : earlier.what).elements.life.label).c_str());
      }
    }
  }

  void add(const stream_info& on, const operand_list* operands) override {
    for (const access& each : accesses_of(operands)) add(on, each.elements, each.is_hidden);
  }

  void add(const stream_info& on, const view_mark& elements, bool is_hidden) {
    if (backend::is_capturing(on.handle)) return;
    use fresh{{elements, is_hidden}, name_of_call(), fence(on), {follower::of(on)}};
    const std::scoped_lock lock(mutex_);
    // A stream's later use stands for its earlier one.
    const auto same = std::find_if(uses_.begin(), uses_.end(), [&](const use& each) {
      return each.what.is_same_as(fresh.what) && each.followers[0] == fresh.followers[0];
    });
    (same != uses_.end() ? *same : uses_.emplace_back()) = std::move(fresh);
    if (uses_.size() < next_sweep_) return;
    uses_.erase(
        std::remove_if(uses_.begin(), uses_.end(), [](use& each) { return each.end.is_done(); }),
        uses_.end());
    next_sweep_ = 2 * uses_.size() + 32;
  }

  void note_record(backend::native_event event, const stream_info& on) override {
    if (backend::is_capturing(on.handle)) return;
    const follower stream = follower::of(on);
    const std::scoped_lock lock(mutex_);
    for (use& each : uses_) each.set(follower::of(event), each.is_followed_by(stream));
  }

  void note_wait(const stream_info& on, backend::native_event event) override {
    if (backend::is_capturing(on.handle)) return;
    const follower stream = follower::of(on);
    const std::scoped_lock lock(mutex_);
    for (use& each : uses_) {
      if (each.is_followed_by(follower::of(event))) each.set(stream, true);
    }
  }

 private:
  /// A stream whose later work starts after a use, or an event that is recorded behind it.
  struct follower {
    enum class kind : std::uint8_t { legacy_stream, plain_stream, non_blocking_stream, event };

    static follower of(const stream_info& on) {
      return {backend::stream_id(on.handle),
              on.handle == backend::legacy_stream() ? kind::legacy_stream
              : backend::is_non_blocking(on.handle) ? kind::non_blocking_stream
                                                    : kind::plain_stream};
    }
    static follower of(backend::native_event event) noexcept {
      return {reinterpret_cast<std::uintptr_t>(event), kind::event};
    }

    bool operator==(const follower& other) const noexcept {
      return id == other.id && type == other.type;
    }

    /// CUDA itself orders the legacy stream with each plain one.
    [[nodiscard]] bool follows(const follower& other) const noexcept {
      return *this == other || (type == kind::legacy_stream && other.type == kind::plain_stream) ||
             (type == kind::plain_stream && other.type == kind::legacy_stream);
    }

    unsigned long long id;
    kind type;
  };

  struct access {
    [[nodiscard]] bool conflicts_with(const access& other) const noexcept {
      return elements.life.number == other.elements.life.number && (is_hidden || other.is_hidden) &&
             (elements.may_write || other.elements.may_write) && overlap(elements, other.elements);
    }
    [[nodiscard]] bool is_same_as(const access& other) const noexcept {
      const view_mark& a = elements;
      const view_mark& b = other.elements;
      return a.life.number == b.life.number && a.first == b.first && a.run_bytes == b.run_bytes &&
             a.runs == b.runs && a.may_write == b.may_write && is_hidden == other.is_hidden;
    }

    view_mark elements;
    bool is_hidden = false;
  };

  struct use {
    /// The caller is about to put work on `next`, so if that follows, others may follow through it.
    bool is_followed_by(const follower& next) {
      const bool follows = std::any_of(followers.begin(), followers.end(),
                                       [&](const follower& each) { return next.follows(each); });
      if (follows) set(next, true);
      return follows;
    }

    void set(const follower& who, bool follows) {
      const auto known = std::find(followers.begin(), followers.end(), who);
      if (follows && known == followers.end()) {
        followers.push_back(who);
      } else if (!follows && known != followers.end()) {
        followers.erase(known);
      }
    }

    access what;
    const char* call = nullptr;
    fence end;
    /// The first is the stream of the use itself.
    std::vector<follower> followers;
  };

  static const char* name_of_call() noexcept {
    const named_call* const call = this_thread().call;
    return call != nullptr ? call->span().name : "change to a container";
  }

  /// What the thread's call is sure to reach. Of an iterator, that is its first byte alone.
  static std::vector<access> accesses_of(const operand_list* operands) {
    const argument_marks* const marks = this_thread().arguments;
    std::vector<access> found;
    const auto holds_life = [](const block_life& life) {
      return [&life](const view_mark& each) { return each.life.number == life.number; };
    };
    for (std::size_t i = 0; operands != nullptr && i < operands->size(); ++i) {
      const operand& used = operands->begin()[i];
      const block_record* const block = find_block(used.inside(), false);
      if (block == nullptr || block->life == 0) continue;
      view_mark elements{0, used.inside(), 1, 1, 0, {block->life, 0}};
      for (std::size_t k = 0; marks != nullptr && k < marks->shown.size(); ++k) {
        if (marks->shown[k].first == elements.first) elements = marks->shown[k];
      }
      elements.may_write = used.may_be_written;
      found.push_back({elements, false});
    }
    for (std::size_t k = 0; marks != nullptr && k < marks->hidden.size(); ++k) {
      // A container that is an argument as well is ordered by the call.
      const view_mark& each = marks->hidden[k];
      if (std::none_of(marks->shown.begin(), marks->shown.end(), holds_life(each.life)))
        found.push_back({each, true});
    }
    return found;
  }

  std::mutex mutex_;
  std::vector<use> uses_;
  std::size_t next_sweep_ = 32;
};

GPUCONTAINERS_DETAIL_COLD_BODY void argument_marks::find_in(const void* object, std::size_t bytes,
                                                            bool is_hidden) {
  for (std::size_t at = 0; at + sizeof(view_mark) <= bytes; at += alignof(view_mark)) {
    const char* const place = static_cast<const char*>(object) + at;
    if (std::memcmp(place, &view_mark::expected_signature, sizeof(std::uint64_t)) != 0) continue;
    view_mark mark;
    std::memcpy(static_cast<void*>(&mark), place, sizeof mark);
    // A stale view is harmless until it is used, and a kernel then traps.
    const block_record* const block = find_block(mark.first, false);
    if (block != nullptr && block->life == mark.life.number)
      (is_hidden ? hidden : shown).push_back(mark);
  }
}

GPUCONTAINERS_DETAIL_COLD_BODY void note_own_write(const stream_info& on,
                                                   const view_mark& elements) {
  if (backend::device_is_host || !on.is_ordered || elements.signature == 0) return;
  const device_guard guard(on.find_device());
  static_cast<unfinished_uses*>(this_process().checked_uses.find())->add(on, elements, false);
}

GPUCONTAINERS_RUNTIME_END
