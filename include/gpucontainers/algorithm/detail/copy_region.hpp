// Copying the bytes of strided regions. The queue's device must be current.
#pragma once

#include <gpucontainers/algorithm/detail/region.hpp>
#include <gpucontainers/memory/detail/scratch.hpp>
#include <gpucontainers/memory/detail/transfer.hpp>

#include <algorithm>
#include <cstddef>
#include <cstring>

namespace gpucontainers::detail {

inline void copy_sheet(const queue& on, const sheet& to, const sheet& from) {
  backend::copy_rows(to.first, to.pitch, from.first, from.pitch, to.width, to.height, on.handle);
}

/// Large pageable rows are packed on the device, so that they cross the link by the staged route.
inline bool try_staged_sheet(const queue& on, direction way, const sheet& host,
                             const sheet& device) {
  const auto transfer = [&](char* on_device, char* on_host, std::size_t bytes) {
    way == direction::to_device ? upload(on, on_device, on_host, bytes)
                                : download(on, on_host, on_device, bytes);
  };
  if (host.height == 1 || host.width >= staged_transfer::least_bytes(way)) {
    for (std::size_t row = 0; row < host.height; ++row) {
      transfer(device.first + row * device.pitch, host.first + row * host.pitch, host.width);
    }
    return true;
  }
  if (host.pitch != host.width || host.width * host.height < staged_transfer::least_bytes(way))
    return false;
  const std::size_t band = std::min(threshold::band_bytes / host.width, host.height);
  const device_scratch<char> spare(on, band * host.width);
  for_each_chunk(host.height, band, [&](std::size_t row, std::size_t height) {
    const sheet packed{spare.get(), host.width, host.width, height};
    const sheet padded{device.first + row * device.pitch, device.pitch, host.width, height};
    if (way == direction::to_host) copy_sheet(on, packed, padded);
    transfer(packed.first, host.first + row * host.pitch, height * host.width);
    if (way == direction::to_device) copy_sheet(on, padded, packed);
  });
  return true;
}

/// Copies between unified regions, at least one of which is not pageable. It is queued, except
/// that pageable memory has been read or written when it returns.
template <memory_space To, memory_space From>
void copy_region(const queue& on, const region& to, const region& from) {
  constexpr bool is_upload = From == memory_space::pageable;
  if constexpr (!is_upload && To != memory_space::pageable) {
    for_each_sheet([&](const sheet& a, const sheet& b) { copy_sheet(on, a, b); }, to, from);
  } else {
    backend::refuse_capture(on.handle, "a copy of pageable memory");
    bool is_pending = false;
    const rollback drain([&] {
      if (is_pending) backend::synchronize(on.handle);
    });
    const auto transfer = [&](const sheet& a, const sheet& b) {
      if (is_upload ? try_staged_sheet(on, direction::to_device, b, a)
                    : try_staged_sheet(on, direction::to_host, a, b)) {
        return;
      }
      is_pending = true;
      copy_sheet(on, a, b);
    };
    for_each_sheet(transfer, to, from);
    if (std::exchange(is_pending, false)) backend::synchronize(on.handle);
  }
}

/// Copies any run of a grid's cells to consecutive elements in `Space`.
template <memory_space Space, class It>
void pack_cells(const queue& on, value_type_of<It>* to, const It& from, std::size_t count) {
  for_each_region(from, count, [&](const region& part, std::size_t offset) {
    std::array<region, 2> both{*region_of(to + offset, part.shape.size()), part};
    unify(both);
    copy_region<Space, iterator_space<It>>(on, both[0], both[1]);
  });
}

/// Copies consecutive elements in `Space` to any run of a grid's cells.
template <memory_space Space, class It>
void unpack_cells(const queue& on, const It& to, const value_type_of<It>* from, std::size_t count) {
  for_each_region(to, count, [&](const region& part, std::size_t offset) {
    std::array<region, 2> both{part, *region_of(from + offset, part.shape.size())};
    unify(both);
    copy_region<iterator_space<It>, Space>(on, both[0], both[1]);
  });
}

}  // namespace gpucontainers::detail
