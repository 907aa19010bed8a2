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
  inputs.compare("count_if", [](auto r) {
    return thrust::count_if(r.a, r.a_end, is_picked<value_in<decltype(r)>>{});
  });
  inputs.compare("transform_reduce", [](auto r) {
    return thrust::transform_reduce(r.a, r.a_end, digest<value_in<decltype(r)>>{}, 1U,
                                    cuda::std::plus<unsigned>());
  });
  inputs.compare("inner_product", [](auto r) {
    return thrust::inner_product(r.a, r.a_end, r.b, 1U, cuda::std::plus<unsigned>(),
                                 mixed_digests<value_in<decltype(r)>>{});
  });
  inputs.compare("find_if", [](auto r) {
    return thrust::find_if(r.a, r.a_end, is_picked<value_in<decltype(r)>>{}) - r.a;
  });
  inputs.compare("mismatch",
                 [](auto r) { return thrust::mismatch(r.a, r.a_end, r.b).first - r.a; });
  inputs.compare("equal", [](auto r) { return thrust::equal(r.a, r.a_end, r.b); });
  inputs.compare("is_sorted_until",
                 [](auto r) { return thrust::is_sorted_until(r.a, r.a_end) - r.a; });
}

/// Only for a strict weak order: beside a NaN the answer depends on the shape of the reduction.
template <class Trial>
void compare_extremes(const Trial& inputs) {
  inputs.compare("min_element", [](auto r) { return thrust::min_element(r.a, r.a_end) - r.a; });
  inputs.compare("minmax_element", [](auto r) {
    const auto found = thrust::minmax_element(r.a, r.a_end);
    return (found.first - r.a) * (r.a_end - r.a) + (found.second - r.a);
  });
}

template <class Trial>
void compare_selections(const Trial& inputs) {
  inputs.compare("copy_if", [](auto r) {
    return thrust::copy_if(r.a, r.a_end, r.out, is_picked<value_in<decltype(r)>>{}) - r.out;
  });
  inputs.compare("remove_if with a stencil", [](auto r) {
    const auto end = thrust::remove_if(r.a, r.a_end, r.b, is_picked<value_in<decltype(r)>>{});
    return end - r.a;
  });
  inputs.compare("partition", [](auto r) {
    return thrust::partition(r.a, r.a_end, is_picked<value_in<decltype(r)>>{}) - r.a;
  });
  inputs.compare("unique", [](auto r) { return thrust::unique(r.a, r.a_end) - r.a; });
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
