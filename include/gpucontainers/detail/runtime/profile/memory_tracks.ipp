// The profile's memory by label: over time, and at the peak of device memory.
#pragma once

#include <gpucontainers/detail/runtime/labels.ipp>
#include <gpucontainers/detail/runtime/profile/trace_file.ipp>

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <utility>

GPUCONTAINERS_RUNTIME_BEGIN

/// The caller locks.
class memory_tracks {
 public:
  GPUCONTAINERS_DETAIL_COLD void add(const holder& who, std::ptrdiff_t change, trace_file& file,
                                     std::int64_t now) {
    track& line = tracks_[&who];
    // A label may have been forgotten, and its holder's address issued again.
    if (line.label_number != who.label.number) {
      if (line.has_changed) file.add_count(line.name, now, line.bytes);
      name(line, who);
    }
    line.at_peak = bytes_at_peak(line);
    line.peak_number = peak_number_;
    line.bytes += static_cast<std::size_t>(change);
    if (!std::exchange(line.has_changed, true)) line.next_changed = std::exchange(changed_, &line);
    sample(file, now);
    if (who.space != memory_space::device) return;
    device_bytes_ += static_cast<std::size_t>(change);
    if (device_bytes_ < peak_) return;
    peak_ = device_bytes_;
    ++peak_number_;
    forgotten_ = {};
  }

  /// Writes what has changed, unless the last sample is too recent for the file's resolution.
  GPUCONTAINERS_DETAIL_COLD void sample(trace_file& file, std::int64_t now, bool is_last = false) {
    if (changed_ == nullptr || (!is_last && now - sampled_at_ < file.resolution())) return;
    sampled_at_ = now;
    for (; changed_ != nullptr; changed_ = changed_->next_changed) {
      changed_->has_changed = false;
      file.add_count(changed_->name, now, changed_->bytes);
    }
  }

  [[nodiscard]] GPUCONTAINERS_DETAIL_COLD std::string summary() const {
    if (peak_ == 0) return {};
    largest_holders largest = forgotten_;
    for (const auto& [who, line] : tracks_) {
      if (line.is_on_device) largest.offer(line.name, bytes_at_peak(line));
    }
    return formatted("  Device memory peaked at %s: %s. Free or shrink these sooner to lower it.\n",
                     bytes_as_text(peak_).c_str(), largest.text().c_str());
  }

 private:
  struct track {
    std::string name;
    std::uint32_t label_number = 0;
    bool is_on_device = false;
    std::size_t bytes = 0;
    /// What it held at the peak of that number, which it notes only when it next changes.
    std::size_t at_peak = 0;
    std::size_t peak_number = 0;
    bool has_changed = false;
    track* next_changed = nullptr;
  };

  [[nodiscard]] std::size_t bytes_at_peak(const track& line) const noexcept {
    return line.peak_number == peak_number_ ? line.at_peak : line.bytes;
  }

  void name(track& line, const holder& who) {
    if (line.is_on_device) forgotten_.offer(line.name, bytes_at_peak(line));
    line.at_peak = 0;
    line.label_number = who.label.number;
    line.is_on_device = who.space == memory_space::device;
    line.name = formatted(line.is_on_device ? "%s (%s %d)" : "%s (%s)",
                          printable(who.label.text).c_str(), space_name(who.space), who.device);
    if (tracks_.size() < next_sweep_) return;
    for (auto next = tracks_.begin(); next != tracks_.end();) {
      const track& each = next->second;
      const bool stays = each.bytes != 0 || each.has_changed || &each == &line;
      if (!stays && each.is_on_device) forgotten_.offer(each.name, bytes_at_peak(each));
      next = stays ? std::next(next) : tracks_.erase(next);
    }
    next_sweep_ = (std::max)(threshold::remembered_labels, 2 * tracks_.size());
  }

  std::map<const holder*, track> tracks_;
  std::size_t next_sweep_ = threshold::remembered_labels;
  track* changed_ = nullptr;
  std::int64_t sampled_at_ = 0;
  /// Of all devices together.
  std::size_t device_bytes_ = 0;
  std::size_t peak_ = 0;
  std::size_t peak_number_ = 0;
  /// The holders at the peak that have no track any more.
  largest_holders forgotten_;
};

GPUCONTAINERS_RUNTIME_END
