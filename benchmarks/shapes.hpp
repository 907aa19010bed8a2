// Copies of awkward shapes, against a flat transfer of their cells. Included by a file for each
// compiler.
#pragma once

#include <cuda_runtime_api.h>

#include "harness.hpp"

namespace bench {
inline namespace GPUCONTAINERS_DETAIL_BUILD {

inline constexpr bool has_kernels = gc::detail::this_build::has_kernels;

inline void report_shape(const std::string& work, const std::string& peer, double peer_seconds,
                         double our_seconds, double target, bool needs_kernel = true) {
  report(work + (has_kernels ? ", nvcc" : ", host compiler"), peer, peer_seconds, our_seconds,
         has_kernels || !needs_kernel ? target : no_target);
}

/// Both ways between a view and a `Host` vector. The peer is our own copy of a vector.
template <class Host, class View>
void against_flat(const std::string& work, const View& view, double up_target, double down_target,
                  bool needs_kernel_down = true) {
  using T = typename View::value_type;
  Host source(view.size());
  auto* const bytes = reinterpret_cast<unsigned char*>(source.data());
  for (std::size_t i = 0; i < view.size() * sizeof(T); ++i) bytes[i] = scramble{}(i) % 64;
  Host back(view.size());
  gc::device_vector<T> flat(view.size());
  const auto up = race(
      {9, 1}, [&] { gc::copy(source, flat); }, [&] { gc::copy(source, view); });
  gc::copy(view, back);
  verify(std::equal(back.begin(), back.end(), source.begin()), work);
  const auto down = race(
      {9, 1}, [&] { gc::copy(flat, back); }, [&] { gc::copy(view, back); });
  const std::string host = std::is_same_v<Host, std::vector<T>> ? "a std::vector" : "pinned memory";
  report_shape(work + " from " + host, "flat", up[0], up[1], up_target);
  report_shape(work + " to " + host, "flat", down[0], down[1], down_target, needs_kernel_down);
}

inline void transposed_on_device() {
  gc::pitched_matrix<float> m(4096, 4096, 1.F);
  gc::pitched_matrix<float> turned(4096, 4096);
  m(1, 2) = 3.F;
  const auto times = race(
      {}, [&] { gc::transpose(m, turned); }, [&] { gc::copy(m.view().transposed(), turned); });
  verify(turned(2, 1) == 3.F, "a transposed view");
  report_shape("a transposed 4096 x 4096 view, on the device", "gc::transpose", times[0], times[1],
               0.95);
}

inline void scattered_edits() {
  const gc::stream stream;
  static constexpr std::size_t count = 64 * mebibyte;
  gc::mirrored_vector<unsigned> m(stream, count);
  m.host_write();
  m.upload();
  const auto edit = [&] {
    for (std::size_t i = 0; i < 2000; ++i) ++m.host_write(scramble{}(i) % count, 1)[0];
  };
  const auto [read] = race_after({}, edit, [&] { m.device_read(); });
  const auto [both] = race({}, [&] { edit(), m.device_read(); });
  verify(gc::to_device(m.device_read()) == gc::to_device(m.host_read()), "scattered edits");
  report_shape("a mirror's device read after 2000 scattered edits", "a budget", 100e-6, read, 1);
  report_shape("the same with the edits", "a budget", 100e-6, both, no_target);
}

inline void compare_shapes() {
  using floats = std::vector<float>;
  using rgb = std::array<unsigned char, 3>;
  against_flat<floats>("4M rows of 2 floats", gc::pitched_matrix<float>(4 * mebibyte, 2).view(),
                       0.7, 0.7);
  against_flat<gc::pinned_vector<rgb>>(
      "16M rows of 3 bytes", gc::pitched_matrix<rgb>(16 * mebibyte, 1).view(), 0.7, no_target);
  against_flat<floats>("one column of 1M x 64 floats",
                       gc::pitched_matrix<float>(mebibyte, 64).col(3), no_target, 0.6);
  against_flat<floats>("a transposed 4096 x 4096 view",
                       gc::pitched_matrix<float>(4096, 4096).view().transposed(), no_target, 0.3,
                       false);
  against_flat<floats>("a 2 x 4 block of 65536 planes",
                       gc::pitched_volume<float>(65536, 8, 16).block(0, 1, 1, 65536, 2, 4), 0.3,
                       0.3);
  transposed_on_device();
  scattered_edits();
}

}  // namespace GPUCONTAINERS_DETAIL_BUILD
}  // namespace bench
