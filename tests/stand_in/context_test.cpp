// Contexts that the user made current, and what outlives one.
#include <optional>

#include "stand_in/control.hpp"
#include "support/every_container.hpp"

TEST_CASE("work on another device puts the user's context back") {
  auto far = (gc::detail::device_guard(1), test::filled<gc::device_vector<int>>(1));
  void* const own = stand_in::enter_user_context();
  test::grow(far);
  CHECK(stand_in::current_context() == own);
}

TEST_CASE("a staged transfer leaves the user's context current") {
  gc::set_transfer_threads(2);
  void* const own = stand_in::enter_user_context();
  CHECK(gc::to_device(test::ints(test::least_staged_upload, 1)).back() == 1);
  CHECK(stand_in::current_context() == own);
}

TEST_CASE("the last container on a stream destroys it") {
  const std::size_t before = stand_in::live_resources();
  {
    std::optional<gc::stream> stream(std::in_place);
    const gc::device_vector<int> v(*stream);
    stream.reset();
    CHECK(stand_in::live_resources() == before + 1);
  }
  CHECK(stand_in::live_resources() == before);
}

TEST_CASE("cudaDeviceEnablePeerAccess covers blocking containers") {
  const gc::stream stream;
  auto blocking = test::filled<test::matrix>(1);
  const gc::device_vector<int> ordered(stream, 1);
  const gc::detail::device_guard guard(1);
  REQUIRE(cudaDeviceEnablePeerAccess(0, 0) == cudaSuccess);
  CHECK(gc::detail::backend::unmapped_owner(test::address_of(blocking)) == -1);
  CHECK(gc::detail::backend::unmapped_owner(ordered.data().get()) == 0);
}
