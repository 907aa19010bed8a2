// The two sides of a mirror, and keeping them in step.
#pragma once

#include <gpucontainers/detail/core/vector/basic_vector.hpp>
#include <gpucontainers/detail/grid/copy_range.hpp>
#include <gpucontainers/detail/structures/mirror/copy_runs.hpp>
#include <gpucontainers/detail/structures/mirror/discarded_edits.hpp>
#include <gpucontainers/detail/structures/mirror/freshness_map.hpp>
#include <gpucontainers/detail/structures/mirror/transfer_log.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <stdexcept>
#include <vector>

GPUCONTAINERS_DETAIL_BEGIN

enum class access : std::uint8_t { read, write, overwrite };

/// `Side` is `fresh_on::host` or `fresh_on::device`. A side's vector takes the mirror's size when
/// it is next accessed, so one that is never used is never allocated.
template <class T, class HostA, class DeviceA>
struct mirror_core {
  using host_type = basic_vector<T, HostA, memory_space::pinned>;
  using device_type = basic_vector<T, DeviceA, memory_space::device>;
  static_assert(is_bytewise<T>, "gpucontainers: a mirror's elements must be trivially copyable");
  static_assert(host_type::space != memory_space::device &&
                    device_type::space == memory_space::device,
                "gpucontainers: a mirror takes a host allocator, then a device allocator");

  template <fresh_on Side>
  static constexpr fresh_on other = Side == fresh_on::host ? fresh_on::device : fresh_on::host;

  template <fresh_on Side>
  auto& side() noexcept {
    if constexpr (Side == fresh_on::host) {
      return host;
    } else {
      return device;
    }
  }

  /// Makes `count` elements from `first` ready for an access, and returns their start. An overwrite
  /// needs its `statement`.
  template <fresh_on Side, access Access, class = this_build>
  auto open(std::size_t first, std::size_t count, [[maybe_unused]] callers_statement* statement) {
    const std::size_t last = first + count;
    if constexpr (Access == access::overwrite) {
      check_slice(first, count, states.size());
      fit<Side>();
    } else {
      refresh<Side>(first, count);
    }
    if constexpr (Side == fresh_on::host) wait_for_host(first, last, Access != access::read);
    if constexpr (Access == access::overwrite)
      discarded.note(states, first, last, Side, *statement);
    if constexpr (Access != access::read) states.assign(first, last, Side);
    return detail::advanced(side<Side>().begin(), first);
  }

  /// The start of a device access whose bookkeeping each launch of a graph will do.
  auto open_in_capture(std::size_t first, std::size_t count) {
    check_slice(first, count, states.size());
    fit<fresh_on::device>();
    return detail::advanced(device.begin(), first);
  }

  /// Queues what brings a range of one side up to date.
  template <fresh_on Side, class = this_build>
  void refresh(std::size_t first, std::size_t count) {
    check_slice(first, count, states.size());
    if (Side == fresh_on::host && written_in != 0 && this_thread().capture != nullptr &&
        this_thread().capture->capture_id() == written_in) {
      backend::fail_in_capture("bringing a side of a mirror up to date");
    }
    discarded.check_read(states, first, first + count);
    fit<Side>();
    if (states.has(fresh_on::neither)) fill_in<Side>(first, first + count);
    if (states.has(other<Side>)) transfer<Side>(first, first + count);
  }

  template <fresh_on Side>
  void mark_changed(std::size_t first, std::size_t count) {
    check_slice(first, count, states.size());
    const auto refuse = [](std::size_t stale_first, std::size_t stale_last) {
      throw_error<std::logic_error>(
          "elements %zu to %zu are stale on the side marked as changed; if they were all replaced, "
          "use an overwrite access",
          stale_first, stale_last - 1);
    };
    states.for_each(first, first + count, other<Side>, refuse);
    states.for_each(first, first + count, fresh_on::neither, refuse);
    states.assign(first, first + count, Side);
  }

  template <fresh_on Side, class = this_build>
  void drop() {
    const std::size_t size = states.size();
    discarded.check_read(states, 0, size);
    if (states.has(Side)) {
      fit<other<Side>>();
      transfer<other<Side>>(0, size);
    }
    states.replace(0, size, fresh_on::both, other<Side>);
    side<Side>().clear();
    side<Side>().shrink_to_fit();
  }

