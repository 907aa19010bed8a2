// What a `soa_view`'s `[]` gives for a row.
#pragma once

#include <gpucontainers/detail/core/element_proxy.hpp>

#include <cuda/std/tuple>

GPUCONTAINERS_DETAIL_BEGIN

/// A tuple of `element_proxy`s, so that in a kernel `auto row = view[i]` keeps the row's values.
/// Its members wait and throw as those of the proxies do.
template <class... Ts>
class row_proxy : public cuda::std::tuple<element_proxy<Ts>...> {
  using proxies = cuda::std::tuple<element_proxy<Ts>...>;
  using every_column = std::index_sequence_for<Ts...>;

 public:
  using value_type = cuda::std::tuple<std::remove_cv_t<Ts>...>;

  GPUCONTAINERS_HOST_DEVICE explicit row_proxy(const element_proxy<Ts>&... elements)
      : proxies(elements...) {}
  row_proxy(const row_proxy&) = default;

  // Each proxy is written as the row is: by its name, or without one.
  // NOLINTBEGIN(misc-unconventional-assign-operator,bugprone-unhandled-self-assignment)
  template <class Row = value_type, class = decltype(cuda::std::get<0>(std::declval<const Row&>()))>
  GPUCONTAINERS_HOST_DEVICE const row_proxy& operator=(const Row& values) const&& {
    return write<const proxies&&>(values, every_column());
  }
  template <class Row = value_type, class = decltype(cuda::std::get<0>(std::declval<const Row&>()))>
  GPUCONTAINERS_HOST_DEVICE const row_proxy& operator=(const Row& values) const& {
    return write<const proxies&>(values, every_column());
  }
  GPUCONTAINERS_HOST_DEVICE const row_proxy& operator=(const row_proxy& other) const&& {
    return write<const proxies&&>(other, every_column());
  }
  GPUCONTAINERS_HOST_DEVICE const row_proxy& operator=(const row_proxy& other) const& {
    return write<const proxies&>(other, every_column());
  }
  // NOLINTEND(misc-unconventional-assign-operator,bugprone-unhandled-self-assignment)

  GPUCONTAINERS_HOST_DEVICE friend void swap(row_proxy&& a, row_proxy&& b) {
    a.swap_elements(b, every_column());
  }

 private:
  template <class Self, class Row, std::size_t... Index>
  GPUCONTAINERS_HOST_DEVICE const row_proxy& write(const Row& values,
                                                   std::index_sequence<Index...> /*all*/) const {
    static_assert(cuda::std::tuple_size<Row>::value == sizeof...(Ts),
                  "gpucontainers: a row takes a value for each column");
    ((cuda::std::get<Index>(static_cast<Self>(*this)) = cuda::std::get<Index>(values)), ...);
    return *this;
  }

  template <std::size_t... Index>
  GPUCONTAINERS_HOST_DEVICE void swap_elements(const proxies& other,
                                               std::index_sequence<Index...> /*all*/) const {
    (device_reference<Ts>(cuda::std::get<Index>(*this)).swap(cuda::std::get<Index>(other)), ...);
  }
};

GPUCONTAINERS_DETAIL_END

/// @cond
// Structured bindings ask the standard's traits, and libcu++ its own.
namespace cuda::std {
template <class... Ts>
struct tuple_size<gpucontainers::detail::row_proxy<Ts...>>
    : integral_constant<size_t, sizeof...(Ts)> {};
template <size_t Index, class... Ts>
struct tuple_element<Index, gpucontainers::detail::row_proxy<Ts...>>
    : tuple_element<Index, tuple<gpucontainers::detail::element_proxy<Ts>...>> {};
}  // namespace cuda::std

// NOLINTBEGIN(bugprone-std-namespace-modification): specializations for a type of our own
template <class... Ts>
struct std::tuple_size<gpucontainers::detail::row_proxy<Ts...>>
    : ::cuda::std::tuple_size<gpucontainers::detail::row_proxy<Ts...>> {};
template <std::size_t Index, class... Ts>
struct std::tuple_element<Index, gpucontainers::detail::row_proxy<Ts...>>
    : ::cuda::std::tuple_element<Index, gpucontainers::detail::row_proxy<Ts...>> {};
// NOLINTEND(bugprone-std-namespace-modification)
/// @endcond
