// The bodies of labels.hpp, and the table of all labels.
#pragma once

#include <gpucontainers/detail/runtime/labels.hpp>
#include <gpucontainers/detail/runtime/process_state.hpp>
#include <gpucontainers/detail/runtime/thresholds.hpp>

#include <algorithm>
#include <cstdio>
#include <map>
#include <memory>
#include <mutex>
#include <string>

GPUCONTAINERS_RUNTIME_BEGIN

class label_table {
 public:
  GPUCONTAINERS_DETAIL_COLD static label_table& instance() {
    return *this_process().labels.get([] { return new label_table; });
  }

  /// The record of `text`, with one more user.
  GPUCONTAINERS_DETAIL_COLD label_record* share(std::string_view text) {
    const std::scoped_lock lock(mutex_);
    auto known = records_.find(text);
    if (known == records_.end()) {
      if (records_.size() >= next_sweep_) forget_unused();
      auto fresh = std::make_unique<label_record>();
      fresh->text = text;
      fresh->number = ++last_number_;
      known = records_.insert({fresh->text, fresh.get()}).first;
      known->second = fresh.release();
    }
    ++known->second->users;
    return known->second;
  }

  GPUCONTAINERS_DETAIL_COLD holder& add_holder(label_record& label, memory_space space,
                                               int device) {
    const std::scoped_lock lock(mutex_);
    if (holder* const known = find_holder(label, space, device)) return *known;
    return *(label.holders = new holder{label, space, device, label.holders});
  }

  static holder* find_holder(const label_record& label, memory_space space, int device) noexcept {
    holder* each = label.holders.load(std::memory_order_acquire);
    while (each != nullptr && (each->space != space || each->device != device)) each = each->next;
    return each;
  }

  template <class Visit>
  void for_each_holder(const Visit& visit) {
    const std::scoped_lock lock(mutex_);
    for (const auto& [text, label] : records_) {
      for (const holder* each = label->holders; each != nullptr; each = each->next) visit(*each);
    }
  }

 private:
  /// A program may make a label for each of its queries or frames.
  void forget_unused() noexcept {
    for (auto next = records_.begin(); next != records_.end();) {
      label_record* const label = next->second;
      // Only a user can add a block, so the users are read first.
      bool is_used = label->users != 0;
      for (const holder* each = label->holders; each != nullptr; each = each->next)
        is_used = is_used || each->blocks != 0;
      next = is_used ? std::next(next) : records_.erase(next);
      if (is_used) continue;
      for (holder* each = label->holders; each != nullptr;) delete std::exchange(each, each->next);
      delete label;
    }
    next_sweep_ = (std::max)(threshold::remembered_labels, 2 * records_.size());
  }

  std::mutex mutex_;
  std::map<std::string_view, label_record*> records_;
  std::size_t next_sweep_ = threshold::remembered_labels;
  std::uint32_t last_number_ = 0;
};

GPUCONTAINERS_DETAIL_BODY void holder::add(std::size_t amount, std::size_t count) noexcept {
  blocks.fetch_add(count, std::memory_order_relaxed);
  const std::size_t now = bytes.fetch_add(amount, std::memory_order_relaxed) + amount;
  std::size_t highest = peak.load(std::memory_order_relaxed);
  if (highest <= now) earlier_peak.store(highest, std::memory_order_relaxed);
  while (highest < now && !peak.compare_exchange_weak(highest, now, std::memory_order_relaxed)) {
  }
  if (tracer* const profile = this_process().profile)
    profile->note_memory(*this, static_cast<std::ptrdiff_t>(amount));
}

GPUCONTAINERS_DETAIL_BODY void holder::remove(std::size_t amount, std::size_t count) noexcept {
  if (tracer* const profile = this_process().profile)
    profile->note_memory(*this, -static_cast<std::ptrdiff_t>(amount));
  bytes.fetch_sub(amount, std::memory_order_relaxed);
  blocks.fetch_sub(count, std::memory_order_release);
}

/// A container is most often labelled just after it is made, which should leave no peak behind.
GPUCONTAINERS_DETAIL_COLD_BODY void holder::disown(std::size_t amount) noexcept {
  std::size_t now = bytes;
  peak.compare_exchange_strong(now, (std::max)(earlier_peak.load(), now - amount));
  remove(amount);
}

GPUCONTAINERS_DETAIL_BODY holder& label_record::holder_in(memory_space space, int device) {
  if (space != memory_space::device) device = unknown_device;
  holder* const known = label_table::find_holder(*this, space, device);
  return known != nullptr ? *known : label_table::instance().add_holder(*this, space, device);
}

GPUCONTAINERS_DETAIL_COLD_BODY label_ref::label_ref(std::string_view text)
    : record_(text.empty() ? nullptr : label_table::instance().share(text)) {}

GPUCONTAINERS_DETAIL_BODY label_record& default_label::unless(label_record* own) {
  if (own != nullptr) return *own;
  if (const open_label* const scope = this_thread().label) return *scope->name.get();
  label_record* const known = record_.load(std::memory_order_acquire);
  return known != nullptr ? *known : record();
}

