// How checked mode knows a view or an iterator whose block has died, or has changed its stream.
#pragma once

#include <gpucontainers/detail/runtime.hpp>
#include <gpucontainers/detail/runtime/checked/view_mark.hpp>

#ifndef __CUDACC_RTC__
#include <cstdio>
#endif

GPUCONTAINERS_DETAIL_BEGIN

#ifdef __CUDA_ARCH__
/// Stops the kernel. In checked mode it first prints a line that ends with the thread and the
/// block.
#define GPUCONTAINERS_DETAIL_TRAP(format, ...)                                            \
  do {                                                                                    \
    if constexpr (::gpucontainers::detail::is_checked) {                                  \
      printf("gpucontainers: " format ", in thread (%u, %u, %u) of block (%u, %u, %u)\n", \
             __VA_ARGS__, threadIdx.x, threadIdx.y, threadIdx.z, blockIdx.x, blockIdx.y,  \
             blockIdx.z);                                                                 \
    }                                                                                     \
    __trap();                                                                             \
  } while (false)
#endif

#ifdef GPUCONTAINERS_CHECKED

#ifdef __CUDA_ARCH__
__device__ __noinline__ inline void trap_for_stale_view() {
  GPUCONTAINERS_DETAIL_TRAP("this view or iterator was taken before its container %s",
                            "reallocated or was destroyed");
}
#endif

/// What a block's record said when the view was taken. Memory that no container owns has no record.
class view_stamp {
 public:
#ifndef __CUDACC_RTC__
  void stamp_from(const block_record* block, const holder* charged) noexcept {
    if (block == nullptr) return;
    block_ = block;
    word_ = block->life_word;
    life_ = {block->life, charged != nullptr ? charged->label.number : 0};
    stream_changes_ = block->stream_changes;
  }
#endif

  GPUCONTAINERS_HOST_DEVICE void check_stamp() const {
#ifdef __CUDA_ARCH__
    if (word_ != nullptr && *word_ != life_.number) detail::trap_for_stale_view();
#else
    if (block_ == nullptr) return;
    if (block_->life != life_.number) detail::fail_for_stale_view(life_);
    if (block_->stream_changes == stream_changes_) return;
    throw_error<std::logic_error>(
        "this view, iterator or reference was taken before its elements moved to another stream; "
        "take it again");
#endif
  }

  /// For a view of `count` elements from `first`, or of several such runs. A kernel needs none.
  template <class T>
  GPUCONTAINERS_HOST_DEVICE view_mark mark([[maybe_unused]] T* first,
                                           [[maybe_unused]] std::size_t count,
                                           [[maybe_unused]] std::size_t runs = 1,
                                           [[maybe_unused]] std::size_t stride = 0) const noexcept {
#ifndef __CUDA_ARCH__
    if (block_ != nullptr && count != 0 && runs != 0) {
      const auto* const start =
          const_cast<const char*>(reinterpret_cast<const volatile char*>(first));
      return {view_mark::expected_signature,
              start,
              count * sizeof(T),
              runs,
              stride,
              life_,
              !std::is_const_v<T>};
    }
#endif
    return {};
  }

 private:
  const block_record* block_ = nullptr;
  const std::uint32_t* word_ = nullptr;
  block_life life_;
  std::uint32_t stream_changes_ = 0;
};

/// Declares a view's last member, from an expression over the others.
#define GPUCONTAINERS_DETAIL_MARK(...) ::gpucontainers::detail::view_mark mark_ = __VA_ARGS__;

#else

struct view_stamp {
#ifndef __CUDACC_RTC__
  void stamp_from(const block_record* /*block*/, const holder* /*charged*/) noexcept {}
#endif
  GPUCONTAINERS_HOST_DEVICE void check_stamp() const noexcept {}
};

#define GPUCONTAINERS_DETAIL_MARK(...)

#endif

GPUCONTAINERS_DETAIL_END
