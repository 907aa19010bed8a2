// Growing a vector from the host and from kernels.
#include <thrust/copy.h>
#include <thrust/reduce.h>
#include <thrust/tabulate.h>

#include "harness.hpp"

namespace {

template <class Allocator>
using ours = gc::device_vector<unsigned, Allocator>;
using in_place = ours<gc::virtual_allocator<unsigned>>;
using pooled = ours<gc::device_allocator<unsigned>>;

constexpr std::size_t per_gibibyte = bench::gibibyte / sizeof(unsigned);

template <class Vector>
void grow_in_steps() {
  Vector v;
  for (unsigned step = 1; step <= 64; ++step) v.resize(step * per_gibibyte / 4, 0x01020300U + step);
  bench::verify(v.front() == 0x01020301U && v.back() == 0x01020340U, "growth");
}

template <class Vector>
double largest_percent_of_free_memory() {
  gc::device_pool::current().release();
  const std::size_t available = gc::detail::backend::free_device_bytes();
  Vector v;
  try {
    for (;;) v.resize(v.size() + per_gibibyte, 0x01020304U);
  } catch (const std::bad_alloc&) {
    bench::verify(v.back() == 0x01020304U, "the largest vector");
  }
  return 100 * static_cast<double>(v.size() * sizeof(unsigned)) / static_cast<double>(available);
}

struct is_odd {
  GPUCONTAINERS_HOST_DEVICE bool operator()(unsigned value) const { return value % 2 != 0; }
};

#ifdef __CUDACC__
/// The usual grid-stride loop, with `Loads` values read before any is pushed.
template <unsigned Loads>
__global__ void keep_odd(gc::device_span<const unsigned> from, gc::appender<unsigned> out) {
  const std::size_t stride = std::size_t{gridDim.x} * blockDim.x;
  for (std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < from.size();
       i += Loads * stride) {
    unsigned values[Loads];
    for (unsigned k = 0; k < Loads; ++k) values[k] = from[i + k * stride];
    for (const unsigned value : values) {
      if (is_odd{}(value)) out.push_back(value);
    }
  }
}

template <unsigned Loads>
void append_half() {
  thrust::device_vector<unsigned> from(per_gibibyte);
  thrust::tabulate(from.begin(), from.end(), bench::scramble{});
  thrust::device_vector<unsigned> copied(from.size());
  gc::device_vector<unsigned> appended;
  appended.reserve(from.size());
  auto end = copied.end();
  const auto times = bench::race(
      {}, [&] { end = thrust::copy_if(from.begin(), from.end(), copied.begin(), is_odd{}); },
      [&] {
        appended.clear();
        gc::append_on_device(appended, [&](gc::appender<unsigned> out) {
          keep_odd<Loads><<<1U << 14U, 256>>>({from.data(), from.size()}, out);
        });
      });
  bench::verify(
      static_cast<std::size_t>(end - copied.begin()) == appended.size() &&
          thrust::reduce(copied.begin(), end) == thrust::reduce(appended.begin(), appended.end()),
      "appending");
  bench::report(
      "a kernel appends half of 2^28 integers, reading " + std::to_string(Loads) + " at a time",
      "thrust::copy_if", times[0], times[1], 0.5);
}

const bench::group append("append", [] {
  append_half<1>();
  append_half<4>();
});
#endif

const bench::group growth("growth", [] {
  const auto [theirs, mapped] =
      bench::race({9, 1}, grow_in_steps<thrust::device_vector<unsigned>>, grow_in_steps<in_place>);
  bench::report("grow to 16 GiB in 64 steps and free, virtual_allocator", "Thrust", theirs, mapped,
                1);
  const auto [doubled] = bench::race({9, 1}, grow_in_steps<pooled>);
  bench::report("the same with the default allocator", "Thrust", theirs, doubled, bench::no_target);

  const std::string largest = "the largest vector reached 1 GiB at a time, ";
  const std::string unit = "% of free memory";
  bench::report_figure(largest + "Thrust",
                       largest_percent_of_free_memory<thrust::device_vector<unsigned>>(), unit,
                       bench::no_target);
  bench::report_figure(largest + "the default allocator", largest_percent_of_free_memory<pooled>(),
                       unit, bench::no_target);
  bench::report_figure(largest + "virtual_allocator", largest_percent_of_free_memory<in_place>(),
                       unit, 95);
});

}  // namespace
