// `thrust::copy` under one of our policies, where a range is in pageable memory. Thrust takes both
// ranges to be on the device as soon as a policy is named.
#pragma once

#include <gpucontainers/detail/core/copies/write_on_device.hpp>
#include <gpucontainers/detail/core/iterators/range_access.hpp>
#include <gpucontainers/detail/runtime.hpp>

#include <thrust/copy.h>

#include <algorithm>
#include <cstddef>
#include <deque>
#include <type_traits>
#include <vector>

GPUCONTAINERS_DETAIL_BEGIN

/// What an iterator's type says of where its elements are. Under a device policy a pointer, or an
/// adaptor over one, may well be a device address, though Thrust calls its system the host.
enum class side : std::uint8_t { device, host, unknown };

template <class It>
constexpr side side_of() {
  using plain = typename layout_of<It>::plain_iterator;
  // NOLINTBEGIN(bugprone-branch-clone): the order of the tests matters
  if constexpr (std::is_same_v<category_of<It>, std::output_iterator_tag> &&
                !is_random_access<It>) {
    return side::host;
  } else if constexpr (is_generated<It> || iterator_space<It> != memory_space::pageable ||
                       std::is_void_v<value_type_of<It>>) {
    return side::device;
  } else if constexpr (is_linear<It>) {
    // A `host_span` is used as pageable memory even where it is pinned, as a mirror's is.
    return shows_container::of<It>() ? side::host : side::unknown;
  } else if constexpr (!std::is_same_v<plain, It>) {
    return side_of<plain>() == side::host ? side::host : side::device;
  } else if constexpr (!is_random_access<It>) {
    return side::host;
  } else {
    using T = value_type_of<It>;
    return std::is_convertible_v<It, std::vector<bool>::const_iterator> ||
                   std::is_convertible_v<It, typename std::deque<T>::const_iterator>
               ? side::host
               : side::device;
  }
  // NOLINTEND(bugprone-branch-clone)
}

/// Calls `on_host(at)` or `on_device(iterator that a kernel can use)`. The range is not empty.
template <class It, class OnHost, class OnDevice>
void visit_side(const bound_stream& on, const It& at, const OnHost& on_host,
                const OnDevice& on_device) {
  if constexpr (side_of<It>() == side::host) {
    on_host(at);
  } else if constexpr (side_of<It>() == side::device) {
    on_device(at);
  } else {
    auto* const address = layout_of<It>::address(at);
    if (backend::is_pageable(address) && !backend::is_graph_memory(on.handle, address)) {
      return on_host(at);
    }
    if constexpr (layout_of<It>::is_reversed) {
      on_device(thrust::reverse_iterator<decltype(address + 1)>(address + 1));
    } else {
      on_device(address);
    }
  }
}

template <class T, class To>
To download_to(const bound_stream& on, const T* from, std::size_t count, To to) {
  const vector_iterator<const T, memory_space::device> values(from, on);
  if constexpr (is_byte_run_of<To, T>) {
    detail::copy_to_pageable(layout_of<To>::address(to), values, count);
    return detail::advanced(to, count);
  } else {
    detail::read_on_host(values, count,
                         [&](const T* chunk, std::size_t /*offset*/, std::size_t length) {
                           to = std::copy_n(chunk, length, to);
                         });
    return to;
  }
}

/// `copy_on_device(first, count, to)` is Thrust's own copy. Pageable memory has been read or
/// written when this returns.
template <class From, class To, class CopyOnDevice>
To copy_across(const bound_stream& on, const From& from, std::size_t count, To to,
               const CopyOnDevice& copy_on_device) {
  using T = value_type_of<From>;
  if (count == 0) return to;
  const auto download_from = [&](const auto& source, const auto& host_to) {
    using source_type = remove_cvref_t<decltype(source)>;
    if constexpr (layout_of<source_type>::is_contiguous) {
      to = detail::download_to(on, layout_of<source_type>::address(source), count, host_to);
    } else {
      const device_scratch<T> values(on, count);
      copy_on_device(source, count, values.get());
      to = detail::download_to(on, values.get(), count, host_to);
    }
  };
  const auto upload_to = [&](const auto& host_from, const auto& target) {
    using target_type = remove_cvref_t<decltype(target)>;
    if constexpr (is_byte_run_of<target_type, T>) {
      detail::run_call(on, [&] {
        detail::write_from_host(on, layout_of<target_type>::address(target), host_from, count,
                                constructing_writer<T>{});
      });
    } else {
      const device_scratch<T> values(on, count);
      detail::write_from_host(on, values.get(), host_from, count, constructing_writer<T>{});
      copy_on_device(values.get(), count, target);
    }
  };
  // Generic, so that each is compiled only for the sides that the types allow.
  detail::visit_side(
      on, to,
      [&](const auto& host_to) {
        detail::visit_side(
            on, from,
            [&](const auto& host_from) {
              on.wait();
              to = std::copy_n(host_from, count, host_to);
            },
            [&](const auto& source) { download_from(source, host_to); });
      },
      [&](const auto& target) {
        detail::visit_side(
            on, from, [&](const auto& host_from) { upload_to(host_from, target); },
            [&](const auto& source) { copy_on_device(source, count, target); });
        if constexpr (side_of<To>() != side::host) to = detail::advanced(to, count);
      });
  return to;
}

/// Whether a copy may involve the host. Other elements than plain bytes are left to Thrust.
template <class From, class To>
constexpr bool may_cross() {
  if constexpr (is_multi_pass<From>) {
    return is_bytewise<value_type_of<From>> &&
           (side_of<From>() != side::device || side_of<To>() != side::device);
  } else {
    return false;
  }
}

GPUCONTAINERS_DETAIL_END
