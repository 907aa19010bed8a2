#include "differential/any_type.hpp"

TEST_CASE("calls are Thrust's over a zip of nested tuples" *
          doctest::test_suite("Thrust copies padding")) {
  test::compare_calls_for_any_type<test::nested, test::zipped>();
}
