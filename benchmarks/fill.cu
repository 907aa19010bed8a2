#include <utility>

#include "fill.hpp"

namespace {

template <std::size_t... Index>
void compare_each_size(std::index_sequence<Index...> /*sizes*/) {
  (bench::compare_fill<Index + 1>(), ...);
}

const bench::group fill("fill", [] { compare_each_size(std::make_index_sequence<16>{}); });

}  // namespace
