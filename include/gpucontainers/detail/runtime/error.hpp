// The library's exceptions.
#pragma once

#include <gpucontainers/detail/runtime/utility.hpp>

#include <cstdarg>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <new>
#include <stdexcept>
#include <string>
#include <system_error>

GPUCONTAINERS_RUNTIME_BEGIN
const std::error_category& shared_error_category() noexcept;
GPUCONTAINERS_RUNTIME_END

// They are the same types whatever a file's settings.
namespace gpucontainers {

/// The category of `cuda_error::code()`; its values are those of `cudaError_t`. Never waits.
inline const std::error_category& cuda_category() noexcept {
  return detail_runtime::shared_error_category();
}

/// A CUDA call failed. `code().value()` is the `cudaError_t`; `what()` names the call.
///
///     try { v.synchronize(); } catch (const cuda_error& error) { log(error.what()); }
class GPUCONTAINERS_DETAIL_SHARED cuda_error : public std::system_error {
 public:
  /// Throws `std::bad_alloc` if the message cannot be stored. Never waits.
  GPUCONTAINERS_DETAIL_COLD cuda_error(int status, const char* call)
      : std::system_error(status, cuda_category(), call) {}
};

/// An allocation failed, even after waiting for the device and trimming the pool, or it would pass
/// the pool's memory limit. `what()` names the largest holders. No member throws or waits.
///
///     try { v.reserve(n); } catch (const out_of_memory& error) { log(error.free_bytes()); }
class GPUCONTAINERS_DETAIL_SHARED out_of_memory : public std::bad_alloc {
 public:
  /// `kind` names the memory, such as "device", and `more` ends the message.
  out_of_memory(const char* kind, std::size_t requested, std::size_t available, int device,
                const char* more = "") noexcept
      : requested_(requested), available_(available), device_(device) {
    static_cast<void>(std::snprintf(
        message_, sizeof message_,
        "gpucontainers: out of %s memory: asked for %zu bytes with %zu bytes free (device %d)%s",
        kind, requested, available, device, more));
  }

  [[nodiscard]] const char* what() const noexcept override { return message_; }
  /// The size of the request that failed.
  [[nodiscard]] std::size_t requested_bytes() const noexcept { return requested_; }
  /// What was free of that kind of memory just afterwards, or what the limit left.
  [[nodiscard]] std::size_t free_bytes() const noexcept { return available_; }
  /// The device that was asked.
  [[nodiscard]] int device() const noexcept { return device_; }

 private:
  std::size_t requested_;
  std::size_t available_;
  int device_;
  char message_[512] = {};
};

/// Kernels appended more than a vector had room for, or a result was computed from such a vector.
/// For a bounded or ragged vector, any call that waits for its stream may throw this.
///
///     try { append_on_device(v, launch); }
///     catch (const append_overflow& e) { v.reserve(e.needed()); }
class GPUCONTAINERS_DETAIL_SHARED append_overflow : public std::length_error {
 public:
  /// `more` ends the message. Throws `std::bad_alloc` if that cannot be stored. Never waits.
  append_overflow(std::size_t needed, std::size_t capacity, const char* more = "")
      : std::length_error("gpucontainers: appending needs a capacity of " + std::to_string(needed) +
                          " but the vector has " + std::to_string(capacity) + more),
        needed_(needed) {}

  /// The capacity that would have held everything. Never throws or waits.
  [[nodiscard]] std::size_t needed() const noexcept { return needed_; }

 private:
  std::size_t needed_;
};

}  // namespace gpucontainers

GPUCONTAINERS_RUNTIME_BEGIN

GPUCONTAINERS_DETAIL_COLD inline std::string formatted_list(const char* format,
                                                            std::va_list values) {
  std::va_list again;
  va_copy(again, values);
  std::string text(static_cast<std::size_t>(std::vsnprintf(nullptr, 0, format, again)), ' ');
  va_end(again);
  static_cast<void>(std::vsnprintf(text.data(), text.size() + 1, format, values));
  return text;
}

// NOLINTBEGIN(modernize-avoid-variadic-functions): they let the compiler check the format

/// What `printf` would print.
GPUCONTAINERS_DETAIL_TAKES_FORMAT GPUCONTAINERS_DETAIL_COLD inline std::string formatted(
    const char* format, ...) {
  std::va_list values;
  va_start(values, format);
  std::string text = detail::formatted_list(format, values);
  va_end(values);
  return text;
}

/// Throws an `Error` whose message is the library's name and a `printf` format.
template <class Error>
[[noreturn]] GPUCONTAINERS_DETAIL_TAKES_FORMAT GPUCONTAINERS_DETAIL_COLD void throw_error(
    const char* format, ...) {
  std::va_list values;
  va_start(values, format);
  std::string message = detail::formatted_list(format, values);
  va_end(values);
  throw Error(message.insert(0, "gpucontainers: "));
}

// NOLINTEND(modernize-avoid-variadic-functions)

[[noreturn]] inline void throw_too_long(std::size_t count, std::size_t limit) {
  throw_error<std::length_error>("%zu elements exceed the limit of %zu", count, limit);
}

template <class T>
std::size_t checked_bytes(std::size_t count) {
  if (count > max_elements<T>) detail::throw_too_long(count, max_elements<T>);
  return count * sizeof(T);
}

inline std::size_t checked_product(std::size_t a, std::size_t b) {
  if (b == 0 || a <= max_elements<char> / b) return a * b;
  throw_error<std::length_error>("a size of %zu x %zu overflows", a, b);
}

inline void check_index(std::size_t index, std::size_t size) {
  if (index < size) return;
  throw_error<std::out_of_range>("index %zu is out of range for size %zu", index, size);
}

inline void check_slice(std::size_t offset, std::size_t count, std::size_t size) {
  if (offset <= size && count <= size - offset) return;
  throw_error<std::out_of_range>("a slice of %zu at offset %zu is out of range for size %zu", count,
                                 offset, size);
}

GPUCONTAINERS_RUNTIME_END
