// Calling CUB with pooled scratch memory. Only for nvcc.
#pragma once

#include <gpucontainers/detail/kernels/result_slot.hpp>

#include <cstddef>
#include <cstdint>

GPUCONTAINERS_DETAIL_BEGIN
inline namespace GPUCONTAINERS_DETAIL_BUILD {

/// The scratch memory that `call(scratch, bytes)` asks for.
class cub_scratch {
 public:
  template <class Call>
  cub_scratch(const bound_stream& on, const Call& call)
      : bytes_(bytes_for(call)), block_(on, bytes_) {}

  template <class Call>
  void run(const Call& call) {
    backend::check(call(block_.get(), bytes_), "a CUB algorithm");
  }

 private:
  template <class Call>
  static std::size_t bytes_for(const Call& call) {
    std::size_t bytes = 0;
    backend::check(call(nullptr, bytes), "a CUB algorithm");
    return bytes != 0 ? bytes : 1;  // To CUB, a null block is another question.
  }

  std::size_t bytes_;
  device_scratch<char> block_;
};

/// Runs `call(scratch, bytes, count)`, and returns the count that it writes. Waits for the stream.
template <class Call>
std::int64_t count_to_host(const bound_stream& on, const Call& call) {
  result_slot<std::int64_t> slot(on);
  const auto counting = [&](void* scratch, std::size_t& bytes) {
    return call(scratch, bytes, slot.get());
  };
  cub_scratch(on, counting).run(counting);
  return slot.read();
}

}  // namespace GPUCONTAINERS_DETAIL_BUILD
GPUCONTAINERS_DETAIL_END
