// Our headers with only CUB in a namespace of the program's.
#define CUB_WRAPPED_NAMESPACE wrapped

#include <thrust/sort.h>

#include "support/test.hpp"

TEST_CASE("a sort with zipped values compiles there, and is right") {
  using namespace thrust;
  gc::device_vector<int> keys{2, 1};
  gc::device_vector<int> a{3, 4};
  gc::device_vector<double> b{5, 6};
  sort_by_key(keys.begin(), keys.end(), make_zip_iterator(a.begin(), b.begin()));
  CHECK(test::values(a) == test::ints{4, 3});
}
