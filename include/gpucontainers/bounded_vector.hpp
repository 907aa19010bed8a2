// A vector with a fixed capacity, whose size lives on the device.
#pragma once

#include <gpucontainers/detail/algorithms/copy_fill_transform.hpp>
#include <gpucontainers/detail/core/vector/printing.hpp>
#include <gpucontainers/detail/structures/results/bounded_storage.hpp>
#include <gpucontainers/detail/thrust/policy.hpp>
#include <gpucontainers/stream.hpp>

#include <cstddef>
#include <initializer_list>

GPUCONTAINERS_NAMESPACE_BEGIN

/// Trivially copyable elements that kernels count and append to, with no wait for the host.
/// `detail::bounded_storage` has the other members, and says how an overflow is reported.
///
///     bounded_vector<int> kept(stream, v.size());
///     copy_if_into(v, kept, is_odd);
///     reduce_into(kept, sum);
template <class T, class A = device_allocator<T>>
class bounded_vector
    : public detail::bounded_storage<detail::basic_vector<T, A, memory_space::device>,
                                     bounded_view<T>, bounded_view<const T>> {
  using storage = detail::basic_vector<T, A, memory_space::device>;
  using base = detail::bounded_storage<storage, bounded_view<T>, bounded_view<const T>>;
  static_assert(detail::is_bytewise<T> && storage::space != memory_space::pageable,
                "gpucontainers: a bounded_vector holds trivially copyable elements, in memory that "
                "a kernel can reach");

 public:
  using pointer = typename storage::pointer;
  using const_pointer = typename storage::const_pointer;

  using base::base;

  /// Blocking, with no capacity. Makes no CUDA call, and throws only what `A()` does.
  bounded_vector() = default;

  GPUCONTAINERS_DETAIL_NO_LATE_STREAM(bounded_vector, std::size_t, A);
  GPUCONTAINERS_DETAIL_NO_LATE_STREAM(void resize, T, T);
  GPUCONTAINERS_DETAIL_NO_STREAM(void push_back, T);

  /// Keeps the first `count` elements and appends copies of `value`, after growing the capacity to
  /// `count` if that is more. Waits for the stream. Growth errors.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  void resize(std::size_t count, const T& value = T()) {
    this->resize_with(count, [&](const device_span<T>& places) { fill(places, value); });
  }

  /// Ordered. Throws as `assign_range` does.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  void assign(std::initializer_list<T> values) { this->assign_range(values); }

  /// Appends by a kernel, so in a full vector it is an overflow like any other. Ordered. Throws
  /// `cuda_error`, and as `view` does.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  void push_back(const T& value) { this->append(value); }

  /// Never throws or waits.
  [[nodiscard]] pointer data() noexcept { return this->places_.data(); }
  /// Never throws or waits.
  [[nodiscard]] const_pointer data() const noexcept { return this->places_.data(); }
};

/// As the member `swap`.
template <class T, class A, class = detail::this_build>
void swap(bounded_vector<T, A>& a, bounded_vector<T, A>& b) {
  a.swap(b);
}

GPUCONTAINERS_NAMESPACE_END