  /// New elements get `value`, if there is one, when a side first needs them.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  void resize(std::size_t count, const T* value) {
    if (count > max_elements<T>) detail::throw_too_long(count, max_elements<T>);
    discarded.clear();
    if (count <= states.size()) return states.resize(count, fresh_on::neither);
    host_scratch<T> poison(is_checked ? 1 : 0);
    if (is_checked && value == nullptr) {
      value =
          static_cast<T*>(std::memset(static_cast<void*>(poison.get()), poison_byte, sizeof(T)));
    }
    const std::optional<T> wanted = value != nullptr ? std::optional<T>(*value) : std::nullopt;
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): -0.0 must differ from 0.0
    const bool differs = filler && wanted && std::memcmp(&*filler, &*wanted, sizeof(T)) != 0;
    if (differs && states.has(fresh_on::neither)) {
      // Only one value can wait to be filled in.
      if (device.capacity() != 0) {
        fit<fresh_on::device>();
        fill_in<fresh_on::device>(0, states.size());
      } else {
        fit<fresh_on::host>();
        fill_in<fresh_on::host>(0, states.size());
      }
    }
    const bool keeps_filler = !wanted && states.has(fresh_on::neither);
    states.resize(count, fresh_on::neither);
    if (wanted) filler.emplace(*wanted);
    if (!wanted && !keeps_filler) filler.reset();
  }

  /// A side that has no memory yet gets the room when it is first used.
  void reserve(std::size_t count) {
    if (count > max_elements<T>) detail::throw_too_long(count, max_elements<T>);
    if (host.capacity() != 0) make_room(host, count);
    if (device.capacity() != 0) make_room(device, count);
    reserved = (std::max)(reserved, count);
  }

  void push_back(T value) {
    const std::size_t last = states.size();
    resize_side(host, last + 1);
    wait_for_host(last, last + 1, true);
    states.resize(last + 1, fresh_on::host);
    ::new (static_cast<void*>(std::addressof(host.back()))) T(value);
  }

  /// A move assignment chooses for each side alone, and the transfers go on the device side's.
  void keep_sides_on_one_stream() {
    if (host.stream() == device.stream() && host.is_stream_ordered() == device.is_stream_ordered())
      return;
    gpucontainers_move_to_stream(host, gpucontainers_stream_of_owner(device));
  }

  void swap(mirror_core& with) {
    host.swap(with.host);
    rollback swap_back([&] { host.swap(with.host); });
    device.swap(with.device);
    swap_back.dismiss();
    std::swap(states, with.states);
    std::swap(filler, with.filler);
    std::swap(pending, with.pending);
    std::swap(discarded, with.discarded);
    std::swap(transferred_bytes, with.transferred_bytes);
    std::swap(reserved, with.reserved);
  }

  host_type host;
  device_type device;
  freshness_map states{};
  std::optional<T> filler{};
  transfer_log pending{};
  discarded_edits discarded{};
  std::size_t transferred_bytes = 0;
  std::size_t reserved = 0;
  /// The last `capture` whose body wrote the device side.
  unsigned long long written_in = 0;

 private:
  template <class Vector>
  void make_room(Vector& one_side, std::size_t count) {
    if (count <= one_side.capacity()) return;
    refuse_capture();
    one_side.reserve(count);
  }

  template <class Vector>
  void resize_side(Vector& one_side, std::size_t count) {
    if (count <= reserved) make_room(one_side, reserved);
    vector_access::resize_as_is(one_side, count);
  }

  void wait_for_host(std::size_t first, std::size_t last, bool will_write) {
    if (pending.wait_for(first, last, will_write))
      detail::hear_faults(gpucontainers_stream_of_owner(device));
    // A pinned vector waits for the calls that use it when its address is taken.
    if constexpr (host_type::space == memory_space::managed) {
      if (const block_record* const block = vector_access::buffer_of(host).memory().record)
        block->wait(will_write);
      wait_for_managed_access();
    }
  }

  /// The bookkeeping is not replayed, so nothing that it records may wait in a graph.
  void refuse_capture() const {
    if (!device.is_stream_ordered()) return;
    backend::refuse_capture(device.stream().get(), "bringing a side of a mirror up to date");
  }

  template <fresh_on Side>
  void fit() {
    if (side<Side>().size() == states.size()) return;
    refuse_capture();
    resize_side(side<Side>(), states.size());
  }

  template <fresh_on Side, class = this_build>
  GPUCONTAINERS_DETAIL_OUTLINED void fill_in(std::size_t first, std::size_t last) {
    states.for_each(first, last, fresh_on::neither, [&](std::size_t from, std::size_t to) {
      if (!filler) return;
      const auto start = detail::advanced(side<Side>().begin(), from);
      if constexpr (Side == fresh_on::host) {
        wait_for_host(from, to, true);
        std::uninitialized_fill_n(start, to - from, *filler);
      } else {
        refuse_capture();
        detail::fill_range(gpucontainers_stream_of(start), to - from, start, *filler);
      }
    });
    states.replace(first, last, fresh_on::neither, Side);
  }

  template <fresh_on Side, class = this_build>
  GPUCONTAINERS_DETAIL_OUTLINED void transfer(std::size_t first, std::size_t last) {
    static constexpr direction way =
        Side == fresh_on::host ? direction::to_host : direction::to_device;
    std::vector<byte_run> runs;
    runs.reserve((std::min)(states.run_count(), last - first));
    std::size_t bytes = 0;
    std::size_t lowest = last;
    std::size_t highest = first;
    states.for_each_unordered(first, last, other<Side>, [&](std::size_t from, std::size_t to) {
      lowest = (std::min)(lowest, from);
      highest = (std::max)(highest, to);
      runs.push_back({from * sizeof(T), (to - from) * sizeof(T)});
      bytes += runs.back().bytes;
    });
    if (runs.empty()) return;
    refuse_capture();
    const bound_stream on = gpucontainers_stream_of(device.begin());
    detail::run_call(on, [&] {
      // If a copy fails or cannot be logged, none may be left running unseen.
      rollback drain([&] { on.wait(); });
      auto& to = side<Side>();
      const auto& from = side<other<Side>>();
      detail::copy_runs<remove_cvref_t<decltype(to)>::space, remove_cvref_t<decltype(from)>::space>(
          on, detail::raw_address(to.data()), detail::raw_address(from.data()), runs);
      if (on.is_ordered && host_type::space != memory_space::pageable) {
        pending.add(on.stream(), way, lowest, highest);
      }
      drain.dismiss();
    });
    transferred_bytes += bytes;
    states.replace(first, last, other<Side>, fresh_on::both);
  }
};

GPUCONTAINERS_DETAIL_END
