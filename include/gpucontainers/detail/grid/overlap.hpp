// Whether a source and a destination share memory.
#pragma once

#include <gpucontainers/detail/core/iterators/adaptors.hpp>
#include <gpucontainers/detail/core/iterators/iterator_operands.hpp>
#include <gpucontainers/detail/grid/region.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <stdexcept>

GPUCONTAINERS_DETAIL_BEGIN

/// The bytes that a region covers: runs of `width`, repeated along axes of falling stride.
class footprint {
 public:
  explicit footprint(const region& cells) noexcept
      : first_(reinterpret_cast<std::uintptr_t>(cells.first)), width_(cells.cell_bytes) {
    for (int i = 0; i < 3; ++i) {
      axes_[i] = {cells.shape.extent[i] > 1 ? cells.shape.stride[i] : 0, cells.shape.extent[i]};
    }
    std::sort(axes_, axes_ + 3, [](const axis& a, const axis& b) { return a.stride < b.stride; });
    for (axis& each : axes_) {
      if (each.stride != width_) continue;
      width_ *= each.extent;
      each = {0, 1};
    }
  }

  [[nodiscard]] bool meets(const footprint& other) const noexcept {
    if (first_ >= other.first_ + other.span(3) || other.first_ >= first_ + span(3)) return false;
    // Blocks side by side in one matrix: the runs repeat with one period and miss each other in it.
    const std::size_t period = std::gcd(this->period(), other.period());
    if (period != 0) {
      const std::size_t lead = (other.first_ % period + period - first_ % period) % period;
      if (lead >= width_ && lead + other.width_ <= period) return false;
    }
    return any_run(3, first_, 0, UINTPTR_MAX, [&](std::uintptr_t run) {
      return other.any_run(3, other.first_, run, run + width_, [](std::uintptr_t) { return true; });
    });
  }

 private:
  struct axis {
    std::size_t stride;
    std::size_t extent;
  };

  [[nodiscard]] std::size_t period() const noexcept {
    return std::gcd(axes_[0].stride, std::gcd(axes_[1].stride, axes_[2].stride));
  }

  /// From the first byte to the last, along the innermost `depth` axes.
  [[nodiscard]] std::size_t span(int depth) const noexcept {
    return depth == 0 ? width_
                      : span(depth - 1) + (axes_[depth - 1].extent - 1) * axes_[depth - 1].stride;
  }

  /// Whether `test` holds for a run that reaches into `[low, high)`.
  template <class Test>
  bool any_run(int depth, std::uintptr_t start, std::uintptr_t low, std::uintptr_t high,
               const Test& test) const noexcept {
    if (start >= high || start + span(depth) <= low) return false;
    if (depth == 0) return test(start);
    const auto [stride, extent] = axes_[depth - 1];
    const std::uintptr_t first_end = start + span(depth - 1);
    std::size_t i = first_end > low ? 0 : (low - first_end) / stride + 1;
    for (; i < extent && start + i * stride < high; ++i) {
      if (any_run(depth - 1, start + i * stride, low, high, test)) return true;
    }
    return false;
  }

  std::uintptr_t first_;
  std::size_t width_;
  axis axes_[3] = {};
};

/// What a range covers, where one region says it all: its cells in order, or if `is_reversed` from
/// the last.
struct ordered_region {
  region cells;
  bool is_reversed;
};

template <class It>
std::optional<ordered_region> exact_cover(const It& first, std::size_t count) {
  if constexpr (layout_of<It>::is_reversed) {
    const auto cells = detail::region_of(layout_of<It>::address(first) - (count - 1), count);
    if (cells) return ordered_region{*cells, true};
  } else if constexpr (is_regional<It>) {
    if (const auto cells = detail::region_of(first, count)) return ordered_region{*cells, false};
  }
  return std::nullopt;
}

template <class It, require<layout_of<It>::is_contiguous> = 0>
std::optional<ordered_region> exact_cover(const strided_iterator<It>& first, std::size_t count) {
  const std::ptrdiff_t step = first.source().step;
  const auto* const lowest =
      layout_of<strided_iterator<It>>::address(detail::advanced(first, step < 0 ? count - 1 : 0));
  const std::size_t stride = static_cast<std::size_t>(step < 0 ? -step : step) * sizeof(*lowest);
  return ordered_region{detail::make_region(lowest, {{1, 1, count}, {0, 0, stride}}), step < 0};
}

/// The regions that a range can be seen to touch. Through an adaptor they may be more than it does.
template <class It>
struct cover_of {
  static constexpr bool is_known = is_linear<It> || is_grid_iterator<It>;

  template <class Use>
  static void visit(const It& first, std::size_t count, const Use& use) {
    if (const auto exact = detail::exact_cover(first, count)) return use(exact->cells);
    if constexpr (is_grid_iterator<It>) {
      detail::for_each_region(first, count,
                              [&](const region& part, std::size_t /*offset*/) { use(part); });
    }
  }
};

template <class It>
struct cover_of<strided_iterator<It>> {
  static constexpr bool is_known = cover_of<It>::is_known;

