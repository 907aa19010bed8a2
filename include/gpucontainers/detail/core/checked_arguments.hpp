// Showing checked mode the views among a call's arguments, wherever they are hidden.
#pragma once

#include <gpucontainers/detail/core/iterators/range_access.hpp>
#include <gpucontainers/detail/core/view_policy.hpp>

#include <memory>
#include <type_traits>

GPUCONTAINERS_DETAIL_BEGIN

#ifdef GPUCONTAINERS_CHECKED

template <class Container>
using own_view =
    require<noexcept(std::declval<const Container&>().view()) &&
            std::is_same_v<decltype(std::declval<const Container&>().policy()), view_policy>>;

template <class Range>
using plain_array = require<std::is_pointer_v<iterator_of<Range>>>;

/// Lives as long as the call.
class checked_arguments : argument_marks {
 public:
  template <class... Arguments>
  explicit checked_arguments(const Arguments&... arguments) {
    (add(arguments), ...);
  }

  /// For a call whose first two arguments may be the ends of a range.
  template <class T, memory_space Space, class... Rest>
  void add_range(const vector_iterator<T, Space>& first, const vector_iterator<T, Space>& last,
                 const Rest&... /*rest*/) {
    if (first >= last) return;
    shown.push_back(gpucontainers_stream_of(first).mark(detail::raw_address(first),
                                                        static_cast<std::size_t>(last - first)));
  }
  template <class... Others>
  void add_range(const Others&... /*others*/) noexcept {}

 private:
  /// An array of views is data, which the call only moves.
  template <class Argument>
  void add([[maybe_unused]] const Argument& argument) {
    if constexpr (is_detected<own_view, Argument>) {
      add(argument.view());
    } else if constexpr (std::is_class_v<Argument> && !is_detected<plain_array, const Argument>) {
      find_in(std::addressof(argument), sizeof(Argument),
              !std::is_base_of_v<policy_source<Argument>, Argument>);
    }
  }
};

#else

struct checked_arguments {
  template <class... Arguments>
  explicit checked_arguments(const Arguments&... /*arguments*/) noexcept {}
};

#endif

GPUCONTAINERS_DETAIL_END
