// The transfers of a mirror that may still be using its host side.
#pragma once

#include <gpucontainers/detail/runtime/streams/run_call.hpp>

#include <algorithm>
#include <cstddef>
#include <vector>

GPUCONTAINERS_DETAIL_BEGIN

/// Entries are in the order in which they finish, so waiting for one retires all before it.
class transfer_log {
 public:
  /// Notes that the work now in `stream` moves elements within `[first, last)`.
  void add(stream_ref stream, direction way, std::size_t first, std::size_t last) {
    constexpr std::size_t most_entries = 32;
    entry latest{first, last, way == direction::to_host, fence(info_of(stream))};
    if (entries_.size() == most_entries) {
      // The second oldest stands in for the oldest, which at worst makes a wait longer.
      entry& second = entries_[1];
      second.first = (std::min)(second.first, entries_[0].first);
      second.last = (std::max)(second.last, entries_[0].last);
      second.writes_host = second.writes_host || entries_[0].writes_host;
      entries_.erase(entries_.begin());
    }
    entries_.push_back(std::move(latest));
  }

  /// Waits for the downloads into `[first, last)` and, for a writer, the uploads from it. Returns
  /// whether there were any.
  bool wait_for(std::size_t first, std::size_t last, bool will_write) {
    const auto latest = std::find_if(entries_.rbegin(), entries_.rend(), [&](const entry& each) {
      return each.first < last && first < each.last && (will_write || each.writes_host);
    });
    if (latest == entries_.rend()) return false;
    latest->done.refuse_wait("a mirror's host access");
    latest->done.wait();
    entries_.erase(entries_.begin(), latest.base());
    return true;
  }

 private:
  struct entry {
    std::size_t first;
    std::size_t last;
    bool writes_host;
    fence done;
  };

  std::vector<entry> entries_;
};

GPUCONTAINERS_DETAIL_END
