// Here any work is still pending until something waits for it.
#include "support/slow_work.hpp"

#include <algorithm>

#include "stand_in/control.hpp"

namespace test {

void fill_late(native_stream stream, int* to, std::size_t count, int value) {
  stand_in::launch(stream, {{to, count * sizeof(int), true}}, [=] {
    std::fill_n(static_cast<int*>(stand_in::host_address(to)), count, value);
  });
}

void copy_late(native_stream stream, int* to, const int* from, std::size_t count) {
  stand_in::launch(stream, {{to, count * sizeof(int), true}, {from, count * sizeof(int), false}},
                   [=] { std::copy_n(from, count, to); });
}

void hold(native_stream stream) { fill_late(stream, nullptr, 0, 0); }

held_stream::held_stream(native_stream stream, bool /*will_be_awaited*/) { hold(stream); }
void held_stream::let_go() {}

late_kernel_type* late_kernel() {
  return [](int*, const int*, std::size_t, int, unsigned, const volatile int*) {};
}

unsigned delay_nanoseconds() { return 0; }

}  // namespace test

/// Knows one kernel.
cudaError_t cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                             std::size_t /*shared_bytes*/, cudaStream_t stream) {
  if (kernel != reinterpret_cast<const void*>(test::late_kernel()))
    return cudaErrorInvalidDeviceFunction;
  if (grid.x == 0 || block.x > 1024) return cudaErrorInvalidValue;
  int* const to = *static_cast<int**>(arguments[0]);
  const int* const from = *static_cast<const int**>(arguments[1]);
  const std::size_t count = *static_cast<std::size_t*>(arguments[2]);
  from != nullptr ? test::copy_late(stream, to, from, count)
                  : test::fill_late(stream, to, count, *static_cast<int*>(arguments[3]));
  return cudaSuccess;
}
