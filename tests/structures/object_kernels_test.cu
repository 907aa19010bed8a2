#include "support/slow_work.hpp"
#include "support/test.hpp"

namespace {

struct figure {
  figure() = default;
  figure(const figure&) = delete;
  figure& operator=(const figure&) = delete;
  // NOLINTNEXTLINE(modernize-use-equals-default): CUDA 12 makes a defaulted one host-only
  GPUCONTAINERS_HOST_DEVICE virtual ~figure() {}

  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE virtual int area() const = 0;
};

struct label {
  GPUCONTAINERS_HOST_DEVICE virtual void relabel() { text = 1; }

  int text = 0;
};

/// Takes its side from `log[0]`, and counts its ends in `log[1]`. `figure` is not at its start.
struct logged_square final : label, figure {
  GPUCONTAINERS_HOST_DEVICE explicit logged_square(gc::device_span<int> given)
      : log(given), side(given[0]) {}
  GPUCONTAINERS_HOST_DEVICE ~logged_square() override { log[1] += 1; }

  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE int area() const override { return side * side; }

  gc::device_span<int> log;
  int side;
};

struct area_of {
  const figure* object;

  GPUCONTAINERS_HOST_DEVICE int operator()(std::size_t /*index*/) const { return object->area(); }
};

}  // namespace

TEST_CASE("an object is built, called through its base and destroyed once, on the device") {
  const gc::stream stream(gc::non_blocking);
  const gc::stream other(gc::non_blocking);
  gc::device_vector<int> log(other, 2);
  gc::device_vector<int> area(stream, 1);
  test::fill_late(other, log.data().get(), 1, 3);
  gc::device_unique_ptr<figure> unique = gc::make_device_unique<logged_square>(stream, log.view());
  gc::transform(gc::indices(1), area, area_of{unique.get()});
  CHECK(area[0] == 9);

  gc::device_shared_ptr<figure> first = std::move(unique);
  gc::device_shared_ptr<figure> second = first;
  first.reset();
  stream.synchronize();
  CHECK(log[1] == 0);
  second.reset();
  stream.synchronize();
  CHECK(log[1] == 1);
}
