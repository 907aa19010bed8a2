// What a graph does from either compiler. graph_kernels_test.cu has the bodies with kernels.
#include <optional>

#include "support/slow_work.hpp"
#include "support/test.hpp"

using test::ints;

namespace {

/// Each launch moves the elements one place towards the front.
struct shifter {
  void operator()() {
    const gc::device_vector<int> rest(stream, v.begin() + 1, v.end());
    gc::copy(rest, v.view().first(rest.size()));
  }

  gc::stream stream{gc::non_blocking};
  gc::device_vector<int> v{stream, test::iota(1000)};
};

template <class Body>
std::string refusal_of(gc::stream_ref stream, const Body& body) {
  return test::message_of<gc::cuda_error>([&] { return gc::capture(stream, body); });
}

}  // namespace

TEST_CASE("a graph runs nothing until it is launched, and then once for each launch") {
  shifter shift;
  gc::graph step = gc::capture(shift.stream, shift);
  CHECK(shift.v[0] == 0);
  step.launch();
  const gc::graph moved = std::move(step);
  moved.launch(shift.stream);
  CHECK(shift.v[0] == 2);
  CHECK_THROWS_AS(step.launch(), std::logic_error);  // NOLINT(bugprone-use-after-move)
}

TEST_CASE("a launch on another stream is ordered both ways with the captured one") {
  shifter shift;
  const gc::graph step = gc::capture(shift.stream, shift);
  const gc::stream other(gc::non_blocking);
  test::fill_late(shift.stream, shift.v.data().get() + 1, 1, -5);
  step.launch(other);
  CHECK(shift.v[0] == -5);
  test::hold(other);
  step.launch(other);
  CHECK(test::is_still_held(other));
  step.launch(gc::stream_ref());
  CHECK(shift.v[0] == 3);
}

TEST_CASE("a graph can be destroyed while it runs, and then gives its memory back") {
  shifter shift;
  const gc::stream other(gc::non_blocking);
  const std::size_t before = test::pool_bytes_in_use();
  {
    const gc::graph steps = gc::capture(shift.stream, [&] {
      for (int step = 0; step < 10; ++step) shift();
    });
    CHECK(test::pool_bytes_in_use() - before ==
          (test::on_gpu ? 4096 : 0));  // The size class of 999 ints.
    test::hold(other);
    steps.launch(other);
  }
  CHECK(test::is_still_held(other));
  CHECK(test::pool_bytes_in_use() == before);
  const gc::device_vector<int> reuser(shift.stream, 999, -1);
  CHECK(shift.v[0] == 10);
  CHECK(reuser == ints(999, -1));
}

TEST_CASE("a graph's temporaries of one size class share a block") {
  const gc::stream stream;
  const std::size_t before = test::pool_bytes_in_use();
  static constexpr std::size_t step = 4096;
  static constexpr std::size_t peak = 300 * step;
  const gc::graph growing = gc::capture(stream, [&] {
    for (std::size_t size = step; size <= peak; size += step) {
      const gc::device_vector<char> temporary(stream, size);
    }
  });
  growing.launch();
  // There are eight classes to each doubling. The sum of all the sizes is 150 times the peak.
  CHECK(test::pool_bytes_in_use() - before <= 13 * peak);
}

TEST_CASE("a graph keeps a body that owns a container") {
  const gc::stream stream;
  gc::device_vector<int> out(stream, 4);
  const gc::graph step = gc::capture(
      stream, [&out, owned = gc::device_vector<int>(stream, 4, 7)] { gc::copy(owned, out); });
  const gc::device_vector<int> reuser(stream, 4, -1);
  step.launch();
  CHECK(out == ints(4, 7));
}

TEST_CASE("a loop tests before each round") {
  const gc::stream stream;
  gc::device_vector<bool> answers(stream, {true, true, false, true});
  gc::device_scalar<bool> keep_going(stream, false);
  gc::device_vector<int> v(stream, test::iota(4));
  const gc::graph loop = gc::capture_while(stream, keep_going, [&] {
    *keep_going.view() = answers[0];
    const gc::device_vector<bool> later_answers(stream, answers.begin() + 1, answers.end());
    gc::copy(later_answers, answers.view().first(3));
    const gc::device_vector<int> rest(stream, v.begin() + 1, v.end());
    gc::copy(rest, v.view().first(3));
  });
  loop.launch();
  CHECK(v[0] == 0);
  keep_going = true;
  loop.launch();
  CHECK(v[0] == 3);
  CHECK(answers[0]);
}

