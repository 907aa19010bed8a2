// What nvcc's --default-stream per-thread defines.
#define CUDA_API_PER_THREAD_DEFAULT_STREAM 1

#include <future>
#include <thread>

#include "support/slow_work.hpp"
#include "support/test.hpp"

TEST_CASE("blocking containers work on the calling thread's default stream") {
  gc::device_vector<int> v(4);
  CHECK(v.stream().get() == cudaStreamPerThread);
  CHECK(gc::stream_ref(cudaStream_t{}).get() == cudaStreamPerThread);
  test::fill_late(cudaStreamPerThread, v.data().get(), 4, 1);
  CHECK(v[0] == 1);

  // The legacy stream would wait for this one.
  const gc::stream other;
  test::hold(other);
  v.assign(4, 2);
  CHECK(v[0] == 2);
  CHECK(test::is_still_held(other));
}

TEST_CASE("staging threads follow the caller's stream, not their own") {
  gc::set_transfer_threads(4);
  gc::device_vector<int> v(test::least_staged_download);
  test::fill_late(cudaStreamPerThread, v.data().get(), v.size(), 1);
  CHECK((gc::to_host(v) == test::ints(v.size(), 1)));
}

TEST_CASE("a blocking container that a queued call touched can go to another thread") {
  const gc::stream stream(gc::non_blocking);
  gc::device_vector<int> copy(stream, 1000);
  // The first thread ends at once, which hung the driver if its stream still had to wait.
  for (int round = 0; round < 10; ++round) {
    gc::device_vector<int> blocking;
    std::thread([&] {
      blocking.assign(1000, round);
      test::hold(stream);
      copy = blocking;
    }).join();
    std::thread([&] { blocking.assign(1000, -1); }).join();
    CHECK(copy[999] == round);

    std::thread([&] {
      test::hold(stream);
      gc::copy(stream, copy, blocking);
    }).join();
    CHECK(std::async(std::launch::async, [&] { return int{blocking[0]}; }).get() == round);
  }
}

TEST_CASE("a scope queues on the calling thread's stream, and takes no other") {
  gc::device_vector<int> v(4);
  {
    const gc::stream_scope scope;
    const test::held_stream held(cudaStreamPerThread);
    gc::fill(v, 1);
    gc::copy(v.view().first(2), v.view().last(2));
    CHECK(test::is_still_held(cudaStreamPerThread));
  }
  CHECK(std::async(std::launch::async, [&] { return int{v[3]}; }).get() == 1);
  const gc::stream named;
  CHECK_THROWS_AS(static_cast<void>(gc::stream_scope{named}), std::invalid_argument);
}
