// What a kernel sees of a `bounded_soa_vector`.
#pragma once

#include <gpucontainers/detail/structures/columns/soa_view.hpp>
#include <gpucontainers/detail/structures/results/bounded_view.hpp>

GPUCONTAINERS_NAMESPACE_BEGIN

/// Columns with one size, which is on the device. `detail::bounded_places` has the other members.
///
///     __global__ void emit(bounded_soa_view<float, int> live) { live.push_back(0.f, threadIdx.x);
///     }
template <class... Ts>
class bounded_soa_view : public detail::bounded_places<bounded_soa_view<Ts...>, soa_view<Ts...>> {
  using base = detail::bounded_places<bounded_soa_view, soa_view<Ts...>>;

 public:
  /// Whether a call may give it a new size.
  static constexpr bool is_resizable = !(std::is_const_v<Ts> || ...);

  using base::base;

  /// Adds const.
  template <class... Us, detail::require<(detail::adds_qualifiers<Us, Ts> && ...)> = 0>
  GPUCONTAINERS_HOST_DEVICE bounded_soa_view(const bounded_soa_view<Us...>& other) noexcept
      : base(other.storage(), gpucontainers_size_of(other)) {}

#ifndef __CUDACC_RTC__
  /// A `bounded_soa_vector`, and throws as its `view()` does. Never waits. A temporary one does not
  /// convert, since the view would dangle.
  template <class Vector,
            detail::require<std::is_convertible_v<detail::view_of<Vector>, bounded_soa_view>> = 0>
  bounded_soa_view(Vector& vector) : bounded_soa_view(vector.view()) {}
  template <class Vector,
            detail::require<std::is_convertible_v<detail::view_of<Vector>, bounded_soa_view>> = 0>
  bounded_soa_view(const Vector&&) = delete;
#endif

  /// A `bounded_span` of the same size.
  template <std::size_t Index>
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE auto column() const noexcept {
    const auto places = this->storage().template column<Index>();
    return bounded_span<typename decltype(places)::element_type>(places,
                                                                 gpucontainers_size_of(*this));
  }

  /// Appends to all the columns, as `bounded_view::push_back` does to one. Never waits.
  GPUCONTAINERS_HOST_DEVICE bool push_back(const std::remove_cv_t<Ts>&... values) const {
    static_assert(is_resizable, "gpucontainers: a const view cannot append");
    const std::size_t place = this->take_place();
    if (place >= this->capacity()) return false;
    construct(place, std::index_sequence_for<Ts...>(), values...);
    return true;
  }

 private:
  template <std::size_t... Index>
  GPUCONTAINERS_HOST_DEVICE void construct(std::size_t place,
                                           std::index_sequence<Index...> /*indices*/,
                                           const Ts&... values) const {
    (::new (static_cast<void*>(column<Index>().raw().data() + place)) Ts(values), ...);
  }
};

GPUCONTAINERS_NAMESPACE_END
