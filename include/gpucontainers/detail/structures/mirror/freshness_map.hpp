// Which side of a mirror holds the newest value of each element.
#pragma once

#include <gpucontainers/detail/runtime/namespace.hpp>

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <map>
#include <optional>
#include <utility>
#include <vector>

GPUCONTAINERS_DETAIL_BEGIN

/// The sides that are up to date, as bits. `neither` is an element that still has to be filled in.
enum class fresh_on : unsigned char { neither = 0, host = 1, device = 2, both = 3 };

/// Maximal runs of elements in one state, keyed by where each run ends.
class freshness_map {
 public:
  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  [[nodiscard]] std::size_t run_count() const noexcept { return runs_.size(); }
  [[nodiscard]] bool has(fresh_on state) const noexcept {
    return runs_in_state_[index(state)] != 0;
  }

  /// Calls `visit(first, last)` for each part of `[first, last)` that is in `state`.
  template <class Visit>
  void for_each(std::size_t first, std::size_t last, fresh_on state, const Visit& visit) const {
    if (!has(state)) return;
    for (auto run = runs_.upper_bound(first); first < last; ++run) {
      const std::size_t stop = (std::min)(run->first, last);
      if (run->second == state) visit(first, stop);
      first = stop;
    }
  }

  /// The same in any order, and maybe in shorter parts. Walking a tree of thousands of runs takes
  /// longer than sending them, so scattered edits of a clean mirror are read from a list.
  template <class Visit>
  void for_each_unordered(std::size_t first, std::size_t last, fresh_on state,
                          const Visit& visit) const {
    const std::size_t runs = runs_in_state_[index(state)];
    if (listed_ == state && last - first == size_ && runs >= least_listed_runs &&
        edits_.size() < 2 * runs) {
      for (const auto& [from, to] : edits_) visit(from, to);
    } else {
      for_each(first, last, state, visit);
    }
  }

  /// Puts `[first, last)` in one state. If it throws, no element's state has changed.
  void assign(std::size_t first, std::size_t last, fresh_on state) {
    if (first == last) return;
    const auto holder = runs_.upper_bound(first);
    if (holder->second == state && holder->first >= last) return;
    if (runs_in_state_[index(fresh_on::both)] == runs_.size()) {
      edits_.clear();
      listed_ = state;
    }
    const bool lists = std::exchange(listed_, std::nullopt) == state &&
                       holder->second == fresh_on::both && holder->first >= last &&
                       edits_.size() < usual_run_limit;
    if (lists) edits_.emplace_back(first, last);
    change(first, last, [state](fresh_on /*old*/) { return state; });
    if (lists) listed_ = state;
    if (runs_.size() > run_limit_) coarsen();
  }

  /// Turns the parts of `[first, last)` that are in one state into another.
  void replace(std::size_t first, std::size_t last, fresh_on from, fresh_on to) {
    if (first == last || !has(from)) return;
    listed_.reset();
    if (last - first == size_ &&
        runs_in_state_[index(from)] + runs_in_state_[index(to)] == runs_.size()) {
      return make_uniform(to);
    }
    change(first, last, [=](fresh_on old) { return old == from ? to : old; });
  }

  /// New elements are in `state`.
  void resize(std::size_t count, fresh_on state) {
    listed_.reset();
    if (count < size()) {
      split(count);
      while (!runs_.empty() && runs_.rbegin()->first > count) erase(std::prev(runs_.end()));
    } else if (count > size() && !runs_.empty() && runs_.rbegin()->second == state) {
      auto last = runs_.extract(std::prev(runs_.end()));
      last.key() = count;
      runs_.insert(runs_.end(), std::move(last));
    } else if (count > size()) {
      runs_.emplace_hint(runs_.end(), count, state);
      ++runs_in_state_[index(state)];
    }
    size_ = count;
  }

 private:
  using run_map = std::map<std::size_t, fresh_on>;
  static constexpr std::size_t usual_run_limit = 4096;
  static constexpr std::size_t least_listed_runs = 64;

  static std::size_t index(fresh_on state) noexcept { return static_cast<std::size_t>(state); }

  void split(std::size_t at) {
    const auto run = runs_.lower_bound(at);
    if (at == 0 || run->first == at) return;
    if (!spare_.empty()) spare_.erase(spare_.begin());
    runs_.emplace_hint(run, at, run->second);
    ++runs_in_state_[index(run->second)];
  }

  /// Freeing thousands of runs would take longer than sending them, so later edits free them.
  void make_uniform(fresh_on state) noexcept {
    auto only = runs_.extract(std::prev(runs_.end()));
    only.mapped() = state;
    spare_.swap(runs_);
    runs_.clear();
    runs_.insert(std::move(only));
    std::fill(std::begin(runs_in_state_), std::end(runs_in_state_), 0);
    runs_in_state_[index(state)] = 1;
  }

  void erase(run_map::iterator run) noexcept {
    --runs_in_state_[index(run->second)];
    runs_.erase(run);
  }

  template <class Change>
  void change(std::size_t first, std::size_t last, const Change& changed) {
    split(first);
    split(last);
    // The run just beyond is visited too, to join it with the last one that changed.
    for (auto run = runs_.upper_bound(first); run != runs_.end(); ++run) {
      if (run->first <= last) {
        --runs_in_state_[index(run->second)];
        run->second = changed(run->second);
        ++runs_in_state_[index(run->second)];
      }
      if (run != runs_.begin() && std::prev(run)->second == run->second) erase(std::prev(run));
      if (run->first > last) break;
    }
  }

  /// Lets the shorter half of the clean gaps between one side's edits count as edited. That costs a
  /// few bytes more to send, and changes no value, since both sides hold the same ones there.
  void coarsen() {
    struct gap {
      std::size_t first;
      std::size_t last;
      fresh_on around;
    };
    std::vector<gap> gaps;
    for (auto run = std::next(runs_.begin()); std::next(run) != runs_.end(); ++run) {
      const auto& [first, before] = *std::prev(run);
      if (run->second == fresh_on::both && before == std::next(run)->second &&
          before != fresh_on::neither) {
        gaps.push_back({first, run->first, before});
      }
    }
    const auto middle = gaps.begin() + static_cast<std::ptrdiff_t>(gaps.size() / 2);
    std::nth_element(gaps.begin(), middle, gaps.end(), [](const gap& a, const gap& b) {
      return a.last - a.first < b.last - b.first;
    });
    std::for_each(gaps.begin(), middle, [&](const gap& each) {
      replace(each.first, each.last, fresh_on::both, each.around);
    });
    // Edits of the two sides that alternate cannot be joined; do not try again at once.
    run_limit_ = (std::max)(usual_run_limit, runs_.size() * 3 / 2);
  }

  run_map runs_;
  run_map spare_;
  std::vector<std::pair<std::size_t, std::size_t>> edits_;
  std::optional<fresh_on> listed_;  // The state, if any, whose elements are exactly `edits_`.
  std::size_t size_ = 0;
  std::size_t runs_in_state_[4] = {};
  std::size_t run_limit_ = usual_run_limit;
};

GPUCONTAINERS_DETAIL_END
