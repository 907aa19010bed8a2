// The random-access iterator behind every adaptor.
#pragma once

#include <gpucontainers/detail/core/iterators/iterator_systems.hpp>
#include <gpucontainers/detail/core/iterators/traits.hpp>
#include <gpucontainers/detail/core/iterators/vector_iterator.hpp>
#include <gpucontainers/detail/runtime/config.hpp>
#include <gpucontainers/detail/runtime/utility.hpp>

#ifndef __CUDACC_RTC__
#include <iterator>
#endif

GPUCONTAINERS_DETAIL_BEGIN

template <class Source>
using origin_distance_of =
    decltype(std::declval<const Source&>().distance_from(std::declval<const Source&>()));

/// What `->` gives on an iterator with this reference, and how it is made from one.
template <class Reference>
struct arrow_for {
  using type = void;
};
template <class T>
struct arrow_for<T&> {
  using type = T*;
  GPUCONTAINERS_HOST_DEVICE static type to(T& element) noexcept {
    return __builtin_addressof(element);
  }
};
template <class T>
struct arrow_for<device_reference<T>> {
  using position = vector_iterator<T, memory_space::device>;
  using type = typename position::pointer;
  GPUCONTAINERS_HOST_DEVICE static type to(const device_reference<T>& element) noexcept {
    return position((&element).get(), gpucontainers_stream_of(element)).operator->();
  }
};

/// A 64-bit index into a `Source`, which maps it to an element of its `base_iterator`. It never
/// claims to be contiguous. No member throws or waits; a device reference does.
template <class Source>
class indexed_iterator {
  using traits = iterator_traits<typename Source::base_iterator>;

 public:
  using value_type = std::remove_cv_t<typename traits::value_type>;
  using reference = typename traits::reference;
  using pointer = typename arrow_for<reference>::type;
  using difference_type = std::ptrdiff_t;
  using iterator_category = typename traits::iterator_category;
  using iterator_concept = std::random_access_iterator_tag;

  indexed_iterator() = default;

  GPUCONTAINERS_DETAIL_ANY_CALLEE
  GPUCONTAINERS_HOST_DEVICE explicit indexed_iterator(const Source& source) : source_(source) {}

  /// At index zero of `Source(first, parameter)`.
  GPUCONTAINERS_DETAIL_ANY_CALLEE
  template <class First, class Parameter,
            require<std::is_constructible_v<Source, const First&, Parameter>> = 0>
  GPUCONTAINERS_HOST_DEVICE indexed_iterator(const First& first, Parameter parameter)
      : source_(first, parameter) {}

  /// Adds const.
  GPUCONTAINERS_DETAIL_ANY_CALLEE
  template <class Other, require<std::is_convertible_v<const Other&, Source>> = 0>
  GPUCONTAINERS_HOST_DEVICE indexed_iterator(const indexed_iterator<Other>& other)
      : source_(other.source()), index_(other.index()) {}

  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE const Source& source() const noexcept { return source_; }
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE difference_type index() const noexcept { return index_; }

  /// The underlying iterator at index zero.
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE const auto& base() const noexcept {
    return source_.first;
  }

  GPUCONTAINERS_HOST_DEVICE reference operator*() const { return source_(index_); }
  template <class Pointer = pointer, require<!std::is_void_v<Pointer>> = 0>
  GPUCONTAINERS_HOST_DEVICE pointer operator->() const {
    return arrow_for<reference>::to(**this);
  }
  GPUCONTAINERS_HOST_DEVICE reference operator[](difference_type steps) const {
    return source_(index_ + steps);
  }

  GPUCONTAINERS_HOST_DEVICE indexed_iterator& operator+=(difference_type steps) noexcept {
    index_ += steps;
    return *this;
  }
  GPUCONTAINERS_HOST_DEVICE indexed_iterator& operator-=(difference_type steps) noexcept {
    return *this += -steps;
  }
  GPUCONTAINERS_HOST_DEVICE indexed_iterator& operator++() noexcept { return *this += 1; }
  GPUCONTAINERS_HOST_DEVICE indexed_iterator& operator--() noexcept { return *this -= 1; }
  GPUCONTAINERS_HOST_DEVICE indexed_iterator operator++(int) { return ++*this - 1; }
  GPUCONTAINERS_HOST_DEVICE indexed_iterator operator--(int) { return --*this + 1; }

  GPUCONTAINERS_HOST_DEVICE friend indexed_iterator operator+(indexed_iterator at,
                                                              difference_type steps) {
    return at += steps;
  }
  GPUCONTAINERS_HOST_DEVICE friend indexed_iterator operator+(difference_type steps,
                                                              indexed_iterator at) {
    return at += steps;
  }
  GPUCONTAINERS_HOST_DEVICE friend indexed_iterator operator-(indexed_iterator at,
                                                              difference_type steps) {
    return at -= steps;
  }
  GPUCONTAINERS_HOST_DEVICE friend difference_type operator-(const indexed_iterator& a,
                                                             const indexed_iterator& b) {
    if constexpr (is_detected<origin_distance_of, Source>) {
      return a.index_ - b.index_ + a.source_.distance_from(b.source_);
    } else {
      return a.index_ - b.index_;
    }
  }

#define GPUCONTAINERS_DETAIL_COMPARE(op)                                         \
  GPUCONTAINERS_HOST_DEVICE friend bool operator op(const indexed_iterator& a,   \
                                                    const indexed_iterator& b) { \
    return (a - b) op 0; /* NOLINT(bugprone-macro-parentheses) */                \
  }
  GPUCONTAINERS_DETAIL_COMPARE(==)
  GPUCONTAINERS_DETAIL_COMPARE(!=)
  GPUCONTAINERS_DETAIL_COMPARE(<)
  GPUCONTAINERS_DETAIL_COMPARE(>)
  GPUCONTAINERS_DETAIL_COMPARE(<=)
  GPUCONTAINERS_DETAIL_COMPARE(>=)
#undef GPUCONTAINERS_DETAIL_COMPARE

 private:
  Source source_{};
  difference_type index_ = 0;
};

GPUCONTAINERS_DETAIL_END
