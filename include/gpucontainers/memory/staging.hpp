// The settings of pageable transfers.
#pragma once

#include <gpucontainers/detail/runtime/streams/run_call.hpp>

GPUCONTAINERS_NAMESPACE_BEGIN

/// The most threads that one large pageable transfer uses; below two, it is left to the driver.
/// Until it is set, it is three quarters of the cores that the calling thread may use, from 4 to
/// 12, or 0 if those are fewer than four. Never throws or waits.
inline unsigned transfer_threads() noexcept { return detail::staging_threads(); }

/// Sets `transfer_threads()` for the whole process. Each thread pins 4 MiB. Throws
/// `std::invalid_argument` above 16. Never waits.
inline void set_transfer_threads(unsigned count) { detail::set_staging_threads(count); }

/// Unpins the staging blocks that no call is using. Waits for the uploads queued from them, and may
/// wait for the device. Throws `cuda_error`.
inline void release_staging_memory() { detail::release_staging_blocks(); }

GPUCONTAINERS_NAMESPACE_END
