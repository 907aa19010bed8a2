#include <list>
#include <string>

#include "algorithm/every_space.hpp"
#include "support/slow_work.hpp"

using test::ints;

namespace {

struct ran_on_device {
  GPUCONTAINERS_HOST_DEVICE int operator()(int /*value*/) const {
#ifdef __CUDA_ARCH__
    return 1;
#else
    return 0;
#endif
  }
};

struct boxed {
  GPUCONTAINERS_HOST_DEVICE boxed(int first = 0) : value(first) {}
  GPUCONTAINERS_HOST_DEVICE boxed(const boxed& other) : boxed(other.value) {}
  boxed& operator=(const boxed&) = default;
  int value;
};

}  // namespace

TEST_CASE("transform works between any kinds of memory, and in place") {
  const gc::stream stream(gc::non_blocking);
  test::for_each_space({1, 2, 3}, [&](const auto& from) {
    test::for_each_space({0, 0, 0}, [&](auto& to) {
      gc::transform(from, to, cuda::std::negate<int>());
      CHECK(gc::to_host(to) == ints{-1, -2, -3});
      gc::transform(stream, test::part(from, 0, 2), test::part(to, 1, 2), test::part(to, 1, 2),
                    cuda::std::multiplies<int>());
      CHECK(gc::to_host(to) == ints{-1, -2, -6});
    });
  });
}

TEST_CASE("the function runs on the device only where device or managed memory takes part") {
  gc::pinned_vector<int> result(1);
  gc::transform(ints{0}, result, ran_on_device{});
  CHECK(result[0] == 0);
  gc::transform(gc::universal_vector<int>(1), result, ran_on_device{});
  CHECK(result[0] == int{test::on_gpu});

  std::list<std::string> text(2);
  gc::transform(ints{1, 2}, text, [](int value) { return std::to_string(value); });
  CHECK(text.back() == "2");
}

TEST_CASE("transform checks sizes and overlaps") {
  gc::device_vector<int> v{1, 2, 3};
  const cuda::std::plus<int> plus;
  CHECK_THROWS_AS(gc::transform(v, ints{1}, v, plus), std::invalid_argument);
  CHECK_THROWS_AS(gc::transform(ints{1, 2}, v.view().first(2), v.view().last(2), plus),
                  std::invalid_argument);
  CHECK(test::values(v) == ints{1, 2, 3});
}

TEST_CASE("transform is ordered both ways with its sources") {
  const gc::stream first(gc::non_blocking);
  const gc::stream second(gc::non_blocking);
  gc::device_vector<int> from(first, 4);
  gc::device_vector<int> to(second, 4);
  const cuda::std::negate<int> negate;
  gc::transform(from, to, negate);
  test::fill_late(first, from.data().get(), 4, 1);
  gc::transform(from, to, negate);
  CHECK(to[0] == -1);
  test::hold(second);
  gc::transform(from, to, negate);
  gc::fill(from, 2);
  CHECK(test::is_still_held(second));
  CHECK(to[0] == -1);
}

TEST_CASE("elements with constructors are assigned by copy and fill") {
  gc::device_vector<boxed> v(3);
  gc::copy(std::vector<boxed>{1, 2, 3}, v);
  gc::fill(v.view().first(1), boxed(9));
  const std::vector<boxed> back = gc::to_host(v);
  CHECK(back[0].value + back[2].value == 12);
}

TEST_CASE("an unqualified call still finds Thrust's algorithm") {
  using thrust::copy;
  gc::device_vector<int> v{1, 2};
  copy(v.begin(), v.begin() + 1, v.begin() + 1);
  CHECK(v[1] == 1);
}
