#include <optional>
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

namespace {

using native = gc::stream_ref::native_handle_type;

/// The shapes of `rmm::cuda_stream_view` and `rmm::cuda_stream`.
struct rmm_view {
  [[nodiscard]] native value() const { return handle; }
  operator native() const { return handle; }

  native handle;
};
struct rmm_owner {
  [[nodiscard]] native value() const { return held.get(); }
  explicit operator native() const { return value(); }

  gc::stream held;
};

template <class C, class... Args>
using resize_call = decltype(std::declval<C&>().resize(std::declval<Args>()...));
template <class C, class S>
using push_call = decltype(std::declval<C&>().push_back(std::declval<S>()));
template <class C, class S>
using assign_call = decltype(std::declval<C&>().assign(1, std::declval<S>()));
template <class C, class S>
using insert_call =
    decltype(std::declval<C&>().insert(std::declval<C&>().end(), 1, std::declval<S>()));

template <class S>
constexpr bool is_never_a_bool() {
  using gc::detail::is_detected;
  using flags = gc::device_vector<bool>;
  static_assert(std::is_constructible_v<flags, S, int, bool>);
  static_assert(!std::is_constructible_v<flags, int, S>);
  static_assert(!std::is_constructible_v<flags, S, int, S>);
  static_assert(!std::is_constructible_v<gc::host_vector<bool>, int, S>);
  static_assert(!std::is_constructible_v<gc::pinned_vector<bool>, int, S>);
  static_assert(!std::is_constructible_v<gc::universal_vector<bool>, int, S>);
  static_assert(!std::is_constructible_v<gc::mirrored_vector<bool>, int, S>);
  static_assert(!std::is_constructible_v<gc::pitched_matrix<bool>, int, int, S>);
  static_assert(!std::is_constructible_v<gc::pitched_volume<bool>, int, int, int, S>);
  static_assert(!is_detected<resize_call, flags, int, S> && !is_detected<push_call, flags, S>);
  static_assert(!is_detected<assign_call, flags, S> && !is_detected<insert_call, flags, S>);
  static_assert(!is_detected<resize_call, gc::mirrored_vector<bool>, int, S>);
  static_assert(!is_detected<push_call, gc::mirrored_vector<bool>, S>);
  static_assert(!is_detected<resize_call, gc::pitched_matrix<bool>, int, int, S>);
  static_assert(!is_detected<resize_call, gc::pitched_volume<bool>, int, int, int, S>);
  static_assert(!std::is_invocable_v<decltype(gc::fill), flags&, S>);
  // Where the elements are streams, a stream is a value.
  return std::is_constructible_v<gc::host_vector<native>, int, S>;
}

}  // namespace

static_assert(is_never_a_bool<gc::stream&>() && is_never_a_bool<gc::stream_ref>());
static_assert(is_never_a_bool<native>() && is_never_a_bool<rmm_view>());
static_assert(!std::is_convertible_v<rmm_owner, gc::stream_ref>, "a temporary would dangle");
static_assert(!std::is_convertible_v<std::optional<native>, gc::stream_ref>);

TEST_CASE("RMM's streams name a stream") {
  const rmm_owner owner;
  CHECK(gc::device_vector<int>(owner, 2).stream() == owner.value());
  CHECK(gc::device_vector<int>(rmm_view{owner.value()}, 2).stream() == owner.value());
}

TEST_CASE("braces hold flags, or start with a stream") {
  using flags = gc::device_vector<bool>;
  const gc::stream stream;
  const std::initializer_list<bool> list{true, false};
  CHECK(flags{true, false} == std::vector<char>{1, 0});
  CHECK(flags{1, false, 0} == std::vector<char>{1, 0, 0});  // NOLINT(modernize-use-bool-literals)
  CHECK(flags(list) == std::vector<char>{1, 0});
  CHECK(flags{stream, 3} == std::vector<char>(3));
  CHECK(gc::mirrored_vector<bool>{stream, 3, true}.host_read()[2]);
  CHECK(gc::mirrored_vector<bool>(list).size() == 2);
}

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
  CHECK(gc::stream_ref(cuda::stream_ref(stream.get())) == stream.get());
}

TEST_CASE("a temporary that owns its stream does not convert") {
  const auto converts_as_lvalue_only = [](const auto* type) {
    using owner = gc::detail::remove_cvref_t<decltype(*type)>;
    return std::is_convertible_v<owner&, gc::stream_ref> &&
           std::is_convertible_v<const owner&, gc::stream_ref> &&
           !std::is_constructible_v<gc::stream_ref, owner> &&
           !std::is_constructible_v<gc::stream_ref, const owner> &&
           !std::is_constructible_v<gc::device_vector<int>, owner, std::size_t>;
  };
  using handle_owner = std::unique_ptr<CUstream_st, cudaError_t (*)(cudaStream_t)>;
  CHECK(converts_as_lvalue_only(static_cast<gc::stream*>(nullptr)));
  CHECK(converts_as_lvalue_only(static_cast<handle_owner*>(nullptr)));
#if THRUST_VERSION >= 300200
  CHECK(converts_as_lvalue_only(static_cast<cuda::stream*>(nullptr)));
#endif
}

TEST_CASE("an error that the program has left is kept or thrown, and never lost") {
  const gc::stream stream;
  gc::device_vector<char> v(4);
  REQUIRE(cudaSetDevice(1000) == cudaErrorInvalidDevice);
  v = gc::device_vector<char>(stream, 1000);
  CHECK_THROWS_AS(v.reserve(std::size_t{1} << 50U), gc::out_of_memory);
  REQUIRE(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal) == cudaSuccess);
  CHECK_THROWS_AS(stream.synchronize(), gc::cuda_error);
  cudaGraph_t graph = nullptr;
  REQUIRE(cudaStreamEndCapture(stream, &graph) == cudaSuccess);
  cudaGraphDestroy(graph);
  CHECK(cudaPeekAtLastError() == cudaErrorInvalidDevice);

  // This allocation goes through the runtime, and its failure overwrites the error.
  using pitched = gc::malloc_pitch_allocator<char>;
  const auto too_large = [] { return pitched().allocate_pitched(1U << 20U, 1U << 30U); };
  CHECK(test::contains(test::message_of<gc::cuda_error>(too_large), "invalid device ordinal"));
  CHECK(cudaGetLastError() == cudaSuccess);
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
