#include <thrust/copy.h>
#include <thrust/fill.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/sequence.h>
#include <thrust/transform.h>

#include "thrust_calls/support.hpp"

using test::draw;

namespace {

struct times_three {
  template <class T>
  __host__ __device__ int operator()(T value) const {
    return 3 * value;
  }
};

/// Thrust promises an operator the element itself.
struct distance_from {
  const char* first;

  __host__ __device__ char operator()(const char& element) const {
    return static_cast<char>(&element - first);
  }
};

/// Each copy on the host counts itself, and one of a negative number fails.
struct recounted {
  recounted() = default;
  __host__ __device__ recounted(int number) : value(number) {}
  __host__ __device__ recounted(const recounted& other) { *this = other; }
  __host__ __device__ recounted& operator=(const recounted& other) {
    if (this == &other) return *this;
    value = other.value;
#ifndef __CUDA_ARCH__
    if (value < 0) throw std::domain_error("negative");
    host_copies = static_cast<short>(other.host_copies + 1);
#endif
    return *this;
  }

  int value = 0;
  short host_copies = 0;
  int padding = 0;
};

}  // namespace

TEST_CASE_TEMPLATE("fill and transform of small elements are Thrust's, at any alignment", T, char,
                   short) {
  std::vector<std::ptrdiff_t> counts{3, 7, 8, 9, 15, 16, 17};
  for (const std::ptrdiff_t each : test::served_counts(8)) counts.push_back(each);
  std::ptrdiff_t shift = 0;
  for (const std::ptrdiff_t n : counts) {
    CAPTURE(n);
    shift = (shift + 1) % 17;
    const auto source = draw<T>(n + 40, {100});
    auto bytes = draw<unsigned char>(n + 40, {100, 0, 1, 1});
    const auto run = [&](auto start_of, auto... policy) {
      auto a = source;
      auto b = source;
      const auto in = start_of(a) + 1;
      const auto out = start_of(b) + shift;
      CHECK(thrust::transform(policy..., in, in + n, out, times_three{}) - out == n);
      thrust::transform(policy..., out, out + n, start_of(bytes), out, cuda::std::minus<>());
      thrust::fill(policy..., in + n / 2, in + n, 0x1234);
      CHECK(thrust::fill_n(policy..., in + shift, n / 4, true) - in == shift + n / 4);
      a.append_range(b);
      return a;
    };
    test::compare_with_thrust(run, test::every_spelling);
  }
}

TEST_CASE("a served transform passes the elements where they are") {
  const gc::device_vector<char> in(100);
  gc::device_vector<char> out(100);
  const distance_from op{in.data().get()};
  CHECK(test::library_waits_in([&] { thrust::transform(in.begin(), in.end(), out.begin(), op); }) ==
        1);
  CHECK(out == test::iota(100));
}

TEST_CASE("thrust::copy to and from the host follows the default stream and blocks") {
  gc::set_transfer_threads(4);
  for (const std::size_t n : test::transfer_counts<int>()) {
    CAPTURE(n);
    gc::device_vector<int> v(n);
    test::ints host = test::iota(n);
    const gc::activity before = gc::thread_activity();
    {
      const test::held_stream held(gc::stream_ref(), true);
      CHECK(thrust::copy(host.begin(), host.end(), v.begin()) == v.end());
    }
    CHECK((gc::thread_activity() - before).transferred_bytes == n * sizeof(int));
    CHECK((test::values(v) == host));

    test::fill_late(gc::stream_ref(), v.data().get(), 1, -1);
    gc::pinned_vector<int> pinned(n);
    CHECK(thrust::copy_n(v.data(), n, pinned.begin()) == pinned.end());
    CHECK(pinned.back() == (n == 1 ? -1 : host.back()));
    thrust::copy(v.cbegin(), v.cend(), host.data());
    CHECK((host[0] == -1 && pinned == host));
  }
}

TEST_CASE("a class is downloaded through its own copy operations, on either side of staging" *
          doctest::test_suite("Thrust copies padding")) {
  gc::set_transfer_threads(4);
  for (const std::size_t n : test::counts_around<recounted>(
           {1200, test::threshold::staged_assignment_bytes + sizeof(recounted),
            test::threshold::staged_download_bytes})) {
    CAPTURE(n);
    const thrust::counting_iterator<int> zero(0);
    gc::device_vector<recounted> v(zero, zero + static_cast<std::ptrdiff_t>(n));
    const auto is_copy = [&](const auto& host) {
      int next = 0;
      return host.size() == n && std::all_of(host.begin(), host.end(), [&](const recounted& each) {
               return each.value == next++ && each.host_copies == 1;
             });
    };
    std::vector<recounted> standard(n);
    CHECK(thrust::copy(v.begin(), v.end(), standard.begin()) == standard.end());
    CHECK(is_copy(standard));
    thrust::host_vector<recounted> thrusts = v;
    CHECK(is_copy(thrusts));
    CHECK(is_copy(thrusts = v));
    thrust::sequence(v.begin() + 9, v.begin() + 10, -1);
    CHECK_THROWS_AS(gc::copy(v, standard), std::domain_error);
  }
}
