#include <thrust/execution_policy.h>
#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/reduce.h>

#include <type_traits>

#include "support/test.hpp"

using span = gc::device_span<int>;
using const_span = gc::device_span<const int>;
using test::ints;

static_assert(std::is_trivially_copyable_v<span>);
static_assert(std::is_convertible_v<span, const_span> &&
              !std::is_constructible_v<span, const_span>);
static_assert(std::is_convertible_v<gc::device_vector<int>&, span>);
static_assert(std::is_convertible_v<const gc::device_vector<int>&, const_span>);
static_assert(!std::is_constructible_v<span, const gc::device_vector<int>&>);
static_assert(!std::is_constructible_v<const_span, gc::device_vector<int>>, "it would dangle");
static_assert(!std::is_constructible_v<span, ints&>);

namespace {

[[maybe_unused]] void take(span /*values*/) {}
template <class Pointer>
using braces_convert = decltype(take({std::declval<Pointer>(), 1}));
static_assert(!gc::detail::is_detected<braces_convert, int*>,
              "a raw address needs the type's name");
static_assert(gc::detail::is_detected<braces_convert, gc::device_ptr<int>>);
static_assert(gc::detail::is_detected<braces_convert, thrust::device_ptr<int>>);

struct point {
  int x;
  int y;
};

struct use_spans {
  const_span from;
  span to;
  gc::device_span<point> points;

  GPUCONTAINERS_HOST_DEVICE void operator()(std::size_t i) const {
    to[i] = from[i];
    to[i] *= from.subspan(1).front();
    ++to[i];
    points.raw()[i].y = to[i];
  }
};

#ifdef __CUDACC__
__global__ void twice(span values) {
  if (threadIdx.x < values.size()) values[threadIdx.x] *= 2;
}
#endif

}  // namespace

TEST_CASE("device code reads and writes through spans") {
  const gc::device_vector<int> from{1, 10, 3};
  gc::device_vector<int> to(3);
  gc::device_vector<point> points(3);
  thrust::for_each_n(thrust::device, thrust::counting_iterator<std::size_t>(0), 3,
                     use_spans{from, to, points});
  CHECK(test::values(to) == ints{11, 101, 31});
  CHECK(test::values(points)[2].y == 31);
}

#ifdef __CUDACC__
TEST_CASE("a vector goes straight into a kernel's span") {
  const gc::stream stream(gc::non_blocking);
  gc::device_vector<int> v(stream, {1, 2, 3});
  twice<<<1, 32, 0, stream>>>(v);
  twice<<<1, 32, 0, v.stream()>>>(v.view().last(1));
  CHECK(test::values(v) == ints{2, 4, 12});
}
#endif

TEST_CASE("slices keep the stream and check their bounds") {
  const gc::stream stream;
  gc::device_vector<int> v(stream, test::iota(10));
  const span part = v.view().subspan(2, 5);
  CHECK(part.stream() == stream.get());
  CHECK(part.size_bytes() == 20);
  CHECK(part.first(2).back() == 3);
  CHECK(*part.rbegin() == 6);
  CHECK(part.subspan(5).empty());
  CHECK(thrust::reduce(v.policy(), part.begin(), part.end()) == 20);
  CHECK(test::message_of<std::out_of_range>([&] { return part.subspan(4, 2); }) ==
        "gpucontainers: a slice of 2 at offset 4 is out of range for size 5");
  CHECK_THROWS_AS(static_cast<void>(part.subspan(6)), std::out_of_range);
  CHECK_THROWS_AS(static_cast<void>(part.subspan(1, SIZE_MAX)), std::out_of_range);
  CHECK_THROWS_AS(static_cast<void>(part.last(6)), std::out_of_range);
}

TEST_CASE("a raw address is wrapped by name, with or without a stream") {
  const gc::stream stream;
  gc::device_vector<int> v{4, 5};
  CHECK(span(v.data().get(), 2)[1] == 5);
  CHECK(span(stream, v.data().get(), 2).stream() == stream.get());
  CHECK(span().empty());
}