  template <class Use>
  static void visit(const strided_iterator<It>& first, std::size_t count, const Use& use) {
    if (const auto exact = detail::exact_cover(first, count)) return use(exact->cells);
    const std::ptrdiff_t step = first.source().step;
    const std::ptrdiff_t reach = static_cast<std::ptrdiff_t>(count - 1) * step;
    cover_of<It>::visit(first.base() + (first.index() * step + std::min<std::ptrdiff_t>(reach, 0)),
                        static_cast<std::size_t>(reach < 0 ? -reach : reach) + 1, use);
  }
};

template <class It, bool Cycles>
struct cover_of<indexed_iterator<periodic_elements<It, Cycles>>> {
  static constexpr bool is_known = cover_of<It>::is_known;

  template <class Use>
  static void visit(const indexed_iterator<periodic_elements<It, Cycles>>& first, std::size_t count,
                    const Use& use) {
    const divider& period = first.source().period;
    const std::size_t end = static_cast<std::size_t>(first.index()) + count;
    cover_of<It>::visit(first.base(),
                        Cycles ? (std::min)(end, period.divisor()) : period.quotient(end - 1) + 1,
                        use);
  }
};

/// For ranges that are known to share memory.
template <class From, class To>
bool are_same_cells(const From& from, const To& to, std::size_t count) {
  if (sizeof(value_type_of<From>) != sizeof(value_type_of<To>)) return false;
  const auto source = detail::exact_cover(from, count);
  const auto target = detail::exact_cover(to, count);
  if (source && target && count > 1) {
    std::array<region, 2> both{source->cells, target->cells};
    return source->is_reversed == target->is_reversed && both[0].first == both[1].first &&
           unify(both) &&
           std::equal(both[0].shape.stride, both[0].shape.stride + 3, both[1].shape.stride);
  }
  // No region describes them, so ask each cell. Ranges that differ nearly always do so at once.
  for (std::size_t i = 0; i < count; ++i) {
    const void* const read = layout_of<From>::address(detail::advanced(from, i));
    if (read != layout_of<To>::address(detail::advanced(to, i))) return false;
    if constexpr (std::is_convertible_v<To, From>) {
      // One kind of iterator that agrees on the first steps and on the last agrees throughout.
      if (i == 1 && count > 3) i = count - 2;
    }
  }
  return true;
}

/// Whether two ranges are the very same cells in the same order. Throws if they overlap otherwise.
/// Both are false unless the cover of each is known.
template <class From, class To>
bool is_same_range([[maybe_unused]] const From& from, [[maybe_unused]] const To& to,
                   [[maybe_unused]] std::size_t count) {
  if constexpr (cover_of<From>::is_known && cover_of<To>::is_known) {
    bool overlaps = false;
    cover_of<From>::visit(from, count, [&](const region& source) {
      cover_of<To>::visit(to, count, [&](const region& target) {
        overlaps = overlaps || footprint(source).meets(footprint(target));
      });
    });
    if (!overlaps) return false;
    if (detail::are_same_cells(from, to, count)) return true;
    throw std::invalid_argument(
        "gpucontainers: the source and the destination overlap without being the very same range");
  } else {
    return false;
  }
}

/// Calls `visit(part)` for each iterator that steps with `at`, looking through zips and transform
/// iterators.
template <class It, class Visit>
void for_each_part(const It& at, const Visit& visit) {
  if constexpr (is_detected<zipped_of, It>) {
    cuda::std::apply([&](const auto&... parts) { (detail::for_each_part(parts, visit), ...); },
                     at.get_iterator_tuple());
  } else if constexpr (is_detected<functor_of, It>) {
    detail::for_each_part(at.base(), visit);
  } else {
    visit(at);
  }
}

template <class From, class To, class Test>
bool any_pair_of_parts(const From& from, const To& to, const Test& test) {
  bool holds = false;
  detail::for_each_part(from, [&](const auto& source) {
    detail::for_each_part(to, [&](const auto& target) { holds = test(source, target) || holds; });
  });
  return holds;
}

/// Whether a part of one range is the very same cells as a part of the other. Throws if two are
/// sure to overlap otherwise.
template <class From, class To>
bool check_overlap(const From& from, const To& to, std::size_t count) {
  return detail::any_pair_of_parts(from, to, [count](const auto& source, const auto& target) {
    return detail::is_same_range(source, target, count);
  });
}

/// Whether a part has memory under it and does not tell how much of that it touches, as a
/// permutation does not.
struct hides_extent {
  template <class It>
  static constexpr bool of() {
    if constexpr (is_detected<zipped_of, It>) {
      return any_part<hides_extent, zipped_of<It>>;
    } else if constexpr (is_detected<functor_of, It>) {
      return of<remove_cvref_t<base_of<It>>>();
    } else {
      return !cover_of<It>::is_known && !is_generated<It> &&
             (is_detected<parts_type, It> || is_detected<base_of, It>);
    }
  }
};

/// Whether two ranges may overlap where `check_overlap` cannot see.
template <class From, class To>
bool may_overlap_unseen(const From& from, const To& to) {
  return detail::any_pair_of_parts(from, to, [](const auto& source, const auto& target) {
    constexpr bool is_unseen = hides_extent::of<remove_cvref_t<decltype(source)>>() ||
                               hides_extent::of<remove_cvref_t<decltype(target)>>();
    return is_unseen && detail::may_share_allocation(source, target);
  });
}

GPUCONTAINERS_DETAIL_END
