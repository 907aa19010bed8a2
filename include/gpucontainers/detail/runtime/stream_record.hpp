// The shared ownership of a `stream`'s handle.
#pragma once

#include <gpucontainers/detail/runtime/stream_info.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <utility>

GPUCONTAINERS_RUNTIME_BEGIN

/// A handle that lives until its `stream` and the last container on it are gone. Records are
/// numbered, so that a trivially copyable reference can name one, and are never freed, so that a
/// stale number is harmless. Zero is no record.
struct stream_record {
  /// A new stream on the current device, with one share.
  static stream_record* create(bool is_non_blocking);

  /// One more share, unless the last is gone.
  bool try_share() noexcept;
  /// Gives up one share. The last destroys the handle, whose queued work runs to its end.
  void release() noexcept;

  void note_move_from(const void* place) noexcept {
    ++moves;
    moved_from = place;
    assigned_to = nullptr;
  }

  stream_info stream;
  backend::context owner{};
  std::atomic<std::size_t> shares{0};
  stream_record* next_unused = nullptr;

  /// Whether the `stream` object is gone, and only containers hold the handle.
  std::atomic<bool> is_retired{false};
  /// How often the `stream` object has moved, and the object that it last left.
  std::atomic<unsigned> moves{0};
  std::atomic<const void*> moved_from{nullptr};
  /// The object that holds it, if it came there by assignment.
  std::atomic<const void*> assigned_to{nullptr};
};

/// Keeps a handle alive if it is a `stream`'s, and tells what has become of that `stream` since the
/// share was taken.
class stream_share {
 public:
  stream_share() = default;
  explicit stream_share(const stream_info& on) noexcept;
  stream_share(stream_share&& other) noexcept
      : record_(std::exchange(other.record_, nullptr)), moves_(other.moves_) {}
  stream_share& operator=(stream_share&& other) noexcept {
    std::swap(record_, other.record_);
    std::swap(moves_, other.moves_);
    return *this;
  }
  ~stream_share() {
    if (record_ != nullptr) record_->release();
  }

  [[nodiscard]] bool is_retired() const noexcept {
    return record_ != nullptr && record_->is_retired;
  }
  /// The `stream` object that it has last left since the share was taken, or null.
  [[nodiscard]] const void* place_left() const noexcept {
    return record_ != nullptr && record_->moves != moves_ ? record_->moved_from.load() : nullptr;
  }
  /// The `stream` object that it was assigned to and is still in, or null.
  [[nodiscard]] const void* place_taken() const noexcept {
    return record_ != nullptr ? record_->assigned_to.load() : nullptr;
  }

 private:
  stream_record* record_ = nullptr;
  unsigned moves_ = 0;
};

GPUCONTAINERS_RUNTIME_END
