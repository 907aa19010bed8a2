// Showing where the memory is and why the host waits. `report_memory` and `thread_activity` come
// with this header, and every container's header brings it.
#pragma once

#include <gpucontainers/detail/runtime.hpp>

#include <optional>
#include <string_view>

GPUCONTAINERS_NAMESPACE_BEGIN

/// While it lives, it names what this thread allocates and calls, scratch memory too: in
/// `report_memory`, in errors, in the profile and as an NVTX range. A container's own label comes
/// first. Nested scopes join with `/`. It must end in the thread that made it.
///
///     label_scope stage("rebuild");
class label_scope {
 public:
  /// Copies the text; an empty one changes nothing. Throws `std::bad_alloc`. Never waits.
  [[nodiscard]] explicit label_scope(std::string_view text) : open_(detail::nested_label(text)) {
    if (text.empty()) return;
    shown_ = detail::printable(open_.name.text());
    range_.emplace(detail::trace_span{detail::span_kind::label, shown_.c_str()});
  }
  label_scope(const label_scope&) = delete;
  label_scope& operator=(const label_scope&) = delete;
  /// Never throws or waits.
  ~label_scope() = default;

 private:
  detail::open_label open_;
  std::string shown_;
  std::optional<detail::traced> range_;
};

/// While it lives, a call of the library's or of Thrust's that would make this thread wait throws
/// `std::logic_error` before it has changed anything. A wait in a destructor or a `noexcept`
/// member, or one that proves necessary midway, goes ahead; `check()` then throws for it, or else
/// the thread's next call that queues work or waits. It must end in the thread that made it.
///
///     no_wait_scope hot_loop;
class no_wait_scope {
 public:
  /// Never throws or waits.
  [[nodiscard]] no_wait_scope() noexcept { ++count_; }
  no_wait_scope(const no_wait_scope&) = delete;
  no_wait_scope& operator=(const no_wait_scope&) = delete;
  /// Never throws or waits.
  ~no_wait_scope() { --count_; }

  /// Throws `std::logic_error`, once, if a wait has gone ahead. Never waits.
  void check() const {  // NOLINT(readability-convert-member-functions-to-static)
    detail::report_missed_wait();
  }

 private:
  unsigned& count_ = detail::this_thread().no_wait_scopes;
};

GPUCONTAINERS_NAMESPACE_END
