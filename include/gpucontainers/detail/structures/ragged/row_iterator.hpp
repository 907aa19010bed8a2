// Going through the rows of a `ragged_vector` on the host.
#pragma once

#include <gpucontainers/detail/core/vector/other_vectors.hpp>
#include <gpucontainers/detail/structures/ragged/ragged_view.hpp>

#include <cstddef>
#include <iterator>
#include <memory>
#include <vector>

GPUCONTAINERS_DETAIL_BEGIN

/// Gives each row as a span. The first to be read fetches all the offsets, which waits for the
/// stream and throws `cuda_error`; the iterator's copies share them.
template <class T, class Offset>
class row_iterator {
 public:
  using value_type = device_span<T>;
  using reference = value_type;
  using pointer = void;
  using difference_type = std::ptrdiff_t;
  using iterator_category = std::forward_iterator_tag;

  row_iterator() = default;
  row_iterator(const ragged_view<T, Offset>& rows, std::size_t row)
      : rows_(rows), offsets_(std::make_shared<std::vector<Offset>>()), row_(row) {}

  reference operator*() const {
    std::vector<Offset>& offsets = *offsets_;
    if (offsets.empty()) {
      offsets = detail::make_foreign_vector<std::vector<Offset>>(rows_.offsets().begin(),
                                                                 rows_.offsets().size());
    }
    const auto first = static_cast<std::size_t>(offsets[row_]);
    return rows_.values().subspan(first, static_cast<std::size_t>(offsets[row_ + 1]) - first);
  }

  row_iterator& operator++() noexcept { return ++row_, *this; }
  row_iterator operator++(int) noexcept {
    row_iterator before = *this;
    ++row_;
    return before;
  }

  friend bool operator==(const row_iterator& a, const row_iterator& b) noexcept {
    return a.row_ == b.row_;
  }
  friend bool operator!=(const row_iterator& a, const row_iterator& b) noexcept {
    return !(a == b);
  }

 private:
  ragged_view<T, Offset> rows_;
  std::shared_ptr<std::vector<Offset>> offsets_;
  std::size_t row_ = 0;
};

GPUCONTAINERS_DETAIL_END
