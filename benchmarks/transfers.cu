// Moving data between the host and the device.
#include <cuda_runtime_api.h>
#include <thrust/copy.h>

#include "harness.hpp"
#include "pipeline.hpp"

namespace {

template <class Vector>
Vector scrambled(std::size_t bytes) {
  Vector values(bytes / sizeof(unsigned));
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = bench::scramble{}(i);
  return values;
}

bench::effort effort_for(std::size_t bytes) {
  if (bytes >= 256 * bench::mebibyte) return {5, 1};
  return {31, bytes <= bench::mebibyte ? 10 : 1};
}

/// Thrust's and our times for an upload, then the same for a download.
std::array<double, 4> race_pageable(std::size_t bytes) {
  const auto source = scrambled<std::vector<unsigned>>(bytes);
  std::vector<unsigned> back(source.size());
  thrust::device_vector<unsigned> theirs;
  gc::device_vector<unsigned> ours;
  const auto up = bench::race(
      effort_for(bytes), [&] { theirs = source; }, [&] { ours = source; });
  gc::copy(ours, back);
  bench::verify(back == source, "a pageable round trip");
  const auto down = bench::race(
      effort_for(bytes), [&] { thrust::copy(theirs.begin(), theirs.end(), back.begin()); },
      [&] { gc::copy(ours, back); });
  return {up[0], up[1], down[0], down[1]};
}

void pageable(std::size_t bytes, const std::string& detail, double up_target, double down_target) {
  const auto times = race_pageable(bytes);
  const std::string size = bench::size_text(bytes);
  bench::report(size + " from a std::vector" + detail, "Thrust", times[0], times[1], up_target);
  bench::report(size + " to a std::vector" + detail, "Thrust", times[2], times[3], down_target);
}

void pinned(std::size_t bytes) {
  const gc::stream stream;
  auto host = scrambled<gc::pinned_vector<unsigned>>(bytes);
  host.set_stream(stream);
  gc::device_vector<unsigned> device(stream, host.size(), gc::no_init);
  const auto times = bench::race(
      effort_for(bytes),
      [&] { cudaMemcpyAsync(device.data().get(), host.data(), bytes, cudaMemcpyDefault, stream); },
      [&] { gc::copy(host, device); },
      [&] { cudaMemcpyAsync(host.data(), device.data().get(), bytes, cudaMemcpyDefault, stream); },
      [&] { gc::copy(device, host); });
  bench::verify(host.back() == bench::scramble{}(host.size() - 1) && device == host,
                "pinned copies");
  const std::string size = bench::size_text(bytes);
  bench::report(size + " from pinned memory", "cudaMemcpyAsync", times[0], times[1], 0.98);
  bench::report(size + " to pinned memory", "cudaMemcpyAsync", times[2], times[3], 0.98);
}

/// Enough arithmetic that computing takes a fair share of the time.
struct churn {
  GPUCONTAINERS_HOST_DEVICE unsigned operator()(unsigned value) const {
    for (int round = 0; round < 64; ++round) value = bench::scramble{}(value);
    return value;
  }
};

void pipeline() {
  const gc::stream uploads;
  const gc::stream downloads;
  auto input = scrambled<gc::pinned_vector<unsigned>>(bench::gibibyte / 2);
  input.set_stream(uploads);
  gc::pinned_vector<unsigned> expected(uploads, input.size(), gc::no_init);
  gc::pinned_vector<unsigned> output(downloads, input.size(), gc::no_init);
  gc::device_vector<unsigned> landing(input.size(), gc::no_init);
  gc::device_vector<unsigned> leaving(input.size());
  const std::size_t bytes = input.size() * sizeof(unsigned);
  const auto [both_ways, in_sequence, overlapped] = bench::race(
      {9, 1},
      [&] {
        cudaMemcpyAsync(landing.data().get(), input.data(), bytes, cudaMemcpyDefault, uploads);
        cudaMemcpyAsync(output.data(), leaving.data().get(), bytes, cudaMemcpyDefault, downloads);
      },
      [&] {
        gc::device_vector<unsigned> whole(uploads, input);
        gc::transform(whole, whole, churn{});
        expected = whole;
      },
      [&] { run_pipeline(input, output, input.size() / 64, churn{}); });
  bench::verify(output == expected, "the pipeline");
  bench::report("the pipeline example over 512 MiB", "the steps in sequence", in_sequence,
                overlapped, 1.6);
  // The floor: on some hosts the link's two directions slow each other down.
  bench::report("the same", "bare copies both ways at once", both_ways, overlapped,
                bench::no_target);
}

const bench::group transfers("transfers", [] {
  for (const std::size_t kibibytes :
       {4U, 64U, 1024U, 4096U, 8192U, 12288U, 16384U, 20480U, 24576U, 65536U}) {
    pageable(kibibytes * bench::kibibyte, "", 0.95, 0.95);
  }
  pageable(bench::gibibyte, "", 3, 2.2);
  pinned(16 * bench::mebibyte);
  pinned(bench::gibibyte);
  pipeline();
  gc::block_pool::pinned().release();
});

const bench::group transfer_threads("transfer_threads", [] {
  const unsigned usual = gc::transfer_threads();
  for (const unsigned threads : {4U, 8U, 12U, 16U}) {
    gc::set_transfer_threads(threads);
    pageable(bench::gibibyte, ", " + std::to_string(threads) + " threads", bench::no_target,
             bench::no_target);
  }
  gc::set_transfer_threads(usual);
});

}  // namespace
