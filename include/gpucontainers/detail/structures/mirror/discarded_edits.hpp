// What an overwrite access has discarded, for as long as its statement lasts.
//
// C++ may evaluate the arguments of `f(m.device_read(), m.device_overwrite())` in either order. A
// read that comes second cannot fetch what was discarded, since the range may have been written by
// then. It puts the discarded values back in force, and throws.
#pragma once

#include <gpucontainers/detail/runtime.hpp>
#include <gpucontainers/detail/structures/mirror/freshness_map.hpp>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <stdexcept>
#include <vector>

GPUCONTAINERS_DETAIL_BEGIN

struct discarded_run {
  std::size_t first;
  std::size_t last;
  fresh_on state;
};

/// A default argument, which C++ destroys at the end of the caller's statement.
struct callers_statement {
  std::shared_ptr<std::vector<discarded_run>> discarded;
};

class discarded_edits {
 public:
  /// Notes the parts of `[first, last)` that an overwrite of `side` is about to discard.
  void note(const freshness_map& states, std::size_t first, std::size_t last, fresh_on side,
            callers_statement& statement) {
    const fresh_on other = side == fresh_on::host ? fresh_on::device : fresh_on::host;
    for (const fresh_on state : {other, fresh_on::neither}) {
      states.for_each(first, last, state, [&](std::size_t from, std::size_t to) {
        if (!statement.discarded) {
          forget_ended();
          statement.discarded = std::make_shared<std::vector<discarded_run>>();
          open_.push_back(statement.discarded);
        }
        statement.discarded->push_back({from, to, state});
      });
    }
  }

  /// Throws, with all of them undone, if a statement still in progress has discarded any of
  /// `[first, last)`.
  void check_read(freshness_map& states, std::size_t first, std::size_t last) {
    if (open_.empty()) return;
    forget_ended();
    std::vector<discarded_run> runs;
    for (const auto& each : open_) {
      if (const auto held = each.lock()) runs.insert(runs.end(), held->begin(), held->end());
    }
    const auto is_read = [&](const discarded_run& run) {
      return (std::max)(run.first, first) < (std::min)(run.last, last);
    };
    if (std::none_of(runs.begin(), runs.end(), is_read)) return;
    for (auto run = runs.rbegin(); run != runs.rend(); ++run) {
      states.assign(run->first, run->last, run->state);
    }
    clear();
    throw_error<std::logic_error>(
        "one statement overwrites elements of a mirror and reads their old values; work in place "
        "through one host_write() or device_write()");
  }

  /// For when the runs no longer describe the mirror's elements.
  void clear() noexcept { open_.clear(); }

 private:
  void forget_ended() noexcept {
    const auto has_ended = [](const auto& each) { return each.expired(); };
    open_.erase(std::remove_if(open_.begin(), open_.end(), has_ended), open_.end());
  }

  std::vector<std::weak_ptr<std::vector<discarded_run>>> open_;
};

GPUCONTAINERS_DETAIL_END
