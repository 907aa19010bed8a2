#include <gpucontainers/interop/mdspan.hpp>

#include "support/test.hpp"

TEST_CASE("a view goes to an mdspan and back") {
  gc::pitched_volume<int> v(2, 3, 5);
  const auto block = v.block(0, 1, 1, 2, 2, 3);
  const auto cells = gc::to_mdspan(block);
  CHECK(cells.extent(2) == 3);
  CHECK(cells.data_handle() + cells.mapping()(1, 1, 2) == (&v(1, 2, 3)).get());
  const gc::stream stream;
  const gc::volume_view<int> back = gc::from_mdspan(stream, cells);
  CHECK(&back(1, 1, 2) == &v(1, 2, 3));
  CHECK(back.stream() == stream.get());
  CHECK(gc::to_mdspan(v).extent(0) + gc::to_mdspan(v.plane(0).row(1)).extent(0) == 7);
  CHECK(gc::to_mdspan(v.plane(0).col(1)).stride(0) * sizeof(int) == v.pitch());
}

TEST_CASE("layouts that do not fit are refused") {
  using extents = cuda::std::dextents<int, 2>;
  int host[6] = {0, 1, 2, 3, 4, 5};
  const cuda::std::mdspan<int, extents> by_rows(host, 2, 3);
  CHECK(gc::from_mdspan<gc::memory_space::pageable>(by_rows)(1, 0) == 3);
  const cuda::std::mdspan<int, extents, cuda::std::layout_left> by_columns(host, 2, 3);
  CHECK_THROWS_AS(gc::from_mdspan(by_columns), std::invalid_argument);

  using rgb = std::array<char, 3>;
  const gc::matrix_view<rgb> odd_pitch(reinterpret_cast<rgb*>(host), 2, 2, 8);
  CHECK_THROWS_AS(gc::to_mdspan(odd_pitch), std::invalid_argument);
}