TEST_CASE("swapped scalars are swapped at each launch") {
  const gc::stream stream;
  gc::device_scalar<double> a(stream, 1);
  gc::device_scalar<double> b(stream, 2);
  const auto view = a.view();
  const gc::graph step = gc::capture(stream, [&] { swap(a, b); });
  for (const double expected : {2, 1, 2}) {
    step.launch();
    CHECK((a.value() == expected && *view == expected));
  }
}

TEST_CASE("what cannot be captured is named, and the stream still works" *
          doctest::skip(!test::on_gpu)) {
  const gc::stream stream(gc::non_blocking);
  gc::device_vector<int> a(stream, 4, 1);
  gc::device_vector<int> b(stream, 4, 2);
  gc::device_vector<int> blocking(4);
  gc::device_vector<int> blocking_too(4);
  const gc::stream other(gc::non_blocking);
  gc::device_scalar<int> elsewhere(other);
  gc::device_scalar<int> here(stream);
  gc::bounded_vector<int> bounded(stream, 4);
  gc::bounded_vector<int> bounded_too(stream, 4);
  const gc::graph older = gc::capture(stream, [] {});
  const std::size_t before = test::pool_bytes_in_use();
  const auto says = [&](const char* words, const auto& body) {
    const std::string message = refusal_of(stream, [&] {
      const gc::device_vector<int> scratch(stream, 100);
      body();
    });
    CAPTURE(message);
    CHECK(test::contains(message, words));
    gc::fill(a, 7);
    CHECK(a[0] == 7);
  };
  says("reading device memory", [&] { return int{a[0]}; });
  says("reading device memory", [&] { return bounded.size(); });
  says("reallocating", [&] { a.resize(100); });
  says("without a stream", [&] { gc::fill(blocking, 1); });
  says("reading device memory", [&] { return int{blocking[0]}; });
  says("on another stream", [&] { elsewhere = 1; });
  says("on another stream", [&] { swap(elsewhere, here); });
  says("swapping vectors", [&] { blocking.swap(blocking_too); });
  says("swapping vectors", [&] { a.swap(b); });
  says("std::swap", [&] { std::swap(bounded, bounded_too); });
  says("changing the size", [&] { b.pop_back(); });
  says("another capture", [&] { return gc::capture(stream, [] {}); });
  says("launching a graph", [&] { older.launch(); });
#if GPUCONTAINERS_CUDA_BACKEND
  says("such as a wait", [&] { cudaStreamSynchronize(stream); });
  CHECK(cudaGetLastError() == cudaSuccess);
#endif
  CHECK(test::contains(refusal_of(gc::stream_ref(), [] {}), "default stream"));
  gc::device_pool::current().release();  // A spoiled capture puts its frees off.
  CHECK(test::pool_bytes_in_use() == before);
}

TEST_CASE("the body's own exception comes through") {
  const gc::stream stream;
  gc::device_vector<int> v(stream, 1);
  const auto fail = [&] {
    const gc::device_vector<int> scratch(stream, 100);
    throw std::domain_error("mine");
  };
  CHECK_THROWS_AS(gc::capture(stream, fail).launch(), std::domain_error);
  v[0] = 3;
  CHECK(v[0] == 3);
}

TEST_CASE("a graph outlives its stream, and may end inside another capture") {
  std::optional<gc::stream> stream(std::in_place);
  gc::device_vector<int> v(*stream, 4);
  const auto fill_through_scratch = [&] { gc::copy(gc::device_vector<int>(v.stream(), 4, 5), v); };
  gc::graph first = gc::capture(*stream, fill_through_scratch);
  stream.reset();
  first.launch();
  const gc::graph second = gc::capture(v.stream(), [&] { first = {}; });
  second.launch();
  CHECK(v == ints(4, 5));
  gc::device_pool::current().release();
  CHECK(test::pool_bytes_in_use() == 4 * sizeof(int));
}

TEST_CASE("a branch runs from any file, but only nvcc can capture one") {
  const gc::stream stream(gc::non_blocking);
  gc::device_scalar<bool> flag(stream, true);
  int rounds = 0;
  gc::run_while(flag, [&] { flag = ++rounds < 3; });
  gc::run_if(flag, [&] { ++rounds; });
  CHECK(rounds == 3);
#if GPUCONTAINERS_CUDA_BACKEND && !defined(__CUDACC__)
  const auto capture = [&] { return gc::capture(stream, [&] { gc::run_if(flag, [] {}); }); };
  CHECK(test::contains(test::message_of<gc::cuda_error>(capture), "from a host compiler"));
#endif
}
