// Where a kernel leaves the answer that the host is waiting for. Only for nvcc.
#pragma once

#include <gpucontainers/detail/memory/element_traits.hpp>
#include <gpucontainers/detail/memory/scratch.hpp>
#include <gpucontainers/detail/runtime/launch.hpp>
#include <gpucontainers/detail/runtime/streams/run_call.hpp>

#include <cstddef>
#include <cstring>
#include <optional>

GPUCONTAINERS_DETAIL_BEGIN

/// What the blocks of one launch share. It is zero before the launch, and the last block leaves it
/// so, which spares a memset.
struct alignas(16) launch_counters {
  unsigned long long best;
  unsigned arrived;

  /// For one thread of each block, once the block's results are written. True in the last block to
  /// call it, which may then read those of all the others.
  __device__ bool arrives_last(unsigned blocks) {
    __threadfence();
    const bool is_last = atomicInc(&arrived, blocks - 1) == blocks - 1;
    __threadfence();
    return is_last;
  }
};

/// Each staging block has counters on each device, for the use of the thread that has claimed it.
struct counters_ref {
  launch_counters* elsewhere;
  unsigned block;

  [[nodiscard]] __device__ launch_counters& get() const {
    static launch_counters of_block[staging_block_count];
    return elsewhere != nullptr ? *elsewhere : of_block[block];
  }
};

/// Pinned memory for one `T`, so that a launch and a wait are all that a result costs. If the
/// staging ring has no room it is device memory, and a copy brings the result back.
template <class T>
class result_slot {
 public:
  explicit result_slot(const bound_stream& on) : on_(on) {
    check_host_may_fetch(on);
    if (lease_.try_take(on, sizeof(T))) return;
    spare_.emplace(on, 1);
    backend::set_words(spare_->get(), 0, 1, sizeof(on_device), on.handle);
  }
  result_slot(const result_slot&) = delete;
  result_slot& operator=(const result_slot&) = delete;
  /// After a failure a kernel may still be about to write here.
  ~result_slot() {
    if (!is_read_) detail::quietly([this] { backend::synchronize(on_.handle); });
  }

  [[nodiscard]] T* get() const noexcept {
    return reinterpret_cast<T*>(spare_ ? spare_->get()->result : lease_.data());
  }

  [[nodiscard]] counters_ref counters() const noexcept {
    return spare_ ? counters_ref{&spare_->get()->counters, 0}
                  : counters_ref{nullptr, lease_.number()};
  }

  /// Waits for the stream.
  T read() {
    host_scratch<T> image(1);
    if (spare_) {
      detail::download_value(on_, image.get(), get(), sizeof(T));
    } else {
      backend::synchronize(on_.handle);
      std::memcpy(static_cast<void*>(image.get()), static_cast<const void*>(get()), sizeof(T));
    }
    is_read_ = true;
    detail::hear_faults(on_);
    return detail::readable(*image.get());
  }

 private:
  static_assert(is_simple_value<T> && alignof(T) <= staging_alignment);

  struct on_device {
    launch_counters counters;
    alignas(T) char result[sizeof(T)];
  };

  bound_stream on_;
  staging_lease lease_;
  std::optional<device_scratch<on_device>> spare_;
  bool is_read_ = false;
};

GPUCONTAINERS_DETAIL_END
