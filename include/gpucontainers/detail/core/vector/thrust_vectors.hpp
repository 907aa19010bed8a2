// The names of Thrust's vectors and their tags.
#pragma once

#include <gpucontainers/detail/runtime.hpp>
#include <gpucontainers/detail/runtime/memory_space.hpp>

#if GPUCONTAINERS_DETAIL_HAS_KERNELS

// Programs that move over from Thrust rely on the algorithms that these happen to bring along.
#include <thrust/device_vector.h>
#include <thrust/host_vector.h>

#else

// No such program is built by a host compiler, which is spared the time.
THRUST_NAMESPACE_BEGIN
#if THRUST_VERSION >= 300100
struct default_init_t;
struct no_init_t;
#endif
namespace detail {
template <class T, class Alloc>
class vector_base;
}  // namespace detail
THRUST_NAMESPACE_END

#endif

#if THRUST_VERSION >= 300100
#include <cuda/__utility/no_init.h>
#endif

GPUCONTAINERS_DETAIL_BEGIN

/// Thrust's universal vectors are aliases of this base.
template <class T, class A>
using thrust_vector = thrust::detail::vector_base<T, A>;

/// Stands in an allocator's place, to pick the specialisation below.
template <class Vector>
struct seen_by_thrust;

/// The empty base of each vector of ours. Thrust's vectors assign in place only from their own base
/// class. A host compiler cannot build that assignment, and converts.
#if GPUCONTAINERS_DETAIL_HAS_KERNELS
template <class T, class Vector>
using thrust_source = thrust_vector<T, seen_by_thrust<Vector>>;
#else
template <class T, class Vector>
struct thrust_source {};
#endif

template <class Tag>
inline constexpr bool is_foreign_no_init = false;
template <class Tag>
inline constexpr bool is_foreign_default_init = false;
#if THRUST_VERSION >= 300100
template <>
inline constexpr bool is_foreign_no_init<thrust::no_init_t> = true;
template <>
inline constexpr bool is_foreign_no_init<cuda::no_init_t> = true;
template <>
inline constexpr bool is_foreign_default_init<thrust::default_init_t> = true;
#endif

GPUCONTAINERS_DETAIL_END

#if GPUCONTAINERS_DETAIL_HAS_KERNELS
THRUST_NAMESPACE_BEGIN
namespace detail {

/// All that Thrust asks of a source. It copies on the default stream, so `begin` waits for any
/// work that such a copy might not follow.
template <class T, class Vector>
class vector_base<T, gpucontainers::detail::seen_by_thrust<Vector>> {
 public:
  [[nodiscard]] auto begin() const {
    const bool is_followed = Vector::space == gpucontainers::memory_space::device &&
                             !self().is_stream_ordered() &&
                             gpucontainers::detail::this_thread().scope == nullptr;
    if (!is_followed) self().synchronize();
    return self().begin();
  }
  [[nodiscard]] auto end() const { return self().end(); }

 private:
  [[nodiscard]] const Vector& self() const { return static_cast<const Vector&>(*this); }
};

}  // namespace detail
THRUST_NAMESPACE_END
#endif
