// Every size at which the library, or the driver under it, changes its way. The tests sweep them.
#pragma once

#include <gpucontainers/detail/runtime/utility.hpp>

#include <cstddef>

GPUCONTAINERS_RUNTIME_BEGIN
namespace threshold {

inline constexpr std::size_t kibibyte = std::size_t{1} << 10U;
inline constexpr std::size_t mebibyte = std::size_t{1} << 20U;

/// A stream-ordered write of a value up to this size is a memset for each word.
inline constexpr std::size_t memset_value_bytes = 8;

/// Host temporaries up to this size are on the stack.
inline constexpr std::size_t stack_bytes = 256;

/// The largest value that a capture takes, as memsets.
inline constexpr std::size_t captured_value_bytes = kibibyte;

/// nvcc can take minutes over a kernel that copies a larger value.
inline constexpr std::size_t kernel_value_bytes = kibibyte;

/// Narrower rows cost the driver's 2-D copies more than the link does, unless they are few.
inline constexpr std::size_t wide_row_bytes = 256;
inline constexpr std::size_t few_rows = 256;

/// From this many runs, one kernel moves those up to that size more quickly than a copy for each.
inline constexpr std::size_t many_runs = 8;
inline constexpr std::size_t short_run_bytes = 4 * kibibyte;

/// About so many threads keep a large GPU busy. A caller's function may be costly, so no thread
/// gets a second element unless this many would still have work.
inline constexpr std::size_t filling_threads = std::size_t{1} << 17U;

/// The first and the largest batch of a `batch_inserter`.
inline constexpr std::size_t first_batch_bytes = 4 * kibibyte;
inline constexpr std::size_t largest_batch_bytes = 256 * kibibyte;

/// How much of a fill by copies the CPU writes.
inline constexpr std::size_t fill_seed_bytes = 32 * kibibyte;

/// Up to here the driver copies a pageable source into its command buffer. No code may lean on it.
inline constexpr std::size_t driver_inline_bytes = 64 * kibibyte;

/// Up to here the driver packs `cudaMalloc` blocks into shared pages, in a few microseconds each.
inline constexpr std::size_t small_block_bytes = mebibyte;

/// The largest block that a stream keeps for itself, and the most that it keeps.
inline constexpr std::size_t stream_cached_block_bytes = 32 * mebibyte;
inline constexpr std::size_t stream_cache_bytes = 64 * mebibyte;

/// Until this much has been freed, a wait for a stream does not look at what is idle.
inline constexpr std::size_t little_idle_bytes = 32 * mebibyte;

/// From here a free always asks the driver how much memory is free.
inline constexpr std::size_t fresh_query_bytes = 256 * mebibyte;

/// One pinned staging block, and so the largest upload that is queued without a wait.
inline constexpr std::size_t staging_block_bytes = 2 * mebibyte;

/// What goes through a temporary at once: enough to hide the cost of a copy's launch, little enough
/// to stay in the cache.
inline constexpr std::size_t chunk_bytes = 8 * mebibyte;

/// A fill by copies stops doubling here, so that its source stays in the L2 cache.
inline constexpr std::size_t fill_source_bytes = 12 * mebibyte;

/// The most scratch memory that `insert` and `erase` shift elements through.
inline constexpr std::size_t shift_bytes = 2 * chunk_bytes;

/// From here several threads beat the driver, which is quicker at downloads.
inline constexpr std::size_t staged_upload_bytes = 20 * mebibyte;
inline constexpr std::size_t staged_download_bytes = 24 * mebibyte;

/// They win sooner where the CPU must assign each element of a download.
inline constexpr std::size_t staged_assignment_bytes = 2 * staging_block_bytes;

/// The addresses of a small virtual block once they are scarce.
inline constexpr std::size_t short_range_bytes = 256 * mebibyte;

/// The most device memory that rows are packed in on their way across the link.
inline constexpr std::size_t band_bytes = 256 * mebibyte;

// Thrust's calls.

/// The largest total of a reduction that the library takes on.
inline constexpr std::size_t reduced_value_bytes = 64;

/// What a thread of a transform of small elements writes.
inline constexpr std::size_t transform_pack_bytes = 8;

/// Up to here one block reduces sooner than several could meet. Beyond, there is a block for each
/// so many elements until the device is full. Both are for terms that cost no more than their read.
inline constexpr std::size_t one_block_reduced_elements = 6144;
inline constexpr std::size_t elements_per_reducing_block = 2048;

/// From this many bytes of keys and values, a keyed reduction reads its keys twice, sooner than let
/// its tiles wait for each other.
inline constexpr std::size_t spanned_bytes = 48 * mebibyte;

/// From this many needles, a block's share of them can narrow its search.
inline constexpr std::size_t narrowed_needles = std::size_t{1} << 20U;

/// The most that such a block reads whole, sooner than search it where it lies.
inline constexpr std::size_t streamed_search_bytes = 256 * kibibyte;

/// The keys that one block sorts, and the most that are sorted by merging such tiles. Narrow keys
/// take a radix sort so few passes that it wins sooner.
inline constexpr std::size_t sort_tile_keys = 256;
template <std::size_t KeyBytes>
inline constexpr std::size_t tile_sorted_keys = (KeyBytes == 1   ? 1
                                                 : KeyBytes == 2 ? 256
                                                                 : 512) *
                                                sort_tile_keys;

/// Tuples are packed into one key for the tiles, and from here on. Between, Thrust's merge sort is
/// as quick.
inline constexpr std::size_t packed_radix_keys = 640 * kibibyte;

/// A radix sort moves each value once for each byte of the key. Beyond this many bytes in all,
/// sorting positions and moving each value once is quicker.
inline constexpr std::size_t carried_value_bytes = 64;

/// A merge sort of fewer bytes of wide values takes so few launches that it beats a sort of
/// positions.
inline constexpr std::size_t merged_value_bytes = 512 * kibibyte;

/// From here CUB sorts pairs of four bytes each more quickly if it counts them in 32 bits.
inline constexpr std::size_t short_offset_pairs = std::size_t{1} << 20U;

/// A look at the keys costs a wait. Once the passes move this many bytes in all, that is a
/// twentieth of the sort, should it find nothing to leave out. A smaller sort looks only at
/// 64-bit keys.
inline constexpr std::size_t surveyed_sort_bytes = 256 * mebibyte;
inline constexpr std::size_t first_surveyed_keys = 256;

/// Beyond this many elements, Thrust's own `unique` saves more by reading each once than its extra
/// wait costs.
inline constexpr std::size_t unique_elements = std::size_t{1} << 23U;

// Results that stay on the device.

/// What a thread of a scan takes of each tile: about this many bytes of totals, in an odd number of
/// elements so that the threads' runs start in different banks of shared memory.
inline constexpr std::size_t scanned_bytes = 160;
constexpr unsigned scanned_per_thread(std::size_t state_bytes) {
  if (state_bytes >= scanned_bytes) return 1;
  return static_cast<unsigned>(scanned_bytes / round_up(state_bytes, 4) - 1) | 1U;
}

/// Long rows and columns are split until about so many threads have work, each with at least so
/// many cells. A row of up to `unsplit_line_cells` is one warp's.
inline constexpr std::size_t line_threads = std::size_t{1} << 18U;
inline constexpr std::size_t cells_per_line_thread = 8;
inline constexpr std::size_t unsplit_line_cells = 1024;

// Ragged rows.

/// A row of more values than this is reduced by a warp, and else by a thread.
inline constexpr std::size_t thread_row_values = 32;

/// The fewest values and row ends that one warp reduces, and the most such tiles.
inline constexpr std::size_t least_ragged_tile = 512;
inline constexpr std::size_t most_ragged_tiles = std::size_t{1} << 14U;

/// CUB gives a row to one block. A longer row than this may be sorted by the whole device instead.
inline constexpr std::size_t block_sorted_row = std::size_t{1} << 16U;

/// The search for such a row passes over this many at once if their total is not that long.
inline constexpr std::size_t surveyed_row_group = 128;

// Labels and the profile.

/// From this many labels on, those that are not in use may be forgotten.
inline constexpr std::size_t remembered_labels = 4096;

/// After each so much of a trace, it leaves out more of the short spans.
inline constexpr std::size_t trace_step_bytes = 32 * mebibyte;

}  // namespace threshold
GPUCONTAINERS_RUNTIME_END
