// Writing results into a bounded container, and never beyond its capacity.
#pragma once

#include <gpucontainers/detail/core/copies/gather.hpp>
#include <gpucontainers/detail/kernels/loops.hpp>
#include <gpucontainers/detail/memory/element_traits.hpp>
#include <gpucontainers/detail/structures/results/bounded_view.hpp>

#include <cstddef>
#include <iterator>
#include <type_traits>

GPUCONTAINERS_DETAIL_BEGIN

template <class View>
using if_resizable = std::enable_if_t<View::is_resizable, typename View::value_type>;

/// The value type of a destination that is a bounded container or its view, and can take any size.
template <class To>
using bounded_value = if_resizable<decltype(detail::as_view(std::declval<To&>()))>;

template <class View, class Count = device_count<>>
struct bounded_output {
  explicit bounded_output(const View& to, const Count& from = {})
      : places{detail::for_kernel(to.begin())},
        capacity(to.capacity()),
        state(gpucontainers_state_of(to)),
        sources(from) {
    detail::expect_faults(gpucontainers_size_of(to).slot);
  }

  template <class Value>
  GPUCONTAINERS_DETAIL_KERNEL_CODE void put(std::size_t index, const Value& value) const {
    if (index < capacity) places.put(index, value);
  }

  /// One column must have that size already, since it shares it with the others.
  GPUCONTAINERS_DETAIL_KERNEL_CODE void set_size(std::size_t wanted) const {
    if constexpr (is_detected<if_resizable, View>) {
      state->set_size(wanted, capacity, sources.loss());
    } else {
      if (wanted != state->count(capacity))
        state->sink().raise(fault::of_size(fault_kind::unequal_sizes, wanted));
      state->sink().inherit(sources.loss());
    }
  }

  range_output<kernel_iterator<typename View::iterator>> places;
  std::size_t capacity;
  bounded_state* state;
  Count sources;
};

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
