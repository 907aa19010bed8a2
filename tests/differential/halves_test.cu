#include "differential/any_type.hpp"

TEST_CASE("calls are Thrust's over half floats, backwards" *
          doctest::test_suite("Thrust copies padding")) {
  test::compare_calls_for_any_type<__half, test::backwards>();
}
