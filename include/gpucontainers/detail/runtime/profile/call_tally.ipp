// What the profile counts of calls and waits, and the advice that follows from it.
#pragma once

#include <gpucontainers/detail/runtime/labels.hpp>
#include <gpucontainers/detail/runtime/thresholds.hpp>

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>

GPUCONTAINERS_RUNTIME_BEGIN

/// The caller locks. Times are in nanoseconds.
class call_tally {
 public:
  GPUCONTAINERS_DETAIL_COLD void add_call(const trace_span& call, const open_label* scope) {
    ++calls_;
    if (call.reason == wait_reason::none) ++queued_calls_;
    if (call.subject == call_subject::one_element) ++place_of(call.name, scope).elements;
  }

  /// `cause` is the call that waited, or else the wait itself. A free by the driver adds its time
  /// to the wait that came before it, and so `is_counted` is false.
  GPUCONTAINERS_DETAIL_COLD void add_wait(const trace_span& cause, const open_label* scope,
                                          std::int64_t length, bool is_counted) {
    place& where = place_of(cause.name, scope);
    where.waited += length;
    where.remedy = remedy_for(cause);
    waited_ += length;
    if (!is_counted) return;
    ++where.waits;
    ++waits_;
    if (cause.subject == call_subject::one_element) return;
    if (cause.reason == wait_reason::result) {
      ++results_;
    } else if (cause.reason == wait_reason::blocking_call || cause.reason == wait_reason::free) {
      ++(cause.subject == call_subject::thrust_alone ? blocking_without_containers_ : blocking_);
    }
  }

  [[nodiscard]] GPUCONTAINERS_DETAIL_COLD std::string waits_summary() const {
    std::string text = formatted("  There were %zu calls, and %zu waits that took %.1f ms.\n",
                                 calls_, waits_, milliseconds(waited_));
    const entry* longest[3] = {};
    for (const entry& each : places_) {
      const entry* next = each.second.waited != 0 ? &each : nullptr;
      for (const entry*& kept : longest) {
        if (next != nullptr && (kept == nullptr || next->second.waited > kept->second.waited))
          std::swap(next, kept);
      }
    }
    for (const entry* each : longest) {
      if (each == nullptr) break;
      text += formatted("  %9.1f ms in %zu waits: %s. %s\n", milliseconds(each->second.waited),
                        each->second.waits, printable(each->first).c_str(), each->second.remedy);
    }
    return text;
  }

  [[nodiscard]] GPUCONTAINERS_DETAIL_COLD std::string advice() const {
    std::string text;
    const entry* busiest = nullptr;
    std::size_t elements = 0;
    for (const entry& each : places_) {
      elements += each.second.elements;
      if (busiest == nullptr || each.second.elements > busiest->second.elements) busiest = &each;
    }
    if (elements >= few_calls) {
      text = formatted("  The host moved %zu single elements, %zu of them in %s. %s\n", elements,
                       busiest->second.elements, printable(busiest->first).c_str(), copy_whole);
    }
    // Each wait that goes saves about the same time, and a graph saves a quarter of that on a call.
    const struct {
      std::size_t saved;
      std::size_t count;
      const char* step;
      const char* counted;
    } steps[] = {
        {blocking_without_containers_, blocking_without_containers_,
         R"("Change the type", and then "Add a scope")", "calls over other memory blocked"},
        {blocking_, blocking_, "\"Add a scope\"", "calls and frees blocked"},
        {results_, results_, "\"Keep results on the device\"", "calls fetched a result"},
        {queued_calls_ / 4, queued_calls_, "\"Capture a graph\"", "calls were queued one by one"}};
    const auto* best = steps;
    for (const auto& each : steps) best = each.saved > best->saved ? &each : best;
    if (best->count < few_calls) return text + "  No step of the tutorial would gain much.\n";
    return text + formatted("  The step of the tutorial that would gain most is %s: %zu %s.\n",
                            best->step, best->count, best->counted);
  }

 private:
  /// One kind of call under one label.
  struct place {
    std::size_t waits = 0;
    std::int64_t waited = 0;
    std::size_t elements = 0;
    const char* remedy = "";
  };
  using entry = std::pair<const std::string, place>;

  static constexpr std::size_t few_calls = 50;
  static constexpr const char* copy_whole = "Move them together, by gc::to_host or gc::copy.";

  static double milliseconds(std::int64_t time) noexcept { return static_cast<double>(time) / 1e6; }

  static const char* remedy_for(const trace_span& cause) noexcept {
    if (cause.subject == call_subject::one_element) return copy_whole;
    switch (cause.reason) {
      case wait_reason::blocking_call:
        return cause.subject == call_subject::thrust_alone
                   ? "Queue it: use gc::device_vector in a gc::stream_scope, or a nosync policy."
                   : "Queue it: open a gc::stream_scope, or name a stream.";
      case wait_reason::result:
        return "Leave the result on the device, with an _into call.";
      case wait_reason::transfer:
        return "Queue it earlier, through a gc::pinned_vector on a stream.";
      case wait_reason::free:
        return "Keep the container, or free it in a gc::stream_scope or on a stream.";
      case wait_reason::request:
        return "Wait less often, or order the streams by gc::order.";
      default:
        return "It ran short of memory or of staging blocks, or copied pageable memory.";
    }
  }

  /// Once there are many places, a new one goes by its call alone.
  GPUCONTAINERS_DETAIL_OUTLINED place& place_of(const char* call, const open_label* scope) {
    key_ = call;
    if (scope != nullptr) key_.append(" under \"").append(scope->name.text()).append("\"");
    if (places_.size() >= threshold::remembered_labels && places_.count(key_) == 0) key_ = call;
    return places_[key_];
  }

  std::map<std::string, place> places_;
  std::string key_;
  std::size_t calls_ = 0;
  std::size_t queued_calls_ = 0;
  std::size_t waits_ = 0;
  std::int64_t waited_ = 0;
  std::size_t results_ = 0;
  std::size_t blocking_ = 0;
  std::size_t blocking_without_containers_ = 0;
};

GPUCONTAINERS_RUNTIME_END
