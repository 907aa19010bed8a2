// Freeing without a stream while another thread captures a graph.
#include <atomic>
#include <functional>
#include <future>
#include <optional>
#include <thread>

#include "support/every_container.hpp"

namespace {

std::size_t bytes_in_use() {
  gc::device_pool::current().release();
  return test::pool_bytes_in_use() + gc::block_pool::pinned().statistics().in_use +
         gc::block_pool::managed().statistics().in_use;
}

bool end_capture(cudaStream_t stream) {
  cudaGraph_t graph = nullptr;
  const bool has_survived = cudaStreamEndCapture(stream, &graph) == cudaSuccess;
  if (has_survived) cudaGraphDestroy(graph);
  static_cast<void>(cudaGetLastError());
  return has_survived;
}

/// Whether another thread's capture survives `action`. That thread does not use the library.
bool capture_survives(cudaStream_t stream, const std::function<void()>& action) {
  std::promise<void> begun;
  std::promise<void> acted;
  auto capture = std::async(std::launch::async, [&] {
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    begun.set_value();
    acted.get_future().wait();
    return end_capture(stream);
  });
  begun.get_future().wait();
  CHECK_NOTHROW(action());
  acted.set_value();
  return capture.get();
}

struct raw_stream {
  explicit raw_stream(unsigned flags) { cudaStreamCreateWithFlags(&handle, flags); }
  raw_stream(const raw_stream&) = delete;
  raw_stream& operator=(const raw_stream&) = delete;
  ~raw_stream() { cudaStreamDestroy(handle); }

  cudaStream_t handle = nullptr;
};

/// One of each thing whose end waits for the device. `ended` counts those that no pool shows.
struct blocking_things {
  explicit blocking_things(const std::shared_ptr<int>& ended) : owners(2, ended) {
    adopted.adopt(gc::device_malloc<int>(4).get(), 4,
                  [ended](int* first) { gc::device_free(gc::device_ptr<int>(first)); });
    mirror.upload();
  }

  gc::device_vector<int> pooled{1, 2};
  test::unpooled_vector unpooled{1, 2};
  test::virtual_vector mapped{1, 2};
  gc::device_vector<int> adopted;
  gc::pinned_vector<std::shared_ptr<int>> owners;
  gc::universal_vector<int> managed{1, 2};
  test::matrix matrix{{1, 2}};
  test::mirror mirror{1, 2};
  std::vector<int, gc::pinned_allocator<int>> standard{1, 2};
  gc::unique_block<int> released = gc::device_vector<int>(2).release();
};

bool survives_frees(cudaStream_t stream) {
  const auto ended = std::make_shared<int>();
  std::optional<blocking_things> things(ended);
  const gc::device_ptr<int> bare = gc::device_allocator<int>().allocate(3);
  const bool has_survived = capture_survives(stream, [&] {
    things.reset();
    gc::device_allocator<int>().deallocate(bare, 3);
  });
  CHECK(bytes_in_use() == 0);
  CHECK(ended.use_count() == 1);
  return has_survived;
}

}  // namespace

// First, while the process has met no capture and only one thread has used the library.
TEST_CASE("a capture that cannot be seen is not spoiled, and leaks nothing") {
  const raw_stream unseen(cudaStreamNonBlocking);
  CHECK(survives_frees(unseen.handle));
}

TEST_CASE("a free is put off only while a blocking stream is captured") {
  const raw_stream raw(cudaStreamDefault);
  const gc::stream blocking;
  const gc::stream non_blocking(gc::non_blocking);
  for (cudaStream_t stream : {raw.handle, blocking.get(), non_blocking.get()}) {
    CHECK(survives_frees(stream));
    std::optional<gc::device_vector<int>> v(std::in_place, 4);
    CHECK(capture_survives(stream, [&] {
      v.reset();
      const bool is_put_off = stream != non_blocking.get();
      CHECK(test::pool_bytes_in_use() == (is_put_off ? 4 * sizeof(int) : 0));
      if (is_put_off) CHECK_THROWS_AS(gc::device_pool::current().release(), gc::cuda_error);
    }));
    CHECK(bytes_in_use() == 0);
  }
}

TEST_CASE("frees race with captures that begin and end at any moment") {
  const raw_stream unseen(cudaStreamNonBlocking);
  const gc::stream blocking;
  const gc::stream non_blocking(gc::non_blocking);
  for (cudaStream_t stream : {unseen.handle, blocking.get(), non_blocking.get()}) {
    std::vector<gc::device_vector<int>> vectors(test::seeds_to_run(2000));
    for (auto& each : vectors) each.resize(10);
    std::atomic<bool> is_over{false};
    std::promise<void> begun;
    auto spoiled = std::async(std::launch::async, [&] {
      int count = 0;
      gc::stream_ref(stream).synchronize();
      for (begun.set_value(); !is_over; std::this_thread::yield()) {
        cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
        count += end_capture(stream) ? 0 : 1;
      }
      return count;
    });
    begun.get_future().wait();
    vectors.clear();
    is_over = true;
    CHECK(spoiled.get() == 0);
    CHECK(bytes_in_use() == 0);
  }
}
