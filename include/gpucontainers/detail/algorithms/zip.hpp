// Ranges that let one pass do the work of several: `zip` and `indices`.
#pragma once

#include <gpucontainers/detail/core/iterators/iterator_range.hpp>
#include <gpucontainers/detail/core/iterators/range_access.hpp>
#include <gpucontainers/detail/kernels/device_count.hpp>

#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/zip_iterator.h>

#include <cstddef>
#include <cuda/std/tuple>
#include <utility>

GPUCONTAINERS_NAMESPACE_BEGIN
namespace detail {

/// A zip whose size only the device knows. `Views` are those of its bounded ranges and scalars.
template <class It, class... Views>
class bounded_zip {
 public:
  using iterator = It;
  using value_type = value_type_of<It>;

  bounded_zip(const It& first, std::size_t most, const cuda::std::tuple<Views...>& views)
      : first_(first), most_(most), views_(views) {}

  /// Never throws or waits.
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE It begin() const { return first_; }

  // On the host these wait for the streams, and throw `append_overflow` and `cuda_error`.

  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE std::size_t size() const {
    return least_size(std::index_sequence_for<Views...>());
  }
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE It end() const {
    return first_ + static_cast<difference_of<It>>(size());
  }
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE bool empty() const { return size() == 0; }

  /// Never throws or waits; a device reference does.
  GPUCONTAINERS_HOST_DEVICE decltype(auto) operator[](std::size_t index) const {
    return *(first_ + static_cast<difference_of<It>>(index));
  }

 private:
  template <class View>
  GPUCONTAINERS_HOST_DEVICE static std::size_t size_of([[maybe_unused]] const View& view) {
    if constexpr (has_scalars<const View>) {
      return 1;
    } else {
      return view.size();
    }
  }

  template <std::size_t... Index>
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE std::size_t least_size(
      std::index_sequence<Index...> /*indices*/) const {
#ifndef __CUDA_ARCH__
    (detail::check_complete(cuda::std::get<Index>(views_)), ...);
#endif
    const std::size_t sizes[] = {size_of(cuda::std::get<Index>(views_))...};
    std::size_t least = most_;
    for (const std::size_t each : sizes) least = each < least ? each : least;
    return least;
  }

  friend auto gpucontainers_zipped_count(const bounded_zip& self) {
    return self.count(std::index_sequence_for<Views...>());
  }
  template <std::size_t... Index>
  [[nodiscard]] auto count(std::index_sequence<Index...> /*indices*/) const {
    return device_count<>{most_} & detail::count_of(cuda::std::get<Index>(views_)...);
  }

  It first_;
  std::size_t most_;
  cuda::std::tuple<Views...> views_;
};

/// A zip that passes on the faults of the scalars in it.
template <class It, class Count>
class scalar_zip : public iterator_range<It> {
 public:
  scalar_zip(const It& first, const Count& count)
      : iterator_range<It>(first, count.most), count_(count) {}

 private:
  friend Count gpucontainers_zipped_scalars(const scalar_zip& self) noexcept { return self.count_; }

  Count count_;
};

template <class Range>
auto view_if_it_has_state([[maybe_unused]] Range& range) {
  if constexpr (is_bounded<Range> || has_scalars<Range>) {
    return cuda::std::make_tuple(detail::as_view(range));
  } else {
    return cuda::std::tuple<>();
  }
}

struct zip_function {
  template <
      class... Ranges, require<(is_range<Ranges> || ...)> = 0,
      require<(is_random_access<decltype(detail::first_of(std::declval<Ranges&>()))> && ...)> = 0>
  auto operator()(Ranges&&... ranges) const {
    const auto count = detail::count_of(ranges...);
    const auto first = thrust::make_zip_iterator(detail::first_for_adaptor(ranges)...);
    if constexpr ((is_bounded<Ranges> || ...)) {
      return bounded_zip(first, count.most,
                         cuda::std::tuple_cat(detail::view_if_it_has_state(ranges)...));
    } else if constexpr ((has_scalars<Ranges> || ...)) {
      return scalar_zip(first, count);
    } else {
      return iterator_range(first, count.most);
    }
  }

  template <class... Sources, require<!((is_range<Sources> || is_endless<Sources>)&&...)> = 0>
  auto operator()(Sources&&... /*sources*/) const {
    static_assert(
        sizeof...(Sources) == 0,
        "gpucontainers: zip takes whole containers or views, and of iterators only constant or "
        "counting ones; for others call thrust::make_zip_iterator");
  }
};

}  // namespace detail

/// `zip(a, b, ...)`: tuples of the ranges' elements, which it refers to. Some may be constant or
/// counting iterators. Beside a bounded vector or its view, the shorter range counts and the size
/// stays on the device. Throws `std::invalid_argument` for other sizes that differ. Never waits.
inline constexpr detail::zip_function zip{};

/// 0, 1, ... up to `count - 1`. Throws `std::length_error` for a count that must have been
/// negative. Never waits.
inline iterator_range<thrust::counting_iterator<std::size_t>> indices(std::size_t count) {
  return {thrust::counting_iterator<std::size_t>(0), detail::checked_bytes<char>(count)};
}

GPUCONTAINERS_NAMESPACE_END
