#include <thread>
#include <type_traits>

#include "support/slow_work.hpp"
#include "support/test.hpp"

#if GPUCONTAINERS_CUDA_BACKEND
#if THRUST_VERSION >= 300200
#include <cuda/stream>
#else
#include <cuda/stream_ref>
#endif
#endif

static_assert(std::is_trivially_copyable_v<gc::stream_ref>);
static_assert(std::is_convertible_v<gc::stream_ref::native_handle_type, gc::stream_ref>);
static_assert(std::is_convertible_v<const gc::stream&, gc::stream_ref>);
static_assert(!std::is_convertible_v<gc::stream, gc::stream_ref>, "a temporary would dangle");
static_assert(!std::is_convertible_v<int, gc::stream_ref>);
static_assert(!std::is_copy_constructible_v<gc::stream>);
static_assert(std::is_base_of_v<std::system_error, gc::cuda_error>);

TEST_CASE("a null handle is the default stream") {
  CHECK(gc::stream_ref(gc::stream_ref::native_handle_type{}) == gc::stream_ref());
  CHECK(gc::stream_ref().device() == 0);
}

TEST_CASE("moving a stream moves its handle") {
  gc::stream first;
  const auto handle = first.get();
  gc::stream second = std::move(first);
  CHECK(second.get() == handle);
  first = std::move(second);
  CHECK(gc::stream_ref(first).get() == handle);
  CHECK(gc::stream_ref(handle).device() == first.device());
}

TEST_CASE("synchronize waits for queued work") {
  const gc::stream stream(gc::non_blocking);
  test::hold(stream);
  CHECK(test::is_still_held(stream));
  stream.synchronize();
  CHECK(stream.is_done());
}

TEST_CASE("order holds the later stream back without waiting") {
  const gc::stream earlier(gc::non_blocking);
  const gc::stream later(gc::non_blocking);
  gc::device_vector<int> v(later, 4);
  later.synchronize();
  test::fill_late(earlier, v.data().get(), 4, 9);
  gc::order(earlier, later);
  CHECK(test::is_still_held(earlier));
  CHECK(v[3] == 9);
}

TEST_CASE("a stream orders itself with the default stream unless it is non-blocking") {
  const gc::stream stream;
  gc::device_vector<int> v(4);
  test::fill_late(stream, v.data().get(), 4, 9);
  CHECK(v[3] == 9);
}

TEST_CASE("events time the work between them") {
  const gc::stream stream;
  gc::event start;
  gc::event stop;
  CHECK(stop.is_done());
  CHECK_THROWS_AS(static_cast<void>(stop.elapsed_since(start)), std::invalid_argument);
  start.record(stream);
  start.synchronize();
  std::this_thread::sleep_for(std::chrono::milliseconds(5));
  stop.record(stream);
  CHECK(stop.elapsed_since(start).count() >= 4.0F);

  gc::event untimed(gc::no_timing);
  untimed.record(stream);
  CHECK_THROWS_AS(static_cast<void>(untimed.elapsed_since(start)), std::invalid_argument);
}

#if GPUCONTAINERS_CUDA_BACKEND
TEST_CASE("streams convert with libcu++'s") {
  const gc::stream stream;
  const cuda::stream_ref theirs(stream.get());
  CHECK(gc::device_vector<int>(theirs, 2).stream() == stream.get());
}

TEST_CASE("a CUDA failure names its code and call, and leaves no error behind") {
  try {
    gc::detail::backend::set_device(1000);
    FAIL("nothing was thrown");
  } catch (const gc::cuda_error& error) {
    CHECK(error.code() == std::error_code(cudaErrorInvalidDevice, gc::cuda_category()));
    CHECK(test::contains(error.what(), "cudaSetDevice: invalid device ordinal"));
  }
  CHECK(cudaPeekAtLastError() == cudaSuccess);
}
#endif
