// The searches, reductions and selections, which the library runs for any type and iterator.
#pragma once

#include <thrust/copy.h>
#include <thrust/count.h>
#include <thrust/equal.h>
#include <thrust/extrema.h>
#include <thrust/find.h>
#include <thrust/inner_product.h>
#include <thrust/mismatch.h>
#include <thrust/partition.h>
#include <thrust/remove.h>
#include <thrust/sort.h>
#include <thrust/transform_reduce.h>
#include <thrust/unique.h>

#include "differential/trial.hpp"

namespace test {

template <class Trial>
void compare_reads(const Trial& inputs) {
  inputs.compare("count_if", [](auto r, auto... policy) {
    return thrust::count_if(policy..., r.a, r.a_end, is_picked<value_in<decltype(r)>>{});
  });
  inputs.compare("transform_reduce", [](auto r, auto... policy) {
    return thrust::transform_reduce(policy..., r.a, r.a_end, digest<value_in<decltype(r)>>{}, 1U,
                                    cuda::std::plus<unsigned>());
  });
  inputs.compare("inner_product", [](auto r, auto... policy) {
    return thrust::inner_product(policy..., r.a, r.a_end, r.b, 1U, cuda::std::plus<unsigned>(),
                                 mixed_digests<value_in<decltype(r)>>{});
  });
  inputs.compare("find_if", [](auto r, auto... policy) {
    return thrust::find_if(policy..., r.a, r.a_end, is_picked<value_in<decltype(r)>>{}) - r.a;
  });
  inputs.compare("mismatch", [](auto r, auto... policy) {
    return thrust::mismatch(policy..., r.a, r.a_end, r.b).first - r.a;
  });
  inputs.compare(
      "equal", [](auto r, auto... policy) { return thrust::equal(policy..., r.a, r.a_end, r.b); });
  inputs.compare("is_sorted_until", [](auto r, auto... policy) {
    return thrust::is_sorted_until(policy..., r.a, r.a_end) - r.a;
  });
}

/// Only for a strict weak order: beside a NaN the answer depends on the shape of the reduction.
template <class Trial>
void compare_extremes(const Trial& inputs) {
  inputs.compare("min_element", [](auto r, auto... policy) {
    return thrust::min_element(policy..., r.a, r.a_end) - r.a;
  });
  inputs.compare("minmax_element", [](auto r, auto... policy) {
    const auto found = thrust::minmax_element(policy..., r.a, r.a_end);
    return (found.first - r.a) * (r.a_end - r.a) + (found.second - r.a);
  });
}

template <class Trial>
void compare_selections(const Trial& inputs) {
  inputs.compare("copy_if", [](auto r, auto... policy) {
    return thrust::copy_if(policy..., r.a, r.a_end, r.out, is_picked<value_in<decltype(r)>>{}) -
           r.out;
  });
  inputs.compare("remove_if with a stencil", [](auto r, auto... policy) {
    const auto end =
        thrust::remove_if(policy..., r.a, r.a_end, r.b, is_picked<value_in<decltype(r)>>{});
    return end - r.a;
  });
  inputs.compare("partition", [](auto r, auto... policy) {
    return thrust::partition(policy..., r.a, r.a_end, is_picked<value_in<decltype(r)>>{}) - r.a;
  });
  inputs.compare("unique", [](auto r, auto... policy) {
    return thrust::unique(policy..., r.a, r.a_end) - r.a;
  });
}

template <class T, class Walk>
void compare_calls_for_any_type() {
  for_each_trial<T, Walk>([](const auto& inputs, spread kind) {
    compare_reads(inputs);
    compare_selections(inputs);
    if (kind != spread::with_nans) compare_extremes(inputs);
  });
}

}  // namespace test
