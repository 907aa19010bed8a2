#include "support/slow_work.hpp"
#include "support/test.hpp"

namespace {

struct interval {
  int low;
  int high;
};

}  // namespace

TEST_CASE("a unique pointer moves, and a shared one counts its owners") {
  {
    gc::device_unique_ptr<interval> unique = gc::make_device_unique<interval>(1, 2);
    CHECK(gc::to_host(unique.view())[0].high == 2);
    const interval* const address = unique.get();
    gc::device_shared_ptr<interval> shared = std::move(unique);
    CHECK(unique == nullptr);  // NOLINT(bugprone-use-after-move)
    const gc::device_shared_ptr<const interval> other = shared;
    CHECK((other.get() == address && other.use_count() == 2));
    shared.reset();
    CHECK(gc::to_host(other.view())[0].low == 1);
    CHECK_THROWS_AS(static_cast<void>(shared.view()), std::logic_error);
  }
  CHECK(test::pool_bytes_in_use() == 0);
}

TEST_CASE("an object follows its stream, and is not reused under that stream's work") {
  const gc::stream own(gc::non_blocking);
  const gc::stream other(gc::non_blocking);
  gc::device_vector<int> result(own, 1);
  {
    auto object = gc::make_device_unique<int>(other);
    CHECK(gc::to_host(object.view())[0] == 0);
    test::fill_late(other, object.get(), 1, 5);
    object.set_stream(own);
    test::copy_late(own, result.data().get(), object.get(), 1);
  }
  CHECK(gc::to_host(gc::make_device_unique<int>(other, 6).view())[0] == 6);
  CHECK(result[0] == 5);
}

TEST_CASE("a blocking object is built when the call returns, and its end waits for the device") {
  const gc::stream other(gc::non_blocking);
  gc::device_vector<int> result(1);
  test::hold({});
  auto object = gc::allocate_device_shared<int>(gc::device_malloc_allocator<char>(), 7);
  CHECK(gc::stream_ref().is_done());
  test::copy_late(other, result.data().get(), object.get(), 1);
  object = nullptr;
  CHECK(other.is_done());
  CHECK(result[0] == 7);
}
