// What nvcc's --default-stream per-thread defines.
#define CUDA_API_PER_THREAD_DEFAULT_STREAM 1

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
