// What every_thrust_call.hpp adds to routing.hpp: the calls with no argument of ours, the copies
// between the host and Thrust's vectors, single elements too, and the temporary buffers that a
// program asks for itself.
#pragma once

#include <gpucontainers/detail/thrust/overloads.hpp>

#include <thrust/memory.h>
#include <thrust/pair.h>
#include <thrust/system/detail/bad_alloc.h>

#include <cstddef>
#include <type_traits>

GPUCONTAINERS_DETAIL_BEGIN

template <class Policy>
inline constexpr bool takes_every_call<Policy, void> = true;

template <class Policy>
struct leaves_buffers_to_thrust : std::bool_constant<!detail::has_own_scratch<Policy>()> {};

/// Whether Thrust would call `cudaMalloc` and `cudaFree` for this policy's temporary buffers.
template <class Policy>
using if_buffers_are_mallocs = require<
    std::conjunction_v<std::negation<std::is_base_of<pooled_execution_policy<Policy>, Policy>>,
                       is_cuda_policy<Policy>, leaves_buffers_to_thrust<Policy>>>;

/// Any failure is a `std::bad_alloc`, as in Thrust.
inline void* allocate_buffer(std::ptrdiff_t count, std::size_t unit_bytes) {
  try {
    const std::size_t bytes = detail::checked_product(static_cast<std::size_t>(count), unit_bytes);
    return device_memory::of(backend::current_device()).allocate_detached(bytes);
  } catch (const std::exception& error) {
    throw thrust::system::detail::bad_alloc(error.what());
  }
}

inline bool try_keep_buffer(const volatile void* block) {
  return block != nullptr && !backend::is_exiting() && detail::failing_as_thrust([&] {
           return device_memory::of(backend::current_device())
               .try_keep_detached(const_cast<void*>(block));
         });
}

/// Thrust moves the element as it would have. This shows that to the profile and to
/// `no_wait_scope`.
GPUCONTAINERS_DETAIL_ANY_CALLEE
template <class Systems, class To, class From>
GPUCONTAINERS_HOST_DEVICE void move_one_element([[maybe_unused]] const char* name, Systems& systems,
                                                To to, From from) {
#ifndef __CUDA_ARCH__
  const named_call call(name, wait_reason::transfer, call_subject::one_element, false);
  const host_wait waiting(name);
#endif
  thrust::cuda_cub::assign_value(systems, to, from);
}

GPUCONTAINERS_DETAIL_END

THRUST_NAMESPACE_BEGIN
namespace detail {

// A program may also have files without this header, and the linker may pair either of these two
// with Thrust's version of the other. So a buffer is a whole `cudaMalloc` block that the pool
// forgets while it is out.

GPUCONTAINERS_DETAIL_ANY_CALLEE
template <class T, class Policy, ::gpucontainers::detail::if_buffers_are_mallocs<Policy> = 0>
GPUCONTAINERS_HOST_DEVICE auto get_temporary_buffer([[maybe_unused]] volatile Policy& policy,
                                                    ::std::ptrdiff_t count)
    -> thrust::pair<thrust::pointer<T, Policy>, ::std::ptrdiff_t> {
#ifdef __CUDA_ARCH__
  return thrust::system::detail::generic::get_temporary_buffer<T>(const_cast<Policy&>(policy),
                                                                  count);
#else
  namespace ours = ::gpucontainers::detail;
  void* const block = ours::allocate_buffer(count, sizeof(ours::temporary_unit<T>));
  return {thrust::pointer<T, Policy>(static_cast<T*>(block)), count};
#endif
}

GPUCONTAINERS_DETAIL_ANY_CALLEE
template <class Policy, class Pointer, ::gpucontainers::detail::if_buffers_are_mallocs<Policy> = 0>
GPUCONTAINERS_HOST_DEVICE void return_temporary_buffer(volatile Policy& policy, Pointer block,
                                                       ::std::ptrdiff_t /*count*/) {
#ifndef __CUDA_ARCH__
  if (::gpucontainers::detail::try_keep_buffer(thrust::raw_pointer_cast(block))) return;
#endif
  thrust::free(const_cast<Policy&>(policy), block);
}

// Thrust's references read and write through these.

template <class To, class From>
GPUCONTAINERS_HOST_DEVICE void assign_value(
    cuda_cub::cross_system<host_system_tag, device_system_tag>& systems, To to, From from) {
  ::gpucontainers::detail::move_one_element("reading an element", systems, to, from);
}

template <class To, class From>
GPUCONTAINERS_HOST_DEVICE void assign_value(
    cuda_cub::cross_system<device_system_tag, host_system_tag>& systems, To to, From from) {
  ::gpucontainers::detail::move_one_element("writing an element", systems, to, from);
}

#ifndef GPUCONTAINERS_PLAIN_THRUST

// As in copies.hpp, for Thrust's own system.

template <class From, class To, ::gpucontainers::detail::if_iterators<From, To> = 0,
          ::gpucontainers::detail::if_download<From, To> = 0>
To copy(cuda_cub::cross_system<device_system_tag, host_system_tag> /*systems*/, From first,
        From last, To to) {
  return ::gpucontainers::detail::copy_for_thrust(first, last - first, to);
}

template <class From, class To, ::gpucontainers::detail::if_iterators<From, To> = 0,
          ::gpucontainers::detail::if_device_and_host_run<To, From> = 0>
To copy(cuda_cub::cross_system<host_system_tag, device_system_tag> /*systems*/, From first,
        From last, To to) {
  return ::gpucontainers::detail::copy_for_thrust(first, last - first, to);
}

template <class From, class Size, class To, ::gpucontainers::detail::if_iterators<From, To> = 0,
          ::gpucontainers::detail::if_download<From, To> = 0>
To copy_n(cuda_cub::cross_system<device_system_tag, host_system_tag> /*systems*/, From first,
          Size count, To to) {
  return ::gpucontainers::detail::copy_for_thrust(first, static_cast<::std::ptrdiff_t>(count), to);
}

template <class From, class Size, class To, ::gpucontainers::detail::if_iterators<From, To> = 0,
          ::gpucontainers::detail::if_device_and_host_run<To, From> = 0>
To copy_n(cuda_cub::cross_system<host_system_tag, device_system_tag> /*systems*/, From first,
          Size count, To to) {
  return ::gpucontainers::detail::copy_for_thrust(first, static_cast<::std::ptrdiff_t>(count), to);
}

#endif

}  // namespace detail
THRUST_NAMESPACE_END
