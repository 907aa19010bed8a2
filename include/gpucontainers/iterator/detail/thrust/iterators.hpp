// What Thrust is told of our iterators.
#pragma once

#include <gpucontainers/memory/detail/thrust/system.hpp>
#include <gpucontainers/memory/memory_space.hpp>

#include <thrust/iterator/iterator_traits.h>
#include <thrust/type_traits/is_contiguous_iterator.h>

#include <type_traits>

namespace gpucontainers::detail {

template <class T, memory_space Space>
class vector_iterator;
template <class Source>
class indexed_iterator;

/// Whether Thrust runs algorithms over that space on the device when it is given no policy.
template <memory_space Space>
inline constexpr bool runs_on_device =
    Space == memory_space::device || Space == memory_space::managed;

}  // namespace gpucontainers::detail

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

template <class T, gpucontainers::memory_space Space>
struct proclaim_contiguous_iterator<gpucontainers::detail::vector_iterator<T, Space>> : true_type {
};

template <class Source>
struct iterator_system<gpucontainers::detail::indexed_iterator<Source>>
    : iterator_system<typename Source::base_iterator> {};

THRUST_NAMESPACE_END
