// Random programs over several streams give what they would if each step ran alone.
#include <iterator>

#include "support/late_calls.hpp"

#ifdef __CUDACC__
#include <thrust/copy.h>
#include <thrust/count.h>
#endif

namespace {

/// Every element of a container has one value, which a model follows.
class random_program {
 public:
  explicit random_program(unsigned seed) : engine_(seed) {}

  void run(int steps) {
    for (int step = 1; step <= steps; ++step) {
      CAPTURE(step);
      with_any([&](auto& to, int& to_value) {
        with_any([&](auto& from, const int& from_value) {
          if (&to_value == &from_value) return change(to, to_value, step);
          copy(from, to);
          to_value = from_value;
        });
      });
      if (below(4) == 0) with_any([&](auto& container, int value) { read(container, value); });
    }
  }

 private:
  static constexpr unsigned delay_nanoseconds = 100'000;

  std::size_t below(std::size_t count) { return engine_() % count; }
  gc::stream_ref any_stream() { return streams_[below(std::size(streams_))]; }

  template <class Use>
  void with_any(const Use& use) {
    const std::size_t index = below(std::size(values_));
    if (index < std::size(on_device_)) return use(on_device_[index], values_[index]);
    index == std::size(on_device_) ? use(pinned_, values_[index]) : use(universal_, values_[index]);
  }

  template <class Container>
  void change(Container& container, int& value, int fresh) {
    switch (below(5)) {
      case 0:
        return container.set_stream(any_stream());
      case 1:
        return container.set_blocking();
      case 2:
        container.assign(test::width, value = fresh);
        return;
      case 3:
        container = Container(test::width, value = fresh);
        return;
      default:
        gc::fill(any_stream(), container, value = fresh);
    }
  }

  template <class From, class To>
  void copy(From& from, To& to) {
    const gc::stream_ref stream = any_stream();
    const auto launch = [&] {
      gc::launch(stream, {1, 256}, test::late_kernel(), to, from, test::width, 0, delay_nanoseconds,
                 nullptr);
    };
    switch (below(6)) {
      case 0:
        to = from;
        return;
      case 1:
        return gc::copy(stream, from, to);
#ifdef __CUDACC__
      case 2:
        thrust::copy_n(gc::par_nosync(stream), from.view().begin(), test::width, to.view().begin());
        return;
#endif
#ifndef ON_STAND_IN
      case 3:
        return gc::capture(stream, launch).launch(any_stream());
#endif
      default:
        launch();
    }
  }

  template <class Container>
  void read(const Container& container, int value) {
#ifdef __CUDACC__
    if (below(2) == 0) {
      const auto count = thrust::count(container.begin(), container.end(), value);
      REQUIRE(static_cast<std::size_t>(count) == test::width);
    }
#endif
    REQUIRE(container[below(test::width)] == value);
  }

  std::mt19937 engine_;
  gc::stream streams_[4] = {gc::stream(), gc::stream(), gc::stream(gc::non_blocking),
                            gc::stream(gc::non_blocking)};
  gc::device_vector<int> on_device_[4] = {gc::device_vector<int>(test::width),
                                          {streams_[0], test::width},
                                          {streams_[2], test::width},
                                          {streams_[3], test::width}};
  gc::pinned_vector<int> pinned_{streams_[1], test::width};
  gc::universal_vector<int> universal_{streams_[2], test::width};
  int values_[6] = {};
};

}  // namespace

TEST_CASE("a random program over several streams runs as if step by step") {
  for (unsigned seed = 1; seed <= test::seeds_to_run(20); ++seed) {
    CAPTURE(seed);
    random_program(seed).run(200);
  }
}
