// A user's namespace that has a function for each name of ours.
#include <doctest/doctest.h>
#include <thrust/iterator/iterator_adaptor.h>

#include "neighbours/every_call.hpp"

namespace poisoned {

template <class... Arguments>
struct found_by_look_up {
  static_assert(sizeof...(Arguments) == 0, "a call of the library's found a user's function");
  using type = int;
};

#define POISON(name)                                                               \
  template <class... Arguments, typename found_by_look_up<Arguments...>::type = 0> \
  void name(Arguments&&...);
#if __has_include("poisoned_names.hpp")  // The build writes it.
#include "poisoned_names.hpp"
#endif

#include "neighbours/samples.hpp"

template <class Base>
class iterator : public thrust::iterator_adaptor<iterator<Base>, Base> {
 public:
  using thrust::iterator_adaptor<iterator, Base>::iterator_adaptor;
};

}  // namespace poisoned

TEST_CASE("no function of the user's is called in place of ours") {
  CHECK(test::first_wrong_step<poisoned::sample, poisoned::is_odd, poisoned::doubled>() == 0);
}

TEST_CASE("nor through the user's iterator") {
  gpucontainers::device_vector<int> v{3, 9, 4};
  const poisoned::iterator<decltype(v.begin())> first(v.begin());
  CHECK(thrust::max_element(first, first + 3) - first == 1);
  gpucontainers::device_vector<int> copied(first, first + 3);
  gpucontainers::copy(gpucontainers::iterator_range(first, 3), copied);
  CHECK(thrust::reduce(copied.begin(), copied.end()) == 16);
}
