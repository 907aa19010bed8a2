// Writing results into a bounded vector, and never beyond its capacity.
#pragma once

#include <gpucontainers/detail/kernels/device_count.hpp>
#include <gpucontainers/detail/memory/element_traits.hpp>
#include <gpucontainers/detail/structures/results/bounded_view.hpp>

#include <cstddef>
#include <iterator>
#include <type_traits>

GPUCONTAINERS_DETAIL_BEGIN

template <class T, class Count = device_count<>>
struct bounded_output {
  explicit bounded_output(const bounded_view<T>& to, const Count& from = {})
      : first(detail::raw_address(to.begin())),
        capacity(to.capacity()),
        state(gpucontainers_state_of(to)),
        sources(from) {}

  template <class Value>
  GPUCONTAINERS_DETAIL_KERNEL_CODE void put(std::size_t index, const Value& value) const {
    if (index < capacity) first[index] = detail::argument_for<T>(value);
  }

  GPUCONTAINERS_DETAIL_KERNEL_CODE void set_size(std::size_t wanted) const {
    state->set_size(wanted, capacity, sources.loss());
  }

  T* first;
  std::size_t capacity;
  bounded_state* state;
  Count sources;
};

/// The value type of a destination that is a bounded vector or its view.
template <class To, class T = typename To::value_type>
using bounded_value = std::enable_if_t<std::is_convertible_v<To&, bounded_view<T>>, T>;

/// A `bounded_output` as one of the two iterators that CUB writes through.
template <class Output, bool IsSize>
struct bounded_output_iterator {
  using value_type = void;
  using pointer = void;
  using reference = bounded_output_iterator;
  using difference_type = std::ptrdiff_t;
  using iterator_category = std::random_access_iterator_tag;

  Output to;
  difference_type index = 0;

  GPUCONTAINERS_HOST_DEVICE bounded_output_iterator operator+(difference_type steps) const {
    return {to, index + steps};
  }
  GPUCONTAINERS_HOST_DEVICE reference operator[](difference_type steps) const {
    return *this + steps;
  }
  GPUCONTAINERS_HOST_DEVICE reference operator*() const { return *this; }

  template <class Value>
  GPUCONTAINERS_DETAIL_KERNEL_CODE bounded_output_iterator& operator=(const Value& value) {
    if constexpr (IsSize) {
      to.set_size(static_cast<std::size_t>(value));
    } else {
      to.put(static_cast<std::size_t>(index), value);
    }
    return *this;
  }
};

GPUCONTAINERS_DETAIL_END
