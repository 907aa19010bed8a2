#include "differential/any_type.hpp"

TEST_CASE("calls are Thrust's over structs that check themselves, permuted" *
          doctest::test_suite("Thrust copies padding")) {
  test::compare_calls_for_any_type<test::guarded, test::permuted>();
}
