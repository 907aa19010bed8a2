// Copying many separate runs between two arrays, as one side of a mirror to the other.
#pragma once

#include <gpucontainers/detail/core/copies/gather.hpp>
#include <gpucontainers/detail/runtime/streams/run_call.hpp>

#include <cstddef>
#include <cstring>
#include <utility>
#include <vector>

GPUCONTAINERS_DETAIL_BEGIN
inline namespace GPUCONTAINERS_DETAIL_BUILD {

/// Bytes at the same offset in both arrays.
struct byte_run {
  std::size_t offset;
  std::size_t bytes;
};

/// What a kernel needs to move one run.
struct placed_run {
  char* to;
  const char* from;
  std::size_t bytes;
};

template <class Unit>
struct scatter_runs {
  static constexpr std::size_t lanes = 32;

  GPUCONTAINERS_DETAIL_KERNEL_CODE void operator()(std::size_t thread) const {
    const placed_run run = runs[thread / lanes];
    for (std::size_t at = thread % lanes * sizeof(Unit); at < run.bytes;
         at += lanes * sizeof(Unit)) {
      *reinterpret_cast<Unit*>(run.to + at) = *reinterpret_cast<const Unit*>(run.from + at);
    }
  }

  const placed_run* runs;
};

/// Lists short runs in one staging block, with their bytes if those are pageable, and queues a
/// kernel that uploads them. Returns how many it took: none if they are few or no block is free.
template <class Unit, memory_space From>
std::size_t try_scatter(const bound_stream& on, char* to, const char* from, const byte_run* runs,
                        std::size_t count) {
  constexpr bool stages_bytes = From == memory_space::pageable;
  std::size_t taken = 0;
  std::size_t room = 0;
  for (; taken < count && runs[taken].bytes <= threshold::short_run_bytes; ++taken) {
    const std::size_t needed = sizeof(placed_run) + (stages_bytes ? runs[taken].bytes : 0);
    if (room + needed > threshold::staging_block_bytes) break;
    room += needed;
  }
  staging_lease lease;
  if (taken < threshold::many_runs || !lease.try_take(on, room)) return 0;
  const auto* const block = static_cast<const char*>(backend::device_address(lease.data()));
  if (From == memory_space::pinned) from = static_cast<const char*>(backend::device_address(from));
  std::size_t moved = 0;
  for (std::size_t i = 0; i < taken; moved += runs[i++].bytes) {
    placed_run placed{to + runs[i].offset, from + runs[i].offset, runs[i].bytes};
    if (stages_bytes) {
      const std::size_t staged = taken * sizeof placed + moved;
      std::memcpy(lease.data() + staged, std::exchange(placed.from, block + staged), placed.bytes);
    }
    std::memcpy(lease.data() + i * sizeof placed, &placed, sizeof placed);
  }
  using body = scatter_runs<Unit>;
  detail::for_each_index<1>(on, taken * body::lanes,
                            body{reinterpret_cast<const placed_run*>(block)});
  count_transfer(moved);
  lease.hold_for(on);
  return taken;
}

/// Without a kernel, one call for all the runs takes a fifth of the time of one for each.
inline bool try_batch(const bound_stream& on, char* to, const char* from,
                      const std::vector<byte_run>& runs) {
  if (runs.size() < threshold::many_runs) return false;
  std::vector<void*> targets;
  std::vector<const void*> sources;
  std::vector<std::size_t> sizes;
  for (const byte_run& run : runs) {
    targets.push_back(to + run.offset);
    sources.push_back(from + run.offset);
    sizes.push_back(run.bytes);
  }
  // The call refuses the legacy stream. This thread's own follows that one, and is waited for here.
  const bool is_borrowed = !on.is_ordered && on.handle == backend::legacy_stream();
  auto* const stream = is_borrowed ? backend::spare_stream() : on.handle;
  if (!backend::try_copy_batch(targets.data(), sources.data(), sizes.data(), runs.size(), stream)) {
    return false;
  }
  if (is_borrowed) backend::synchronize(stream);
  return true;
}

/// Queues the copies of runs of `T`s. Pageable memory has been read or written when the call ends.
template <memory_space To, memory_space From, class T>
void copy_runs(const bound_stream& on, T* to, const T* from, const std::vector<byte_run>& runs) {
  auto* const target = reinterpret_cast<char*>(to);
  const auto* const source = reinterpret_cast<const char*>(from);
  constexpr bool scatters = has_kernels && To == memory_space::device;
  if constexpr (!scatters && (To == memory_space::pinned || From == memory_space::pinned)) {
    if (try_batch(on, target, source, runs)) return;
  }
  for (std::size_t i = 0; i < runs.size();) {
    if constexpr (scatters) {
      const std::size_t taken = detail::try_scatter<typename bytes_of<T>::unit, From>(
          on, target, source, &runs[i], runs.size() - i);
      i += taken;
      if (taken != 0) continue;
    }
    const byte_run& run = runs[i++];
    copy_flat(on, target + run.offset, To, source + run.offset, From, run.bytes,
              source_life::until_call_ends);
  }
}

}  // namespace GPUCONTAINERS_DETAIL_BUILD
GPUCONTAINERS_DETAIL_END
