// The members of a bounded container that run on the device.
#pragma once

#include <gpucontainers/detail/core/copies/gather.hpp>
#include <gpucontainers/detail/kernels/loops.hpp>
#include <gpucontainers/detail/memory/scratch.hpp>
#include <gpucontainers/detail/structures/results/bounded_view.hpp>

#include <algorithm>
#include <cstddef>
#include <cuda/std/tuple>
#include <utility>

GPUCONTAINERS_DETAIL_BEGIN

template <class Places>
using first_column_of = decltype(std::declval<const Places&>().template column<0>());

template <class Visit, class A, class B, std::size_t... Index>
void visit_columns(const Visit& visit, const A& a, const B& b,
                   std::index_sequence<Index...> /*indices*/) {
  (visit(a.template column<Index>(), b.template column<Index>()), ...);
}

/// Calls `visit(span, span)` for each column of two views. A span is its own only column.
template <class A, class B, class Visit>
void for_each_column(const A& a, const B& b, const Visit& visit) {
  if constexpr (is_detected<first_column_of, A>) {
    detail::visit_columns(
        visit, a, b,
        std::make_index_sequence<cuda::std::tuple_size<typename A::value_type>::value>());
  } else {
    visit(a, b);
  }
}

inline namespace GPUCONTAINERS_DETAIL_BUILD {

template <class View, class... Ts>
struct append_one {
  View to;
  cuda::std::tuple<Ts...> values;

  GPUCONTAINERS_DETAIL_KERNEL_CODE void operator()(std::size_t /*index*/) const {
    cuda::std::apply([this](const Ts&... each) { to.push_back(each...); }, values);
  }
};

/// Exchanges the sizes and the faults that stay with the contents, and leaves the larger size in
/// `longer`.
struct swap_sizes {
  bounded_state* a;
  std::size_t a_capacity;
  bounded_state* b;
  std::size_t b_capacity;
  bounded_state* longer;

  GPUCONTAINERS_DETAIL_KERNEL_CODE void operator()(std::size_t /*index*/) const {
    const std::size_t a_size = a->count(a_capacity);
    const std::size_t b_size = b->count(b_capacity);
    const fault a_loss = a->loss(a_capacity);
    *longer = {{a_size < b_size ? b_size : a_size, {}}, nullptr};
    a->set_size(b_size, a_capacity, b->loss(b_capacity));
    b->set_size(a_size, b_capacity, a_loss);
  }
};

/// Runs once the sizes are exchanged, and reads no place that was never written.
template <class T>
struct swap_places {
  bytes_of<T>* a;
  const bounded_contents* in_a;
  bytes_of<T>* b;
  const bounded_contents* in_b;

  GPUCONTAINERS_DETAIL_KERNEL_CODE void operator()(std::size_t i) const {
    if (i >= in_a->size) {
      b[i] = a[i];
    } else if (i >= in_b->size) {
      a[i] = b[i];
    } else {
      const bytes_of<T> held = a[i];
      a[i] = b[i];
      b[i] = held;
    }
  }
};

/// Exchanges the elements and the sizes, as one call on `on`. Elements that do not fit are an
/// overflow.
template <class View>
void swap_contents(const bound_stream& on, const View& a, const View& b) {
  if constexpr (!has_kernels) {
    backend::fail_in_capture("swapping bounded vectors from a host compiler");
  } else {
    bounded_state* const in_a = gpucontainers_state_of(a);
    bounded_state* const in_b = gpucontainers_state_of(b);
    const std::size_t most = (std::min)(a.capacity(), b.capacity());
    const auto work = [&] {
      detail::check_reach_of(b.begin());
      const device_scratch<bounded_state> longer(on, 1);
      detail::for_each_index(on, 1,
                             swap_sizes{in_a, a.capacity(), in_b, b.capacity(), longer.get()});
      detail::for_each_column(a.storage(), b.storage(), [&](const auto& left, const auto& right) {
        using T = range_value<decltype(left)>;
        detail::for_each_below(
            on, device_count<1>{most, {{longer.get(), most}}},
            swap_places<T>{reinterpret_cast<bytes_of<T>*>(left.data().get()), in_a,
                           reinterpret_cast<bytes_of<T>*>(right.data().get()), in_b});
      });
    };
    detail::run_call(on, work, a.begin(), b.begin());
  }
}

}  // namespace GPUCONTAINERS_DETAIL_BUILD
GPUCONTAINERS_DETAIL_END
