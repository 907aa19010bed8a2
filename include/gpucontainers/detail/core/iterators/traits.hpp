// The member types of any iterator.
#pragma once

#include <gpucontainers/detail/runtime/config.hpp>
#include <gpucontainers/detail/runtime/utility.hpp>

#include <cuda/std/iterator>

#ifndef __CUDACC_RTC__
#include <iterator>
#endif

GPUCONTAINERS_DETAIL_BEGIN

template <class It>
using standard_category_of = typename std::iterator_traits<It>::iterator_category;
template <class It>
using concept_of = typename It::iterator_concept;

/// Some of libcu++'s iterators leave their member types to be deduced, which the standard's traits
/// do only from C++20.
template <class It>
using iterator_traits =
    std::conditional_t<is_detected<concept_of, It> && !is_detected<standard_category_of, It>,
                       cuda::std::iterator_traits<It>, std::iterator_traits<It>>;

template <class It>
using difference_of = typename iterator_traits<It>::difference_type;
template <class It>
using reference_of = typename iterator_traits<It>::reference;

template <class Container>
using view_of = decltype(std::declval<Container&>().view());

/// Grids specialise these two. Code that finds one calls `gpucontainers_copy_from_cells` or
/// `gpucontainers_copy_to_cells`, which come with the grid, by argument-dependent look-up.
template <class It>
inline constexpr bool is_grid_iterator = false;

/// The number of axes; one for a flat range.
template <class It>
inline constexpr int rank_of = 1;

GPUCONTAINERS_DETAIL_END
