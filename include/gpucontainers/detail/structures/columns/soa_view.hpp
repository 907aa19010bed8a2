// What a kernel sees of a `soa_vector`.
#pragma once

#include <gpucontainers/detail/core/span.hpp>
#include <gpucontainers/detail/structures/columns/column_pointers.hpp>
#include <gpucontainers/detail/structures/columns/row_proxy.hpp>

#include <thrust/iterator/zip_iterator.h>
#include <thrust/tuple.h>

GPUCONTAINERS_NAMESPACE_BEGIN

/// A trivially copyable view of columns of one size. It carries the vector's stream, and stays
/// valid as long as the vector's iterators do. No member waits, though a device reference does;
/// only the slices throw, and in checked mode `[]`.
///
///     __global__ void move(soa_view<float, float> p) {
///       p.column<0>()[threadIdx.x] += p.column<1>()[threadIdx.x];
///     }
template <class... Ts>
class soa_view : public detail::sliceable<soa_view<Ts...>> {
  using every_column = std::index_sequence_for<Ts...>;

 public:
  using size_type = std::size_t;
  using iterator = thrust::zip_iterator<thrust::tuple<typename device_span<Ts>::iterator...>>;
  using value_type = typename iterator::value_type;
  /// A tuple of what each column's span gives.
  using reference = std::conditional_t<GPUCONTAINERS_CUDA_BACKEND != 0, detail::row_proxy<Ts...>,
                                       typename iterator::reference>;

  /// Empty.
  soa_view() = default;

  /// For `soa_vector`.
  template <class... Us, detail::require<(detail::adds_qualifiers<Us, Ts> && ...)> = 0>
  GPUCONTAINERS_HOST_DEVICE soa_view(const detail::indexed_pointers<every_column, Us...>& columns,
                                     size_type count, const detail::bound_stream& on) noexcept
      : columns_(convert(columns, every_column())), size_(count), bound_(on) {}

  /// Adds const.
  template <class... Us, detail::require<(detail::adds_qualifiers<Us, Ts> && ...)> = 0>
  GPUCONTAINERS_HOST_DEVICE soa_view(const soa_view<Us...>& other) noexcept
      : soa_view(other.columns_, other.size_, other.bound_) {}

#ifndef __CUDACC_RTC__
  /// A `soa_vector`. A temporary one does not convert, since the view would dangle.
  template <class Vector,
            detail::require<std::is_convertible_v<detail::view_of<Vector>, soa_view>> = 0>
  soa_view(Vector& vector) noexcept : soa_view(vector.view()) {}
  template <class Vector,
            detail::require<std::is_convertible_v<detail::view_of<Vector>, soa_view>> = 0>
  soa_view(const Vector&&) = delete;
#endif

  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE size_type size() const noexcept { return size_; }
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE bool empty() const noexcept { return size_ == 0; }
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE stream_ref stream() const noexcept {
    return bound_.stream();
  }

  /// A `device_span`.
  template <std::size_t Index>
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE auto column() const noexcept {
    return span_at(detail::column_at<Index>(columns_));
  }

  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE iterator begin() const noexcept {
    return zip_at(0, every_column());
  }
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE iterator end() const noexcept {
    return zip_at(size_, every_column());
  }
  GPUCONTAINERS_HOST_DEVICE reference operator[](size_type index) const
      noexcept(!detail::is_checked) {
    detail::check_access(index, size_);
    return row_at(index, every_column());
  }

  /// `count` rows from `offset`. Throws `std::out_of_range`; in device code it traps.
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE soa_view subspan(size_type offset,
                                                           size_type count) const {
    detail::check_slice_anywhere(offset, count, size_);
    return {moved_by(offset, every_column()), count, bound_};
  }
  using detail::sliceable<soa_view>::subspan;

 private:
  template <class...>
  friend class soa_view;

  GPUCONTAINERS_HOST_DEVICE friend detail::bound_stream gpucontainers_stream_of_places(
      const soa_view& self) noexcept {
    return self.bound_;
  }

  template <std::size_t... Index>
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE detail::column_pointers<Ts...> moved_by(
      size_type rows, std::index_sequence<Index...> /*indices*/) const noexcept {
    return {{detail::column_at<Index>(columns_) + rows}...};
  }

  template <class Columns, std::size_t... Index>
  GPUCONTAINERS_HOST_DEVICE static detail::column_pointers<Ts...> convert(
      const Columns& columns, std::index_sequence<Index...> /*indices*/) noexcept {
    return {{detail::column_at<Index>(columns)}...};
  }

  template <class T>
  GPUCONTAINERS_HOST_DEVICE device_span<T> span_at(T* start) const noexcept {
    return {typename device_span<T>::iterator(start, bound_), size_};
  }

  template <std::size_t... Index>
  GPUCONTAINERS_HOST_DEVICE iterator
  zip_at(size_type row, std::index_sequence<Index...> /*indices*/) const noexcept {
    return iterator(
        thrust::make_tuple(column<Index>().begin() + static_cast<std::ptrdiff_t>(row)...));
  }

  template <std::size_t... Index>
  GPUCONTAINERS_HOST_DEVICE reference row_at(size_type row,
                                             std::index_sequence<Index...> /*indices*/) const
      noexcept(!detail::is_checked) {
    return reference(column<Index>().begin()[static_cast<std::ptrdiff_t>(row)]...);
  }

  detail::column_pointers<Ts...> columns_;
  size_type size_ = 0;
  detail::bound_stream bound_;

#ifdef GPUCONTAINERS_CHECKED
  struct column_marks {
    detail::view_mark each[sizeof...(Ts)];
  };

  template <std::size_t... Index>
  GPUCONTAINERS_HOST_DEVICE column_marks
  marks_of(std::index_sequence<Index...> /*indices*/) const noexcept {
    return {{bound_.mark(detail::column_at<Index>(columns_), size_)...}};
  }

  column_marks marks_ = marks_of(every_column());
#endif
};

GPUCONTAINERS_NAMESPACE_END
