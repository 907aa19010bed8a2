// Copies between views of one piece of memory as two types, and of elements with const members.
#include "support/test.hpp"

using floats = std::vector<float>;

namespace {

template <class View>
float* as_floats(View& view) {
  return reinterpret_cast<float*>(gc::detail::raw_address(view.data()));
}

struct tagged {
  const int id;
  float weight;
};

}  // namespace

TEST_CASE_TEMPLATE("a copy converts in place", V, gc::device_vector<int>, gc::pinned_vector<int>) {
  V v{1, 2, 3};
  const gc::basic_span<float, V::space> same(as_floats(v), v.size());
  gc::copy(v, same);
  CHECK(gc::to_host(same) == floats{1, 2, 3});
}

TEST_CASE("copies and transposes of matrices convert in place") {
  const auto converted = [](const auto& convert) {
    gc::pitched_matrix<int> m{{1, 2}, {3, 4}};
    const gc::matrix_view<float> same(as_floats(m), 2, 2, m.pitch());
    convert(m.view(), same);
    return gc::to_host(same);
  };
  CHECK(converted(gc::copy) == floats{1, 2, 3, 4});
  CHECK(converted(gc::transpose) == floats{1, 3, 2, 4});

  gc::pitched_matrix<int> wide{{1, 2, 3}, {4, 5, 6}};
  const gc::matrix_view<float> same(as_floats(wide), 2, 3, wide.pitch());
  gc::transpose(wide.view().transposed(), same);
  CHECK(gc::to_host(same) == floats{1, 2, 3, 4, 5, 6});
}

TEST_CASE("elements with a const member come back to the host") {
  const gc::device_vector<tagged> v{{1, 0.5F}, {2, 1.5F}};
  CHECK(gc::to_host(v)[1].id == 2);
  CHECK(std::vector<tagged>(v)[0].weight == 0.5F);
  const gc::device_vector<std::pair<const int, int>> pairs{{1, 2}};
  CHECK(gc::to_host(pairs)[0].second == 2);
}
