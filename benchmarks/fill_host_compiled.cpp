#include "fill.hpp"

namespace {

const bench::group fill_host_compiled("fill_host_compiled", [] {
  bench::compare_fill<12>(true);
  bench::compare_fill<1>();
  bench::compare_fill<2>();
  bench::compare_fill<3>();
  bench::compare_fill<4>();
  bench::compare_fill<8>();
  bench::compare_fill<12>();
  bench::compare_fill<16>();
});

}  // namespace
