// The bodies of stream_record.hpp, and the list of all records.
#pragma once

#include <gpucontainers/detail/runtime/device.hpp>
#include <gpucontainers/detail/runtime/process_state.hpp>
#include <gpucontainers/detail/runtime/stream_record.hpp>

#include <atomic>
#include <mutex>
#include <stdexcept>
#include <utility>

GPUCONTAINERS_RUNTIME_BEGIN

struct stream_table {
  static constexpr std::uint32_t page_size = 2048;
  static constexpr std::uint32_t most_pages = 256;

  void add_page() {
    if (page_count == most_pages) throw_error<std::length_error>("too many streams are alive");
    auto* const page = new stream_record[page_size];
    for (std::uint32_t i = 0; i < page_size; ++i) {
      page[i].stream.record = page_count * page_size + i;
      if (page[i].stream.record != 0) page[i].next_unused = std::exchange(unused, page + i);
    }
    pages[page_count++] = page;
  }

  std::mutex mutex;
  std::atomic<stream_record*> pages[most_pages] = {};
  std::uint32_t page_count = 0;
  stream_record* unused = nullptr;
};

GPUCONTAINERS_DETAIL_COLD_BODY stream_record* stream_record::create(bool is_non_blocking) {
  const int device = backend::current_device();
  const backend::context context = backend::current_context();
  stream_table& all = *this_process().streams.get([] { return new stream_table; });
  auto* const handle = backend::create_stream(is_non_blocking);
  rollback destroy_handle([&] { backend::destroy(handle); });
  const std::scoped_lock lock(all.mutex);
  if (all.unused == nullptr) all.add_page();
  destroy_handle.dismiss();
  stream_record* const fresh = std::exchange(all.unused, all.unused->next_unused);
  fresh->stream.handle = handle;
  fresh->stream.device = static_cast<std::int16_t>(device);
  fresh->stream.is_ordered = true;
  fresh->owner = context;
  fresh->is_retired = false;
  fresh->assigned_to = nullptr;
  fresh->shares = 1;
  return fresh;
}

GPUCONTAINERS_DETAIL_BODY bool stream_record::try_share() noexcept {
  for (std::size_t count = shares; count != 0;) {
    if (shares.compare_exchange_weak(count, count + 1)) return true;
  }
  return false;
}

GPUCONTAINERS_DETAIL_BODY void stream_record::release() noexcept {
  if (--shares != 0) return;
  if (backend::is_alive(owner)) {
    quietly([this] {
      const device_guard guard(stream.device);
      detail::trim_idle_memory(stream_event::destroying, stream.handle);
    });
    backend::destroy(stream.handle);
  }
  stream_table& all = *this_process().streams.find();
  const std::scoped_lock lock(all.mutex);
  next_unused = std::exchange(all.unused, this);
}

GPUCONTAINERS_DETAIL_BODY stream_share::stream_share(const stream_info& on) noexcept {
  const stream_table* const all = on.record != 0 ? this_process().streams.find() : nullptr;
  stream_record* const page =
      all != nullptr ? all->pages[on.record / stream_table::page_size].load() : nullptr;
  if (page == nullptr) return;
  stream_record& found = page[on.record % stream_table::page_size];
  if (!found.try_share()) return;
  if (found.stream.handle == on.handle) {
    record_ = &found;
    moves_ = found.moves;
  } else {
    found.release();
  }
}

/// Calls `visit(handle)` for each `stream` of the current device, and keeps it alive meanwhile.
template <class Visit>
void for_each_own_stream(const Visit& visit) {
  const stream_table* const all = this_process().streams.find();
  if (all == nullptr) return;
  const int device = backend::current_device();
  for (stream_record* const page : all->pages) {
    for (std::uint32_t i = 0; page != nullptr && i < stream_table::page_size; ++i) {
      stream_record& each = page[i];
      if (!each.try_share()) continue;
      const rollback give_up([&] { each.release(); });
      if (each.stream.device == device && backend::is_alive(each.owner)) visit(each.stream.handle);
    }
  }
}

GPUCONTAINERS_RUNTIME_END
