// The handle through which a kernel appends to a vector.
#pragma once

#include <gpucontainers/view/detail/counters.hpp>

#ifndef __CUDACC_RTC__
#include <new>
#endif

namespace gpucontainers {
namespace detail {

/// Deals a vector's spare room out to several counters in turn, a run at a time. One counter would
/// serialise all the warps of a GPU, at several times the cost of their memory traffic.
struct stripes {
  static constexpr unsigned most = 64;
  static constexpr std::size_t run = 256;
  /// Between counters, so that each has a cache line to itself. The overflow count follows them.
  static constexpr std::size_t spacing = 32;

  /// The place of a stripe's `index`-th element.
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE std::size_t place(unsigned stripe,
                                                            std::size_t index) const noexcept {
    return (index / run * count + stripe) * run + index % run;
  }

  /// How many of a stripe's places are below `limit`.
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE std::size_t places_below(
      unsigned stripe, std::size_t limit) const noexcept {
    const std::size_t rest = limit % (run * count);
    const std::size_t own = rest > stripe * run ? rest - stripe * run : 0;
    return limit / (run * count) * run + (own < run ? own : run);
  }

  /// A power of two.
  unsigned count;
};

}  // namespace detail

/// Appends to the vector given to `append_on_device`. Trivially copyable: pass it by value.
///
///     __global__ void list_threads(appender<int> out) { out.push_back(threadIdx.x); }
template <class T>
class appender {
 public:
  /// For `append_on_device`. Never throws or waits.
  GPUCONTAINERS_HOST_DEVICE appender(T* room, std::size_t capacity, detail::stripes layout,
                                     unsigned long long* counters) noexcept
      : room_(room), capacity_(capacity), layout_(layout), counters_(counters) {}

  /// Any device thread may call it, from any branch; the order of the values is unspecified. False,
  /// with nothing written, once the vector is full. Never throws or waits.
  GPUCONTAINERS_HOST_DEVICE bool push_back(const T& value) const {
    unsigned long long* const overflow = counter(layout_.count);
    unsigned stripe = first_stripe();
    for (unsigned tried = 0; tried < layout_.count; ++tried, ++stripe) {
      stripe &= layout_.count - 1;
      const std::size_t place = layout_.place(stripe, detail::take_ticket(counter(stripe)));
      if (place < capacity_) {
        ::new (static_cast<void*>(room_ + place)) T(value);
        return true;
      }
      if (has_counted(overflow)) break;
    }
    detail::take_ticket(overflow);
    return false;
  }

 private:
  GPUCONTAINERS_HOST_DEVICE unsigned long long* counter(unsigned index) const noexcept {
    return counters_ + index * detail::stripes::spacing;
  }

  GPUCONTAINERS_HOST_DEVICE static unsigned first_stripe() noexcept {
#ifdef __CUDA_ARCH__
    return blockIdx.x + blockIdx.y + blockIdx.z + threadIdx.x / 32;
#else
    thread_local unsigned calls = 0;
    return calls++ / 32;
#endif
  }

  GPUCONTAINERS_HOST_DEVICE static bool has_counted(unsigned long long* total) noexcept {
#ifdef __CUDA_ARCH__
    return *static_cast<const volatile unsigned long long*>(total) != 0;
#else
    return detail::host_atomic(total).load(std::memory_order_relaxed) != 0;
#endif
  }

  T* room_;
  std::size_t capacity_;
  detail::stripes layout_;
  unsigned long long* counters_;
};

}  // namespace gpucontainers
