// Turning nested initializer lists into extents and flat values.
#pragma once

#include <gpucontainers/detail/runtime.hpp>

#include <array>
#include <cstddef>
#include <initializer_list>
#include <stdexcept>
#include <vector>

GPUCONTAINERS_DETAIL_BEGIN

template <class T, int Depth>
struct nested {
  using type = std::initializer_list<typename nested<T, Depth - 1>::type>;
};
template <class T>
struct nested<T, 0> {
  using type = T;
};

template <class T, int Rank>
class flattened {
 public:
  /// Throws `std::invalid_argument` if the lists are ragged.
  explicit flattened(typename nested<T, Rank>::type lists) { add<Rank>(lists, true); }

  std::array<std::size_t, 3> extents{Rank == 3 ? 0 : 1, 0, 0};
  std::vector<T> values;

 private:
  template <int Depth>
  void add(const typename nested<T, Depth>::type& list, bool is_first) {
    if constexpr (Depth == 0) {
      values.push_back(list);
    } else {
      std::size_t& extent = extents[3 - Depth];
      if (is_first) extent = list.size();
      if (list.size() != extent) {
        detail::throw_error<std::invalid_argument>("a list of %zu follows one of %zu", list.size(),
                                                   extent);
      }
      for (const auto& inner : list) add<Depth - 1>(inner, is_first && &inner == list.begin());
    }
  }
};

GPUCONTAINERS_DETAIL_END
