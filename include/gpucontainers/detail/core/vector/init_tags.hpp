// Tags that say how new elements start out.
#pragma once

#include <gpucontainers/detail/core/vector/thrust_vectors.hpp>
#include <gpucontainers/detail/runtime/utility.hpp>

GPUCONTAINERS_NAMESPACE_BEGIN
namespace detail {

/// Keeps `{}` from converting to a tag, so that `resize(n, {})` still means a value.
enum class tag_key {};

}  // namespace detail

/// The type of `no_init`. Thrust's and libcu++'s tags of that name convert to it.
struct no_init_t {
  constexpr explicit no_init_t(detail::tag_key /*key*/) noexcept {}
  template <class Tag, detail::require<detail::is_foreign_no_init<Tag>> = 0>
  constexpr no_init_t(const Tag& /*tag*/) noexcept {}
};

/// Leaves new elements unwritten. They must be trivially copyable.
inline constexpr no_init_t no_init{detail::tag_key{}};

/// The type of `default_init`. Thrust's tag of that name converts to it.
struct default_init_t {
  constexpr explicit default_init_t(detail::tag_key /*key*/) noexcept {}
  template <class Tag, detail::require<detail::is_foreign_default_init<Tag>> = 0>
  constexpr default_init_t(const Tag& /*tag*/) noexcept {}
};

/// Runs the default constructor of new elements, and leaves them unwritten if it is trivial.
inline constexpr default_init_t default_init{detail::tag_key{}};

GPUCONTAINERS_NAMESPACE_END
