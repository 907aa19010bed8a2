// Labels, and the count of the memory that each one holds.
#pragma once

#include <gpucontainers/detail/runtime/memory_space.hpp>
#include <gpucontainers/detail/runtime/trace.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

GPUCONTAINERS_RUNTIME_BEGIN

struct label_record;

/// The memory of one label in one space, and for device memory on one device: a row of the report.
struct holder {
  /// `blocks` is how many come or go with the bytes.
  void add(std::size_t amount, std::size_t count = 1) noexcept;
  void remove(std::size_t amount, std::size_t count = 1) noexcept;
  /// As `remove`, for a block that should have had another label all along.
  void disown(std::size_t amount) noexcept;

  const label_record& label;
  memory_space space;
  int device;
  holder* next;
  std::atomic<std::size_t> bytes{0};
  std::atomic<std::size_t> blocks{0};
  std::atomic<std::size_t> peak{0};
  /// What `peak` was before it was last reached.
  std::atomic<std::size_t> earlier_peak{0};
};

/// There is one for each text. It lasts as long as it has a user or a block.
struct label_record {
  /// Throws `std::bad_alloc`.
  holder& holder_in(memory_space space, int device);

  std::string text;
  /// Never issued again, so it may outlive the record.
  std::uint32_t number = 0;
  std::atomic<std::size_t> users{0};
  std::atomic<holder*> holders{nullptr};
};

/// Keeps a label alive, or is null.
class label_ref {
 public:
  label_ref() = default;
  /// Null for no text. Throws `std::bad_alloc`.
  explicit label_ref(std::string_view text);
  /// The caller keeps `known` alive meanwhile.
  explicit label_ref(label_record* known) noexcept : record_(known) {
    if (known != nullptr) ++known->users;
  }
  label_ref(const label_ref& other) noexcept : label_ref(other.record_) {}
  label_ref(label_ref&& other) noexcept : record_(std::exchange(other.record_, nullptr)) {}
  label_ref& operator=(label_ref other) noexcept {
    std::swap(record_, other.record_);
    return *this;
  }
  ~label_ref() {
    if (record_ != nullptr) --record_->users;
  }

  [[nodiscard]] label_record* get() const noexcept { return record_; }
  [[nodiscard]] std::string_view text() const noexcept {
    return record_ != nullptr ? std::string_view(record_->text) : std::string_view();
  }

 private:
  label_record* record_ = nullptr;
};

/// A label that the library gives to what has none, and that is made on first use.
class default_label {
 public:
  using signature = const char* (*)() noexcept;

  constexpr explicit default_label(const char* text) noexcept : text_(text) {}
  /// The label is the part of `types()` that is "double" in `sample()`.
  constexpr default_label(signature types, signature sample) noexcept
      : types_(types), sample_(sample) {}

  /// Throws `std::bad_alloc`, as the next does.
  label_record& record();
  /// `own` if there is one, or else that of the thread's scope, or else this.
  label_record& unless(label_record* own);

 private:
  const char* text_ = nullptr;
  signature types_ = nullptr;
  signature sample_ = nullptr;
  std::atomic<label_record*> record_{nullptr};
};

/// Spells the types out, among other text, and needs no RTTI.
template <class... Ts>
const char* signature_with() noexcept {
#ifdef _MSC_VER
  return __FUNCSIG__;
#else
  return __PRETTY_FUNCTION__;
#endif
}

/// What an unlabelled block of these elements goes by. The library's own types specialise it.
template <class... Ts>
inline default_label elements_label{signature_with<Ts...>, signature_with<double>};

/// Names what its thread allocates while it lives. A null label changes nothing.
class open_label {
 public:
  explicit open_label(label_ref label) noexcept;
  open_label(const open_label&) = delete;
  open_label& operator=(const open_label&) = delete;
  ~open_label();

  label_ref name;
  open_label* outer = nullptr;
};

/// `text` behind the label of the thread's scope and a slash. Throws `std::bad_alloc`.
label_ref nested_label(std::string_view text);

/// The text on one line and in UTF-8, with control characters and stray bytes as `\xNN`.
std::string printable(std::string_view text);

/// ` ("text")` for the end of a message, or nothing if there is no text or no such label any more.
std::string label_in_message(std::string_view text);
std::string label_in_message(std::uint32_t number);

/// Such as "1.5 GiB".
std::string bytes_as_text(std::size_t bytes);

/// Throws `out_of_memory`, which names the largest holders of that memory. `limit` is the pool's,
/// if that is what stood in the way.
[[noreturn]] void fail_for_memory(memory_space space, std::size_t requested, std::size_t available,
                                  int device, const std::size_t* limit = nullptr);

GPUCONTAINERS_RUNTIME_END
