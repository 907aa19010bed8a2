// A pointer to memory that both sides can use.
#pragma once

#include <gpucontainers/detail/memory/fancy_pointer.hpp>

GPUCONTAINERS_NAMESPACE_BEGIN

/// A `T*` into managed memory. It gives a real `T&`, while Thrust runs algorithms over it on the
/// device. No member throws or waits.
///
///     universal_ptr<float> first(managed_address);
///     thrust::sort(first, first + n);
template <class T>
class universal_ptr
    : public detail::fancy_pointer<universal_ptr, T, std::add_lvalue_reference_t<T>> {
 public:
  using detail::fancy_pointer<gpucontainers::universal_ptr, T,
                              std::add_lvalue_reference_t<T>>::fancy_pointer;
};

GPUCONTAINERS_NAMESPACE_END
