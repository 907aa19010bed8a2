#include "differential/any_type.hpp"

TEST_CASE("calls are Thrust's over floats" * doctest::test_suite("Thrust copies padding")) {
  test::compare_calls_for_any_type<float, test::plainly>();
}
