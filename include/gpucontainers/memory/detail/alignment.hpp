// Alignments beyond what CUDA's allocations promise.
#pragma once

#include <gpucontainers/memory/detail/address_table.hpp>
#include <gpucontainers/runtime/detail/backend.hpp>
#include <gpucontainers/runtime/detail/utility.hpp>

#include <cstddef>
#include <cstdint>
#include <stdexcept>

namespace gpucontainers::detail {

inline void check_request(std::size_t bytes, std::size_t alignment) {
  if (alignment == 0 || (alignment & (alignment - 1)) != 0) {
    throw_error<std::invalid_argument>("alignment %zu is not a power of two", alignment);
  }
  checked_bytes<unsigned char>(bytes);
}

/// The size of a block that holds `bytes` at `alignment` wherever it starts.
constexpr std::size_t padded_bytes(std::size_t bytes, std::size_t alignment) noexcept {
  return alignment <= backend::allocation_alignment
             ? bytes
             : bytes + alignment - backend::allocation_alignment;
}

inline void* first_aligned(void* block, std::size_t alignment) noexcept {
  const auto address = reinterpret_cast<std::uintptr_t>(block);
  return static_cast<char*>(block) + (round_up(address, alignment) - address);
}

/// The starts of over-aligned blocks. They are kept on the host, since reading a header out of
/// device memory would have to wait for the stream.
class GPUCONTAINERS_DETAIL_SHARED block_starts {
 public:
  /// The first address in `block` with that alignment.
  static void* align(void* block, std::size_t alignment) {
    return alignment <= backend::allocation_alignment ? block : add(block, alignment);
  }

  /// Undoes `align`.
  static void* take(void* aligned, std::size_t alignment) {
    return alignment <= backend::allocation_alignment ? aligned : remove(aligned);
  }

 private:
  struct entry : table_entry {
    void* start;
  };

  GPUCONTAINERS_DETAIL_COLD static void* add(void* block, std::size_t alignment) {
    void* const aligned = first_aligned(block, alignment);
    table.add(new entry{{aligned}, block});
    return aligned;
  }

  GPUCONTAINERS_DETAIL_COLD static void* remove(void* aligned) {
    const auto* const found =
        static_cast<entry*>(table.take(aligned, [](const table_entry&) { return true; }));
    if (found == nullptr) {
      throw_error<std::invalid_argument>("%p was not allocated with that alignment", aligned);
    }
    void* const start = found->start;
    delete found;
    return start;
  }

  static inline address_table table;
};

}  // namespace gpucontainers::detail
