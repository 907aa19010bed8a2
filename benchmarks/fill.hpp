// Filling a vector, against cudaMemset. Included by a file for each compiler.
#pragma once

#include <cuda_runtime_api.h>

#include "harness.hpp"

namespace bench {

/// `Build` keeps the two compilers' versions apart.
template <std::size_t Size, class Build = gc::detail::this_build>
void compare_fill(bool zeros = false) {
  using element = std::array<unsigned char, Size>;
  element value{};
  for (std::size_t i = 0; i < Size && !zeros; ++i) {
    value[i] = static_cast<unsigned char>(scramble{}(i));
  }
  const std::size_t count = gibibyte / Size;
  gc::device_vector<element> v(count, gc::no_init);
  const auto [memset, constructed, assigned] = race(
      {},
      [&] {
        cudaMemsetAsync(v.data().get(), 0x5a, count * Size, nullptr);
        cudaStreamSynchronize(nullptr);
      },
      [&] { const gc::device_vector<element> fresh(count, value); },
      [&] { v.assign(count, value); });
  for (std::size_t i = count - 1; i > 0; i = i * 2 / 3) verify(v[i] == value, "fill");

  const bool has_target = Build::has_kernels || zeros || Size == 1 || Size == 2 || Size == 4;
  report("fill or construct 1 GiB, " + std::to_string(Size) + "-byte " +
             (zeros ? "zeros" : "values") + (Build::has_kernels ? ", nvcc" : ", host compiler"),
         "cudaMemset", memset, std::max(constructed, assigned),
         has_target  ? 0.9
         : Size >= 8 ? 0.7
                     : no_target);
}

}  // namespace bench
