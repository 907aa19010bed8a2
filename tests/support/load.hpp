// Many threads making, growing, exchanging and destroying containers, each on its own stream.
#pragma once

#include <gpucontainers/detail/runtime/os.hpp>
#include <gpucontainers/gpucontainers.hpp>

#include <algorithm>
#include <array>
#include <fstream>
#include <future>
#include <mutex>
#include <random>
#include <vector>

namespace test {

/// Zero on Windows.
inline std::size_t resident_bytes() {
  std::size_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * gpucontainers::detail::os::page_bytes();
}

class load {
 public:
  static constexpr std::size_t thread_count = 16;

  /// Containers get up to about `most_elements`.
  explicit load(std::size_t most_elements) : most_elements_(most_elements) {
    for (auto& each : streams_) each = gpucontainers::stream(gpucontainers::non_blocking);
  }

  /// Returns how many of the operations gave a wrong result.
  std::size_t run(std::size_t operations) {
    std::vector<std::future<std::size_t>> threads;
    threads.reserve(thread_count);
    for (const gpucontainers::stream& own : streams_) {
      threads.push_back(std::async(std::launch::async, &load::work, this, std::cref(own),
                                   operations / thread_count, ++seed_));
    }
    std::size_t wrong = 0;
    for (auto& each : threads) wrong += each.get();
    for (mailbox& each : mailboxes_) each.held = {};
    return wrong;
  }

 private:
  struct modelled {
    gpucontainers::device_vector<int> vector;
    std::vector<int> model;
  };

  struct mailbox {
    std::mutex mutex;
    modelled held;
  };

  std::size_t work(const gpucontainers::stream& stream, std::size_t operations, unsigned seed) {
    namespace gc = gpucontainers;
    std::minstd_rand engine(seed);
    modelled own{gc::device_vector<int>(stream), {}};
    std::size_t wrong = 0;
    for (; operations > 0; --operations) {
      const std::size_t count = 1 + engine() % (most_elements_ / 4);
      const int value = static_cast<int>(engine());
      const std::size_t size = own.model.size();
      switch (size > most_elements_ ? 0 : engine() % 8) {
        case 0:
          own = {gc::device_vector<int>(stream, count, value), std::vector<int>(count, value)};
          break;
        case 1:
          own.vector.push_back(value);
          own.model.push_back(value);
          break;
        case 2:
          own.vector.append_range(gc::pinned_vector<int>(stream, count, value));
          own.model.resize(size + count, value);
          break;
        case 3:
          own.vector.append_range(gc::pitched_matrix<int>(stream, 2, count, value));
          own.model.resize(size + 2 * count, value);
          break;
        case 4:
          own.vector.append_range(gc::mirrored_vector<int>(stream, count, value).device_read());
          own.model.resize(size + count, value);
          break;
        case 5:
          own.vector.resize(size + count, value);
          own.model.resize(size + count, value);
          break;
        default: {
          // What is left there still has work queued on this thread's stream.
          own.vector.push_back(value);
          own.model.push_back(value);
          mailbox& box = mailboxes_[engine() % mailboxes_.size()];
          const std::scoped_lock lock(box.mutex);
          own.vector.swap(box.held.vector);
          own.model.swap(box.held.model);
          own.vector.set_stream(stream);
        }
      }
      if (gc::to_host(own.vector) != own.model) ++wrong;
    }
    return wrong;
  }

  std::size_t most_elements_;
  unsigned seed_ = 0;
  std::array<gpucontainers::stream, thread_count> streams_;
  std::array<mailbox, thread_count / 2> mailboxes_;
};

}  // namespace test
