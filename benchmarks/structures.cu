// Columns, ragged rows, bits and column-major matrices, against what is built by hand.
#include <thrust/count.h>
#include <thrust/device_vector.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>
#include <thrust/transform.h>

#include <cub/device/device_segmented_reduce.cuh>
#include <cub/device/device_segmented_sort.cuh>
#include <random>

#include "harness.hpp"

namespace {

/// Small enough for any sum of them to be exact.
struct scrambled_bit {
  std::size_t seed;

  __host__ __device__ bool operator()(std::size_t index) const {
    return bench::scramble{}(index + seed) % 8 == 0;
  }
};

struct rotate_four {
  using four = thrust::tuple<float, float, float, float>;

  __host__ __device__ four operator()(const four& row) const {
    return {thrust::get<1>(row), thrust::get<2>(row), thrust::get<3>(row), thrust::get<0>(row) + 1};
  }
};

template <class T>
gc::device_span<T> span_of(thrust::device_vector<T>& v) {
  return {v.data(), v.size()};
}

void transform_columns() {
  static constexpr std::size_t count = std::size_t{1} << 24U;
  std::vector columns(4, thrust::device_vector<float>(count));
  const auto zipped = thrust::make_zip_iterator(columns[0].begin(), columns[1].begin(),
                                                columns[2].begin(), columns[3].begin());
  gc::soa_vector<float, float, float, float> ours(count);
  const auto times = bench::race(
      {15, 10}, [&] { thrust::transform(zipped, zipped + count, zipped, rotate_four{}); },
      [&] { thrust::transform(ours.begin(), ours.end(), ours.begin(), rotate_four{}); });
  bench::verify(gc::to_host(ours.column<3>()) == gc::to_host(columns[3]), "transform");
  bench::report("transform four columns, 2^24", "a zip of Thrust's vectors", times[0], times[1],
                0.98);
}

void sort_columns(unsigned power) {
  const std::size_t count = std::size_t{1} << power;
  thrust::device_vector<int> keys(count);
  std::vector columns(5, thrust::device_vector<float>(count));
  const auto zipped =
      thrust::make_zip_iterator(columns[0].begin(), columns[1].begin(), columns[2].begin(),
                                columns[3].begin(), columns[4].begin());
  gc::soa_vector<int, float, float, float, float, float> ours(count);
  const auto shuffle = [&] {
    gc::transform(gc::indices(count), span_of(keys), bench::scramble{});
    gc::copy(keys, ours.column<0>());
    gc::copy(gc::indices(count), span_of(columns[4]));
    gc::copy(gc::indices(count), ours.column<5>());
  };
  const auto theirs = [&] { thrust::sort_by_key(keys.begin(), keys.end(), zipped); };
  const auto times = bench::race_after({15, 1}, shuffle, theirs, [&] { ours.sort_by<0>(); });
  theirs();
  bench::verify(gc::to_host(ours.column<5>()) == gc::to_host(columns[4]), "sort_by");
  bench::report("sort_by with five more columns, 2^" + std::to_string(power),
                "thrust::sort_by_key over their zip", times[0], times[1], 1.2);
}

constexpr std::size_t ragged_values = std::size_t{1} << 26U;

/// The row of each rank has `1 / rank` of the longest one's values, in a random order.
std::vector<int> power_law_lengths() {
  constexpr std::size_t longest = ragged_values / 16;
  std::vector<int> lengths;
  for (std::size_t rank = 1; rank <= longest; ++rank) {
    lengths.push_back(static_cast<int>(longest / rank));
  }
  std::shuffle(lengths.begin(), lengths.end(), std::mt19937(1));
  return lengths;
}

void reduce_ragged(const gc::stream& stream, const std::string& shape,
                   const std::vector<int>& lengths) {
  auto rows = gc::ragged_vector<float>::from_lengths(stream, lengths);
  gc::transform(gc::indices(rows.values().size()), rows.values(), scrambled_bit{});
  std::vector<int> row_numbers;
  for (std::size_t row = 0; row < lengths.size(); ++row) {
    row_numbers.insert(row_numbers.end(), lengths[row], static_cast<int>(row));
  }
  const gc::device_vector<int> keys(stream, row_numbers);
  std::vector totals(3, gc::device_vector<float>(stream, rows.rows()));
  const float* const values = rows.values().data().get();
  const int* const offsets = rows.offsets().data().get();
  const auto segmented = bench::with_scratch_ready([&](void* scratch, std::size_t& bytes) {
    cub::DeviceSegmentedReduce::Sum(scratch, bytes, values, totals[0].data().get(),
                                    static_cast<int>(rows.rows()), offsets, offsets + 1, stream);
  });
  // Raw pointers keep the call Thrust's own, and the policy gives it pooled scratch memory.
  const auto keyed = [&] {
    thrust::reduce_by_key(gc::par_nosync(stream), keys.data().get(),
                          keys.data().get() + keys.size(), values, thrust::discard_iterator<>(),
                          totals[1].data().get());
  };
  const auto [by_cub, by_key, ours] =
      bench::race({9, 3}, segmented, keyed, [&] { gc::reduce_rows(rows, totals[2]); });
  bench::verify(totals[0] == totals[2] && totals[1] == totals[2], "reduce_rows");
  bench::report("reduce_rows, " + shape,
                by_cub < by_key ? "cub::DeviceSegmentedReduce" : "thrust::reduce_by_key",
                std::min(by_cub, by_key), ours, 1);
}

void sort_ragged(const gc::stream& stream, const std::string& shape,
                 const std::vector<int>& lengths) {
  auto rows = gc::ragged_vector<int>::from_lengths(stream, lengths);
  const std::size_t count = rows.values().size();
  gc::device_vector<int> front(stream, count);
  gc::device_vector<int> back(stream, count);
  const int* const offsets = rows.offsets().data().get();
  cub::DoubleBuffer<int> sides;
  const auto segmented = bench::with_scratch_ready([&](void* scratch, std::size_t& bytes) {
    sides = {front.data().get(), back.data().get()};
    cub::DeviceSegmentedSort::SortKeys(scratch, bytes, sides, static_cast<int>(count),
                                       static_cast<int>(rows.rows()), offsets, offsets + 1, stream);
  });
  const auto shuffle = [&] {
    gc::transform(gc::indices(count), front, bench::scramble{});
    gc::copy(front, rows.values());
  };
  const auto times = bench::race_after({7, 1}, shuffle, segmented, [&] { gc::sort_rows(rows); });
  segmented();
  bench::verify(gc::to_device(rows.values()) == (sides.selector == 0 ? front : back), "sort_rows");
  bench::report("sort_rows, " + shape, "cub::DeviceSegmentedSort", times[0], times[1], 0.95);
}

void combine_bits() {
  constexpr std::size_t count = std::size_t{1} << 30U;
  thrust::device_vector<bool> flags(count);
  thrust::device_vector<bool> wanted(count);
  gc::transform(gc::indices(count), span_of(flags), scrambled_bit{0});
  gc::transform(gc::indices(count), span_of(wanted), scrambled_bit{count});
  auto bits = gc::bit_vector::from_predicate(gc::indices(count), scrambled_bit{0});
  const auto mask = gc::bit_vector::from_predicate(gc::indices(count), scrambled_bit{count});
  const auto anding = bench::race(
      {11, 3},
      [&] {
        thrust::transform(flags.begin(), flags.end(), wanted.begin(), flags.begin(),
                          cuda::std::logical_and<bool>());
      },
      [&] { bits &= mask; });
  std::size_t theirs = 0;
  std::size_t ours = 0;
  const auto counting = bench::race(
      {11, 3}, [&] { theirs = thrust::count(flags.begin(), flags.end(), true); },
      [&] { ours = bits.count(); });
  bench::verify(ours == theirs && ours != 0, "count");
  bench::report("&=, 2^30 bits", "Thrust over bools", anding[0], anding[1], 6);
  bench::report("count, 2^30 bits", "Thrust over bools", counting[0], counting[1], 6);
  bench::report_figure("the memory of bools over that of bits",
                       8.0 * count / static_cast<double>(bits.capacity()), "x", 8);
}

void reorder_matrix(const gc::stream& stream, std::size_t rows, std::size_t cols) {
  gc::pitched_matrix<float> by_rows(stream, rows, cols, gc::no_init);
  gc::transform(gc::indices(by_rows.size()), by_rows, bench::scramble{});
  gc::column_major_matrix<float> by_cols(stream, rows, cols, gc::no_init);
  const gc::device_vector<float> from(stream, rows * cols);
  gc::device_vector<float> to(stream, rows * cols);
  const auto flat = [&] {
    cudaMemcpyAsync(to.data().get(), from.data().get(), to.size() * sizeof(float),
                    cudaMemcpyDeviceToDevice, stream);
  };
  const auto times = bench::race({15, 5}, flat, [&] { gc::copy(by_rows, by_cols); });
  bench::verify(by_cols == by_rows, "to column-major");
  bench::report("to column-major, " + std::to_string(rows) + " x " + std::to_string(cols),
                "a flat copy", times[0], times[1], 0.8);
}

const bench::group structures("structures", [] {
  const gc::stream stream;
  // A small live vector is Thrust's best case.
  const thrust::device_vector<int> alive(1);
  transform_columns();
  for (const unsigned power : {20U, 24U}) sort_columns(power);
  const std::pair<std::string, std::vector<int>> shapes[] = {
      {"rows of 8", std::vector<int>(ragged_values / 8, 8)},
      {"rows of 4096", std::vector<int>(ragged_values / 4096, 4096)},
      {"a power law", power_law_lengths()}};
  for (const auto& [shape, lengths] : shapes) {
    reduce_ragged(stream, shape, lengths);
    sort_ragged(stream, shape, lengths);
  }
  combine_bits();
  reorder_matrix(stream, 8192, 8192);
  reorder_matrix(stream, std::size_t{1} << 20U, 64);
});

}  // namespace
