// The ring of pinned blocks that pageable memory passes through.
#pragma once

#include <gpucontainers/detail/runtime/fence.hpp>
#include <gpucontainers/detail/runtime/thresholds.hpp>

#include <cstddef>
#include <cstdint>

GPUCONTAINERS_RUNTIME_BEGIN

inline constexpr unsigned staging_block_count = 32;
inline constexpr std::size_t staging_alignment = 64;

class staging_block;

/// Room in a staging block for copies on one stream, which must not be in a capture.
class staging_lease {
 public:
  staging_lease() = default;
  staging_lease(const staging_lease&) = delete;
  staging_lease& operator=(const staging_lease&) = delete;
  ~staging_lease();

  /// Never waits. False if no block has room.
  bool try_take(const stream_info& on, std::size_t bytes);

  [[nodiscard]] char* data() const noexcept { return data_; }

  /// The block's place in the ring. No other lease has it meanwhile.
  [[nodiscard]] unsigned number() const noexcept { return number_; }

  /// Keeps the room from reuse until the work now in the stream is done, if need be by a wait.
  void hold_for(const stream_info& on) { end_of_copies_->set(on, stream_id_); }

  /// Waits for what `hold_for` covered.
  void wait() const { end_of_copies_->wait(); }

 private:
  staging_block* block_ = nullptr;
  fence* end_of_copies_ = nullptr;
  char* data_ = nullptr;
  unsigned number_ = 0;
  unsigned long long stream_id_ = fence::no_stream;
};

enum class direction : std::uint8_t { to_device, to_host };

/// What a download's workers do with each chunk, in place of a plain copy.
struct chunk_unpacker {
  /// Each chunk but the last is a multiple of this.
  std::size_t unit_bytes = 1;
  void (*unpack)(const void* context, const char* chunk, std::size_t offset,
                 std::size_t bytes) = nullptr;
  const void* context = nullptr;

  /// Refers to `work(chunk, offset, bytes)`, which several threads call at once.
  template <class Work>
  static chunk_unpacker of(std::size_t unit_bytes, const Work& work) noexcept {
    const auto call = [](const void* self, const char* chunk, std::size_t offset,
                         std::size_t bytes) {
      (*static_cast<const Work*>(self))(chunk, offset, bytes);
    };
    return {unit_bytes, call, &work};
  }
};

/// Copies between pageable and device memory on several threads, behind the stream's work, and
/// waits. False where that would not beat the driver. A download throws the first exception of its
/// `unpacker`.
bool try_staged_transfer(const stream_info& on, direction way, void* to, const void* from,
                         std::size_t bytes, const chunk_unpacker& unpacker = {});

/// See `transfer_threads`, `set_transfer_threads` and `release_staging_memory`.
unsigned staging_threads() noexcept;
void set_staging_threads(unsigned count);
void release_staging_blocks();

GPUCONTAINERS_RUNTIME_END
