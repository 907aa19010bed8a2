// The adaptors of <cuda/iterator>, and the algorithms that came with them.
#include <thrust/copy.h>
#include <thrust/count.h>
#include <thrust/equal.h>
#include <thrust/extrema.h>
#include <thrust/find.h>
#include <thrust/mismatch.h>
#include <thrust/reduce.h>
#include <thrust/transform.h>
#include <thrust/unique.h>

#include <cuda/iterator>

#include "support/slow_work.hpp"
#include "support/test.hpp"

using test::ints;
using vector = gc::device_vector<int>;

namespace {

struct twice {
  GPUCONTAINERS_HOST_DEVICE int operator()(int value) const { return 2 * value; }
};

struct add_members {
  template <class Pair>
  GPUCONTAINERS_HOST_DEVICE int operator()(const Pair& both) const {
    return cuda::std::get<0>(both) + cuda::std::get<1>(both);
  }
};

struct copy_first_to_second {
  GPUCONTAINERS_HOST_DEVICE void operator()(const int& from, int& to) const { to = from; }
};

struct store_at {
  int* to;

  GPUCONTAINERS_HOST_DEVICE void operator()(std::ptrdiff_t index, int value) const {
    to[index] = value;
  }
};

/// Reads two elements through `adapt(a, b)` in each way, while the stream of `late` is still to
/// write it. Both vectors then hold {1, 1, 1}.
template <class Adapt>
void check_source(const Adapt& adapt, const ints& expected) {
  const gc::stream first(gc::non_blocking);
  const gc::stream second(gc::non_blocking);
  const gc::stream target(gc::non_blocking);
  vector a(first, 3, 1);
  vector b(second, 3, 1);
  vector to(target, 2);
  gc::device_scalar<int> sum(target);
  const auto values = gc::iterator_range(adapt(a.begin(), b.begin()), 2);
  for (vector* const late : {&a, &b}) {
    const auto after_a_late_write = [&](const auto& read) {
      gc::fill(to, -1);
      gc::fill(*late, 0);
      late->synchronize();
      test::fill_late(late->stream(), late->data().get(), 3, 1);
      read();
      return to == expected;
    };
    CHECK(after_a_late_write([&] { to.assign(values.begin(), values.end()); }));
    CHECK(after_a_late_write([&] { gc::copy(values, to); }));
    CHECK(after_a_late_write([&] { to = gc::to_host(values); }));
    CHECK(after_a_late_write(
        [&] { gc::transform(gc::strided(values, 1), to, cuda::std::identity()); }));
  }
  gc::reduce_into(values, sum);
  CHECK(sum.value() == expected[0] + expected[1]);
  CHECK(thrust::reduce(to.policy(), values.begin(), values.end()) == sum.value());
  CHECK(thrust::equal(to.policy(), values.begin(), values.end(), to.begin()));
}

/// Writes {1, 2} through `adapt(iterator)` in each way.
template <class Adapt>
void check_destination(const Adapt& adapt, const ints& expected) {
  const gc::stream stream(gc::non_blocking);
  const vector from(stream, {1, 2});
  const ints on_host{1, 2};
  vector to(stream, 2);
  const auto gives_expected = [&](const auto& write) {
    gc::fill(to, 0);
    write(adapt(to.begin()));
    return to == expected;
  };
  CHECK(
      gives_expected([&](auto out) { thrust::copy(to.policy(), from.begin(), from.end(), out); }));
  CHECK(gives_expected(
      [&](auto out) { thrust::copy(to.policy(), on_host.begin(), on_host.end(), out); }));
  CHECK(gives_expected(
      [&](auto out) { thrust::unique_copy(to.policy(), from.begin(), from.end(), out); }));
  CHECK(gives_expected([&](auto out) { gc::copy(stream, from, gc::iterator_range(out, 2)); }));
}

}  // namespace

TEST_CASE("the containers under each adaptor are read, in their streams' order") {
  check_source([](auto a, auto b) { return cuda::permutation_iterator(a, b); }, {1, 1});
  check_source(
      [](auto a, auto b) {
        return cuda::transform_iterator(cuda::zip_iterator(a, b), add_members{});
      },
      {2, 2});
  check_source(
      [](auto a, auto b) { return cuda::zip_transform_iterator(cuda::std::plus<int>(), a, b); },
      {2, 2});
  check_source([](auto a, auto /*b*/) { return cuda::strided_iterator(a, 2); }, {1, 1});
  check_source([](auto /*a*/, auto /*b*/) { return cuda::counting_iterator(5); }, {5, 6});
  check_source([](auto /*a*/, auto /*b*/) { return cuda::constant_iterator(5); }, {5, 5});
}

TEST_CASE("output adaptors over device memory are written on the device") {
  check_destination([](auto to) { return cuda::transform_output_iterator(to, twice{}); }, {2, 4});
  check_destination(
      [](auto to) { return cuda::transform_input_output_iterator(to, twice{}, twice{}); }, {2, 4});
  check_destination(
      [](auto to) { return cuda::tabulate_output_iterator(store_at{to.base().get()}); }, {1, 2});
  check_destination(
      [](auto to) { return cuda::permutation_iterator(to, cuda::counting_iterator(0)); }, {1, 2});
  check_destination([](auto /*to*/) { return cuda::discard_iterator(); }, {0, 0});

  vector v{1, 2};
  thrust::copy(v.policy(), v.begin(), v.end(),
               cuda::transform_output_iterator(v.data().get(), twice{}));
  CHECK(v == ints{2, 4});
}

TEST_CASE("a zip gives plain references, and Thrust's calls over it are taken") {
  vector a{1, 1, 2};
  vector b(3);
  const auto both = cuda::zip_iterator(a.begin(), b.begin());
  gc::for_each_element(gc::iterator_range(both, 3), copy_first_to_second{});
  CHECK(a == b);
  CHECK(thrust::max_element(both, both + 3) == both + 2);
  CHECK(thrust::find(both, both + 3, cuda::std::tuple(2, 2)) == both + 2);
  CHECK(thrust::transform_reduce(both, both + 3, add_members{}, 0, cuda::std::plus<int>()) == 8);
}

#if THRUST_VERSION >= 300500
TEST_CASE("the newer algorithms are queued in a scope, and searches take two whole ranges") {
  vector v{1, 2, 3};
  vector sum(1);
  const auto work = [&] {
    thrust::transform_n(v.begin(), 3, v.begin(), twice{});
    thrust::transform_if_n(v.begin(), 1, v.begin(), twice{}, twice{});
    thrust::reduce_into(v.begin(), v.end(), sum.begin());
  };
  const gc::stream_scope scope;
  work();  // Loading a kernel may wait.
  {
    const test::held_stream held(scope.stream());
    work();
    CHECK(test::is_still_held(scope.stream()));
  }
  CHECK(sum[0] == 36);
  CHECK(thrust::mismatch(v.begin(), v.end(), v.begin(), v.end() - 1).first == v.end() - 1);
}
#endif
