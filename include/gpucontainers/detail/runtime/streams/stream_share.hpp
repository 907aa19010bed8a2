// A container's share in the ownership of a `stream`.
#pragma once

#include <gpucontainers/detail/runtime/streams/queue.hpp>

#include <utility>

GPUCONTAINERS_DETAIL_BEGIN

/// Keeps the handle of a queue alive if it is a `stream`'s, and tells what has become of that
/// `stream` since the share was taken.
class stream_share {
 public:
  stream_share() = default;
  explicit stream_share(const queue& on) noexcept
      : record_(on.record != 0 ? stream_record::share(on.record, on.handle) : nullptr),
        moves_(record_ != nullptr ? record_->moves.load() : 0) {}
  /// Needs no look-up, and so works in any DLL.
  stream_share(const stream_share& other) noexcept
      : record_(other.record_ != nullptr && other.record_->try_share() ? other.record_ : nullptr),
        moves_(record_ != nullptr ? record_->moves.load() : 0) {}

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

GPUCONTAINERS_DETAIL_END
