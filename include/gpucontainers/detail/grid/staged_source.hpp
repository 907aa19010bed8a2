// Reading a source through a temporary, where a call may write over it.
#pragma once

#include <gpucontainers/detail/core/vector/basic_vector.hpp>
#include <gpucontainers/detail/grid/overlap.hpp>
#include <gpucontainers/memory/device_allocator.hpp>

#include <thrust/iterator/zip_iterator.h>

#include <cstddef>
#include <cuda/std/tuple>
#include <memory>
#include <tuple>
#include <type_traits>

GPUCONTAINERS_DETAIL_BEGIN
inline namespace GPUCONTAINERS_DETAIL_BUILD {

template <class It>
inline constexpr bool is_stageable =
    is_random_access<It> && !is_generated<It> && std::is_copy_constructible_v<value_type_of<It>>;

/// A copy of a source's elements, on the side that reads them. It is made and freed in the order of
/// `on`.
template <class It, class = void>
class staged_source {
  using T = value_type_of<It>;
  static constexpr bool is_on_device = iterator_space<It> == memory_space::device ||
                                       (iterator_space<It> == memory_space::managed && has_kernels);

 public:
  staged_source(const bound_stream& on, const It& first, std::size_t count) {
    if constexpr (is_on_device) {
      values_.set_stream(on.stream());
    } else {
      detail::wait_for_operands(on, detail::only_read(first));
    }
    values_.assign(first, detail::advanced(first, count));
  }

  [[nodiscard]] auto begin() { return values_.begin(); }

 private:
  std::conditional_t<is_on_device, basic_vector<T, device_allocator<T>, memory_space::device>,
                     basic_vector<T, std::allocator<T>, memory_space::pageable>>
      values_;
};

/// What nothing can write over, or nothing can copy, is read where it is.
template <class It>
class staged_source<It, std::enable_if_t<!is_stageable<It>>> {
 public:
  staged_source(const bound_stream& /*on*/, const It& first, std::size_t /*count*/)
      : first_(first) {}

  [[nodiscard]] const It& begin() const noexcept { return first_; }

 private:
  It first_;
};

/// A zip stays one, so that a function still gets references to its members.
template <template <class...> class Tuple, class... Its>
class staged_source<thrust::zip_iterator<Tuple<Its...>>,
                    std::enable_if_t<is_stageable<thrust::zip_iterator<Tuple<Its...>>>>> {
  using parts = std::tuple<staged_source<Its>...>;

 public:
  staged_source(const bound_stream& on, const thrust::zip_iterator<Tuple<Its...>>& first,
                std::size_t count)
      : parts_(cuda::std::apply(
            [&](const Its&... each) { return parts(staged_source<Its>(on, each, count)...); },
            first.get_iterator_tuple())) {}

  [[nodiscard]] auto begin() {
    return std::apply([](auto&... each) { return thrust::make_zip_iterator(each.begin()...); },
                      parts_);
  }

 private:
  parts parts_;
};

/// Throws for a source that cannot be copied aside, if it is in the destination's container.
template <class From, class To>
void check_stageable([[maybe_unused]] const From& from, [[maybe_unused]] const To& to) {
  if constexpr (!is_stageable<From> && !is_generated<From>) {
    if (!detail::may_overlap_unseen(from, to) ||
        !operands_of(from).shares_a_block_with(operands_of(to)))
      return;
    throw_error<std::invalid_argument>(
        "the source may overlap the destination behind an adaptor, and its elements cannot be "
        "copied aside; write to another container");
  }
}

/// Calls `use(sources...)`, with copies of them if `to` may overlap one where that cannot be seen.
/// A host compiler can copy none that needs a kernel, but then it cannot write over one either.
template <class To, class Use, class... From>
void with_stable_sources([[maybe_unused]] const bound_stream& on,
                         [[maybe_unused]] std::size_t count, [[maybe_unused]] const To& to,
                         const Use& use, const From&... from) {
  if constexpr ((hides_extent::of<To>() || ... || hides_extent::of<From>()) &&
                (has_kernels || ((iterator_space<From> != memory_space::device) && ...))) {
    if (count != 0 && (detail::may_overlap_unseen(from, to) || ...)) {
      (detail::check_stageable(from, to), ...);
      return use(staged_source<From>(on, from, count).begin()...);
    }
  }
  use(from...);
}

}  // namespace GPUCONTAINERS_DETAIL_BUILD
GPUCONTAINERS_DETAIL_END
