// The file of the profile: a JSON array in Chrome's Trace Event Format, which Perfetto opens. The
// format lets the closing bracket be missing, so the file of a program that crashed opens too.
#pragma once

#include <gpucontainers/detail/runtime/labels.hpp>
#include <gpucontainers/detail/runtime/os.hpp>
#include <gpucontainers/detail/runtime/thresholds.hpp>

#include <cerrno>
#include <charconv>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <string_view>

GPUCONTAINERS_RUNTIME_BEGIN

/// The caller locks. Times are in nanoseconds.
class trace_file {
 public:
  /// In `pattern`, `%p` is the process's id, and `%q{NAME}` the environment variable `NAME`.
  GPUCONTAINERS_DETAIL_COLD void open(std::string_view pattern) {
    while (!pattern.empty()) {
      const std::size_t brace = pattern.find('}');
      std::size_t length = 1;
      if (pattern.substr(0, 2) == "%p") {
        path_ += formatted("%lu", process_);
        length = 2;
      } else if (pattern.substr(0, 3) == "%q{" && brace != std::string_view::npos) {
        const char* const value = std::getenv(std::string(pattern.substr(3, brace - 3)).c_str());
        // Without it, the processes of a job would write over each other's file.
        path_ += value != nullptr ? std::string(value) : formatted("%lu", process_);
        length = brace + 1;
      } else {
        path_ += pattern[0];
      }
      pattern.remove_prefix(length);
    }
    file_ = std::fopen(path_.c_str(), "wb");
    if (file_ == nullptr) return give_up();
    // A forked child would write the C library's buffer a second time.
    static_cast<void>(std::setvbuf(file_, nullptr, _IONBF, 0));
    text_ = formatted(R"([{"ph":"M","name":"process_name","pid":%lu,"args":{"name":"%s"}})",
                      process_, "gpucontainers");
    flush();
  }

  /// Whether all has been written so far.
  [[nodiscard]] bool is_sound() const noexcept { return !has_failed_; }
  [[nodiscard]] const std::string& path() const noexcept { return path_; }

  /// The shortest span that is worth its room by now. It rises tenfold with each
  /// `trace_step_bytes`, so that the file of a long run stays small enough to open.
  [[nodiscard]] std::int64_t resolution() const noexcept { return resolution_; }

  GPUCONTAINERS_DETAIL_COLD void add_span(const trace_span& span, unsigned thread,
                                          std::int64_t length) {
    static constexpr const char* categories[] = {"label",    "call",       "wait",
                                                 "transfer", "allocation", "free"};
    if (file_ == nullptr || length < resolution_) return;
    begin_event('X', span.name, span.start);
    text_.append(R"(,"cat":")").append(categories[static_cast<int>(span.kind)]);
    add_number(R"(","tid":)", thread);
    add_time(R"(,"dur":)", length);
    end_event(span.bytes != 0, span.bytes);
  }

  GPUCONTAINERS_DETAIL_COLD void add_count(std::string_view name, std::int64_t time,
                                           std::size_t bytes) {
    if (file_ == nullptr) return;
    begin_event('C', name, time);
    end_event(true, bytes);
  }

  GPUCONTAINERS_DETAIL_COLD void close() {
    text_ += "]\n";
    flush();
    if (file_ != nullptr && std::fclose(std::exchange(file_, nullptr)) != 0) give_up();
  }

 private:
  /// `name` has no control characters.
  GPUCONTAINERS_DETAIL_OUTLINED void begin_event(char phase, std::string_view name,
                                                 std::int64_t time) {
    text_.append(",\n{\"ph\":\"").append(1, phase).append(R"(","name":")");
    for (const char each : name) {
      if (each == '"' || each == '\\') text_ += '\\';
      text_ += each;
    }
    add_number(R"(","pid":)", process_);
    add_time(R"(,"ts":)", time);
  }

  void end_event(bool has_bytes, std::size_t bytes) {
    if (has_bytes) add_number(R"(,"args":{"bytes":)", bytes);
    text_ += has_bytes ? "}}" : "}";
    if (text_.size() >= std::size_t{1} << 16U) flush();
  }

  /// Unlike `printf`, this is quick and follows no locale.
  GPUCONTAINERS_DETAIL_OUTLINED void add_number(std::string_view before, std::uint64_t number) {
    char digits[20];
    const char* const last = std::to_chars(digits, std::end(digits), number).ptr;
    text_.append(before).append(digits, static_cast<std::size_t>(last - digits));
  }

  /// The format counts in microseconds.
  void add_time(std::string_view before, std::int64_t time) {
    add_number(before, static_cast<std::uint64_t>(time / 1000));
    add_number("", static_cast<std::uint64_t>(1000 + time % 1000));
    text_[text_.size() - 4] = '.';
  }

  GPUCONTAINERS_DETAIL_COLD void flush() {
    if (file_ != nullptr && std::fwrite(text_.data(), 1, text_.size(), file_) != text_.size())
      give_up();
    bytes_at_resolution_ += text_.size();
    text_.clear();
    if (bytes_at_resolution_ < threshold::trace_step_bytes) return;
    bytes_at_resolution_ = 0;
    resolution_ = resolution_ == 0 ? 10'000 : 10 * resolution_;
  }

  GPUCONTAINERS_DETAIL_COLD void give_up() {
    const char* const reason = std::strerror(errno);
    static_cast<void>(std::fprintf(
        stderr, "gpucontainers: cannot write the profile to \"%s\" (%s); going on without it\n",
        printable(path_).c_str(), reason));
    if (file_ != nullptr) static_cast<void>(std::fclose(std::exchange(file_, nullptr)));
    has_failed_ = true;
  }

  const unsigned long process_ = os::process_id();
  std::string path_;
  std::FILE* file_ = nullptr;
  bool has_failed_ = false;
  std::string text_;
  std::size_t bytes_at_resolution_ = 0;
  std::int64_t resolution_ = 0;
};

GPUCONTAINERS_RUNTIME_END