GPUCONTAINERS_DETAIL_COLD_BODY label_record& default_label::record() {
  std::string text = text_ != nullptr ? text_ : types_();
  if (text_ == nullptr) {
    const std::string_view sample = sample_();
    const std::size_t before = sample.rfind("double");
    text = text.substr(before, text.size() - sample.size() + std::string_view("double").size());
    // nvcc gives an unnamed namespace a long made-up name.
    for (std::size_t at = text.find("_GLOBAL__N_"); at != std::string::npos;
         at = text.find("_GLOBAL__N_"))
      text.erase(at, text.find_first_not_of(':', text.find(':', at)) - at);
  }
  return *(record_ = label_table::instance().share(text));
}

GPUCONTAINERS_DETAIL_BODY open_label::open_label(label_ref label) noexcept
    : name(std::move(label)) {
  if (name.get() != nullptr) outer = std::exchange(this_thread().label, this);
}

GPUCONTAINERS_DETAIL_BODY open_label::~open_label() {
  if (name.get() != nullptr) detail::close_scope(this_thread().label, this);
}

GPUCONTAINERS_DETAIL_COLD_BODY label_ref nested_label(std::string_view text) {
  const open_label* const outer = this_thread().label;
  if (outer == nullptr || text.empty()) return label_ref(text);
  return label_ref(std::string(outer->name.text()).append("/").append(text));
}

/// The length of the UTF-8 character that `text` starts with. Zero for a control character, and for
/// bytes that are not UTF-8, which JSON does not allow.
GPUCONTAINERS_DETAIL_COLD inline std::size_t printable_length(std::string_view text) noexcept {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return lead >= ' ' && lead != 0x7f ? 1 : 0;
  const std::size_t length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  if (lead < 0xc2 || lead > 0xf4 || text.size() < length) return 0;
  std::uint32_t code = lead & (0x7fU >> length);
  for (std::size_t i = 1; i < length; ++i) {
    const auto next = static_cast<unsigned char>(text[i]);
    if ((next & 0xc0U) != 0x80) return 0;
    code = code << 6U | (next & 0x3fU);
  }
  const bool is_too_long = length > 2 && code < (length == 3 ? 0x800U : 0x10000U);
  const bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
  return is_too_long || is_surrogate || code > 0x10ffff ? 0 : length;
}

GPUCONTAINERS_DETAIL_COLD_BODY std::string printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const std::size_t length = printable_length(text);
    shown.append(text.substr(0, length));
    if (length == 0) shown += formatted("\\x%02x", static_cast<unsigned char>(text[0]));
    text.remove_prefix(length != 0 ? length : 1);
  }
  return shown;
}

GPUCONTAINERS_DETAIL_COLD_BODY std::string label_in_message(std::string_view text) {
  return text.empty() ? std::string() : formatted(" (\"%s\")", printable(text).c_str());
}

GPUCONTAINERS_DETAIL_COLD_BODY std::string label_in_message(std::uint32_t number) {
  std::string text;
  label_table::instance().for_each_holder([&](const holder& each) {
    if (each.label.number == number) text = each.label.text;
  });
  return label_in_message(text);
}

GPUCONTAINERS_DETAIL_COLD_BODY std::string bytes_as_text(std::size_t bytes) {
  if (bytes < 1024) return formatted("%zu B", bytes);
  double amount = static_cast<double>(bytes) / 1024;
  const char* prefix = "KMGTPE";
  for (; amount >= 1024; ++prefix) amount /= 1024;
  return formatted("%.1f %ciB", amount, *prefix);
}

/// The three largest of any number of named amounts.
class largest_holders {
 public:
  GPUCONTAINERS_DETAIL_COLD void offer(std::string_view name, std::size_t bytes) {
    if (bytes <= kept_[2].first) return;
    kept_[2] = {bytes, printable(name)};
    for (int i = 2; i > 0 && kept_[i].first > kept_[i - 1].first; --i) kept_[i].swap(kept_[i - 1]);
  }

  /// Such as "positions 1.5 GiB, forces 12 B".
  [[nodiscard]] GPUCONTAINERS_DETAIL_COLD std::string text() const {
    std::string list;
    for (const auto& [bytes, name] : kept_) {
      if (bytes == 0) break;
      list += formatted("%s%s %s", list.empty() ? "" : ", ", name.c_str(),
                        bytes_as_text(bytes).c_str());
    }
    return list;
  }

 private:
  std::pair<std::size_t, std::string> kept_[3];
};

GPUCONTAINERS_DETAIL_COLD_BODY void fail_for_memory(memory_space space, std::size_t requested,
                                                    std::size_t available, int device,
                                                    const std::size_t* limit) {
  std::string more;
  // The host's memory may have run out as well.
  quietly([&] {
    if (limit != nullptr) more = formatted(" under a limit of %s", bytes_as_text(*limit).c_str());
    largest_holders largest;
    label_table::instance().for_each_holder([&](const holder& each) {
      if (each.space != space || (each.device != device && each.device != unknown_device)) return;
      // The message has room for three names of this length.
      constexpr std::size_t longest = 90;
      const std::string name = printable(each.label.text);
      largest.offer(name.size() <= longest ? name : name.substr(0, longest) + "...", each.bytes);
    });
    const std::string list = largest.text();
    if (!list.empty()) more.append("; the largest holders are ").append(list);
  });
  throw out_of_memory(space_name(space), requested, available, device, more.c_str());
}

GPUCONTAINERS_RUNTIME_END
