// One of each kind of call that reaches our kernels, over a user's types.
#pragma once

#include <gpucontainers/gpucontainers.hpp>

#include <thrust/binary_search.h>
#include <thrust/count.h>
#include <thrust/extrema.h>
#include <thrust/find.h>
#include <thrust/partition.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>
#include <thrust/transform.h>
#include <thrust/unique.h>

#include <vector>

namespace test {

/// `Element` holds an `int value`, and has `+`, `<` and `==`. `IsOdd` and `Doubled` take one.
/// Returns the number of the first step that went wrong, or zero. It is static so that each file
/// keeps its own.
template <class Element, class IsOdd, class Doubled>
static int first_wrong_step() {
  namespace gc = ::gpucontainers;
  namespace algorithms = THRUST_NS_QUALIFIER;
  std::vector<bool> steps;
  const auto value_of = [](const Element& element) { return element.value; };

  gc::device_vector<Element> v(std::vector<Element>{{3}, {1}, {4}, {1}});
  v.insert(v.end(), 1, Element{5});
  steps.push_back(algorithms::max_element(v.begin(), v.end()) - v.begin() == 4);
  steps.push_back(algorithms::count_if(v.begin(), v.end(), IsOdd{}) == 4);
  steps.push_back(algorithms::reduce(v.begin(), v.end(), Element{}).value == 14);
  steps.push_back(algorithms::find(v.begin(), v.end(), Element{4}) - v.begin() == 2);

  gc::device_vector<int> keys{5, 4, 3, 2, 1};
  gc::device_vector<float> weights(5, 1.5F);
  algorithms::sort_by_key(keys.begin(), keys.end(),
                          algorithms::make_zip_iterator(v.begin(), weights.begin()));
  steps.push_back(value_of(v[0]) == 5);
  algorithms::sort(v.begin(), v.end());
  steps.push_back(algorithms::upper_bound(v.begin(), v.end(), Element{1}) - v.begin() == 2);
  v.erase(algorithms::unique(v.begin(), v.end()), v.end());
  steps.push_back(algorithms::stable_partition(v.begin(), v.end(), IsOdd{}) - v.begin() == 3);

  gc::bounded_vector<Element> odd(4);
  gc::device_scalar<Element> total;
  gc::copy_if_into(v, odd, IsOdd{});
  gc::transform_into(odd, odd, Doubled{});
  gc::inclusive_scan_into(odd, odd);
  gc::sort_into(odd, odd);
  gc::reduce_into(odd, total);
  steps.push_back(total.value().value == 2 + 8 + 18);

  gc::pitched_matrix<Element> m(2, 2);
  gc::copy(v, m);
  gc::transform(m, m, Doubled{});
  gc::transpose(m, m);
  steps.push_back(value_of(m(0, 1)) == 10);

  const gc::mirrored_vector<Element> mirror(3, Element{7});
  const gc::ragged_vector<Element> rows{{Element{1}, Element{2}}, {Element{3}}};
  gc::soa_vector<Element, int> columns(2);
  columns.push_back(Element{6}, 1);
  steps.push_back(gc::to_host(mirror.device_read()).back().value == 7);
  steps.push_back(gc::to_host(rows).back().back().value == 3);
  steps.push_back(value_of(columns.view().template column<0>().back()) == 6);

  for (std::size_t i = 0; i < steps.size(); ++i) {
    if (!steps[i]) return static_cast<int>(i) + 1;
  }
  return 0;
}

}  // namespace test
