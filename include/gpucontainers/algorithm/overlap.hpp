// Whether a source and a destination share memory.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <gpucontainers/algorithm/region.hpp>
#include <numeric>
#include <stdexcept>

namespace gpucontainers::detail {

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

template <class It>
std::optional<region> covered_by(const It& first, std::size_t count) {
  if constexpr (layout_of<It>::is_reversed) {
    return region_of(layout_of<It>::address(first) - (count - 1), count);
  } else if constexpr (is_regional<It>) {
    return region_of(first, count);
  } else {
    return std::nullopt;
  }
}

/// Whether two ranges are the very same cells in the same order. Throws if they overlap otherwise,
/// as far as can be seen.
template <class From, class To>
bool is_same_range(const From& from, const To& to, std::size_t count) {
  const std::optional<region> source = covered_by(from, count);
  const std::optional<region> target = covered_by(to, count);
  if (!source || !target || !footprint(*source).meets(footprint(*target))) return false;
  std::array<region, 2> both{*source, *target};
  if (source->first == target->first && source->cell_bytes == target->cell_bytes &&
      (layout_of<From>::is_reversed == layout_of<To>::is_reversed || count == 1) && unify(both) &&
      std::equal(both[0].shape.stride, both[0].shape.stride + 3, both[1].shape.stride)) {
    return true;
  }
  throw std::invalid_argument(
      "gpucontainers: the source and the destination overlap without being the very same range");
}

}  // namespace gpucontainers::detail
