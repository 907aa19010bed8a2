// run_if and run_while, in a graph and outside one.
#include "results/support.hpp"

using test::ints;

namespace branches {

/// compute-sanitizer faults in graphs that have conditional nodes.
const bool has_no_branches = test::on_gpu && test::is_under_a_checker();

struct count_round {
  GPUCONTAINERS_HOST_DEVICE void operator()(int& round, bool& goes_on, bool& is_third) const {
    goes_on = ++round < 10;
    is_third = round % 3 == 0;
  }
};

struct plus_one {
  GPUCONTAINERS_HOST_DEVICE int operator()(int value) const { return value + 1; }
};

TEST_CASE("branches nest, and the same step runs with or without a graph" *
          doctest::skip(has_no_branches)) {
  const gc::stream stream(gc::non_blocking);
  for (const std::size_t n : {10U, 300'000U}) {
    gc::device_vector<int> v(stream, n);
    gc::bounded_vector<int> even(stream, n);
    gc::device_scalar<int> round(stream);
    gc::device_scalar<bool> goes_on(stream);
    gc::device_scalar<bool> is_third(stream);
    gc::device_scalar<long long> sum(stream);
    const auto step = [&] {
      gc::fill(v, 1);
      gc::run_while(goes_on, [&] {
        gc::for_each_element(gc::zip(round.view(), goes_on.view(), is_third.view()), count_round{});
        gc::run_if(is_third, [&] {
          gc::device_vector<int> temporary(stream, v.size());
          gc::transform(v, temporary, plus_one{});
          gc::sort_into(temporary, v);
        });
        gc::run_if(goes_on, [] {});
      });
      gc::copy_if_into(v, even, test::is_even{});
      gc::reduce_into(even, sum);
    };
    const gc::graph recorded = gc::capture(stream, step);
    for (const bool is_graph : {true, false, true}) {
      for (const bool starts : {true, false}) {
        round = 0;
        goes_on = starts;
        is_graph ? recorded.launch() : step();
        CHECK(round.value() == (starts ? 10 : 0));
        CHECK(sum.value() == (starts ? 4 * static_cast<long long>(n) : 0));
      }
    }
    goes_on = true;
    const test::held_stream held(stream);
    recorded.launch();
    CHECK(test::is_still_held(stream));
  }
}

TEST_CASE("an error in a branch ends the capture, and the stream still works" *
          doctest::skip(!test::on_gpu || has_no_branches)) {
  const gc::stream stream(gc::non_blocking);
  gc::device_vector<int> v(stream, 3, 1);
  const gc::device_scalar<bool> yes(stream, true);
  const auto capture_nested = [&](const auto& body) {
    static_cast<void>(
        gc::capture(stream, [&] { gc::run_if(yes, [&] { gc::run_if(yes, body); }); }));
  };
  CHECK_THROWS_AS(capture_nested([&] { gc::fill(v, 2), throw std::range_error("the body's"); }),
                  std::range_error);
  CHECK_THROWS_AS(capture_nested([&] { static_cast<void>(gc::to_host(v)); }), gc::cuda_error);
#if GPUCONTAINERS_CUDA_BACKEND
  CHECK_THROWS_AS(capture_nested([&] { cudaStreamSynchronize(stream.get()), cudaGetLastError(); }),
                  gc::cuda_error);
#endif
  CHECK(v == ints{1, 1, 1});
  gc::capture(stream, [&] { gc::run_if(yes, [&] { gc::fill(v, 3); }); }).launch();
  CHECK(v == ints{3, 3, 3});
}

#if GPUCONTAINERS_CUDA_BACKEND
TEST_CASE("a branch is refused under CUDA's own capture calls") {
  const gc::stream stream(gc::non_blocking);
  const gc::device_scalar<bool> yes(stream, true);
  REQUIRE(cudaStreamBeginCapture(stream.get(), cudaStreamCaptureModeThreadLocal) == cudaSuccess);
  CHECK(test::contains(test::message_of<gc::cuda_error>([&] { gc::run_if(yes, [] {}); }),
                       "outside gc::capture"));
  cudaGraph_t graph = nullptr;
  CHECK(cudaStreamEndCapture(stream.get(), &graph) == cudaSuccess);
  CHECK(cudaGraphDestroy(graph) == cudaSuccess);
}
#endif

}  // namespace branches
