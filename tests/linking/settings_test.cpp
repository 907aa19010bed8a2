#include "linking/settings.hpp"

#include "support/test.hpp"

TEST_CASE("files that differ in their settings each keep their own behaviour") {
  const behaviour with = with_settings();
  const behaviour without = without_settings();
  CHECK(with.poisons_unwritten_elements);
  CHECK_FALSE(without.poisons_unwritten_elements);
  CHECK(with.uses_legacy_stream != test::on_gpu);
  CHECK(without.uses_legacy_stream);
  // So a function that passes a container from one to the other does not link.
  CHECK(with.vector_type != without.vector_type);
}
