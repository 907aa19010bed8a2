// The settings of pageable transfers.
#pragma once

#include <gpucontainers/detail/memory/staged_transfer.hpp>

#include <stdexcept>

GPUCONTAINERS_NAMESPACE_BEGIN

/// The most threads that one large pageable transfer uses; below two, it is left to the driver.
/// Until it is set, it is three quarters of the cores that the calling thread may use, from 4 to
/// 12, or 0 if those are fewer than four. Never throws or waits.
inline unsigned transfer_threads() noexcept { return detail::staged_transfer::wanted_threads(); }

/// Sets `transfer_threads()` for the whole process. Each thread pins 4 MiB. Throws
/// `std::invalid_argument` above 16. Never waits.
inline void set_transfer_threads(unsigned count) {
  if (count > detail::staged_transfer::most_threads) {
    detail::throw_error<std::invalid_argument>("%u transfer threads exceed the limit of %u", count,
                                               detail::staged_transfer::most_threads);
  }
  detail::this_process().transfer_threads = static_cast<int>(count);
}

/// Unpins the staging blocks that no call is using. Waits for the uploads queued from them, and may
/// wait for the device. Throws `cuda_error`.
inline void release_staging_memory() {
  for (unsigned i = 0; i < detail::staging_block::count; ++i)
    detail::staging_block::at(i).release();
}

GPUCONTAINERS_NAMESPACE_END
