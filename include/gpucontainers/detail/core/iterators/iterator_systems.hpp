// What Thrust is told of our iterators.
#pragma once

#include <gpucontainers/detail/memory/pointer_traits.hpp>
#include <gpucontainers/detail/runtime/memory_space.hpp>

#include <thrust/iterator/iterator_traits.h>

#ifndef __CUDACC_RTC__
#include <thrust/iterator/retag.h>
#include <thrust/type_traits/is_contiguous_iterator.h>
#endif

THRUST_NAMESPACE_BEGIN
namespace detail {
template <class Pointer>
class normal_iterator;
}  // namespace detail
THRUST_NAMESPACE_END

GPUCONTAINERS_DETAIL_BEGIN

/// The iterator of Thrust's vectors.
template <class Pointer>
using thrust_iterator = thrust::detail::normal_iterator<Pointer>;

/// A tag that Thrust's own device iterators may be given, and that is unrelated to our system.
template <class Iterator, class Tag>
using if_device_retag =
    require<std::is_same_v<typename thrust::iterator_system<Iterator>::type, pooled_system> &&
            std::is_convertible_v<Tag, thrust::device_system_tag> &&
            !std::is_convertible_v<Tag, pooled_system> &&
            !std::is_convertible_v<pooled_system, Tag>>;

template <class T, memory_space Space>
class vector_iterator;
template <class Source>
class indexed_iterator;

/// Whether Thrust runs algorithms over that space on the device when it is given no policy.
template <memory_space Space>
inline constexpr bool runs_on_device =
    Space == memory_space::device || Space == memory_space::managed;

GPUCONTAINERS_DETAIL_END

THRUST_NAMESPACE_BEGIN

template <class T, gpucontainers::memory_space Space>
struct iterator_system<gpucontainers::detail::vector_iterator<T, Space>> {
  using type = std::conditional_t<gpucontainers::detail::runs_on_device<Space>,
                                  gpucontainers::detail::pooled_system, host_system_tag>;
};

// Until CCCL 3.2 a transform iterator takes its system from the category, which loses the pool.
#if THRUST_VERSION < 300200
template <class Function, class Base, class Reference, class Value>
class transform_iterator;

template <class Function, class T, gpucontainers::memory_space Space, class Reference, class Value>
struct iterator_system<transform_iterator<
    Function, gpucontainers::detail::vector_iterator<T, Space>, Reference, Value>>
    : iterator_system<gpucontainers::detail::vector_iterator<T, Space>> {};
#endif

#ifndef __CUDACC_RTC__
template <class T, gpucontainers::memory_space Space>
struct proclaim_contiguous_iterator<gpucontainers::detail::vector_iterator<T, Space>> : true_type {
};

/// Thrust asks that one of the two systems convert to the other, as a user's does only to its own.
/// Never throws or waits.
template <class Tag, class Iterator,
          gpucontainers::detail::if_device_retag<Iterator, Tag>* = nullptr>
GPUCONTAINERS_HOST_DEVICE auto retag(Iterator position) {
  return thrust::reinterpret_tag<Tag>(position);
}
#endif

template <class Source>
struct iterator_system<gpucontainers::detail::indexed_iterator<Source>>
    : iterator_system<typename Source::base_iterator> {};

THRUST_NAMESPACE_END
