// The parts of a particle simulation, and streaming ragged rows, against twins in plain CUDA and
// CUB whose sizes the host knows.
#include <thrust/copy.h>
#include <thrust/iterator/counting_iterator.h>

#include <cub/device/device_radix_sort.cuh>

#include "thrust_pool.hpp"

namespace simulation {

using particles = gc::bounded_soa_vector<float4, float4, int>;
using particle = particles::value_type;

constexpr int block = 256;
constexpr int blocks_for(int threads) { return (threads + block - 1) / block; }
__device__ int thread_index() { return static_cast<int>(blockIdx.x * block + threadIdx.x); }

struct random_particle {
  __host__ __device__ particle operator()(std::size_t index) const {
    const auto part = [&](std::size_t k) {
      return static_cast<float>(bench::scramble{}(3 * index + k) % 65'536) / 65'536;
    };
    return {{part(0), part(1), part(2), 1},
            {part(1) / 64, part(2) / 64, part(0) / 64, 0},
            static_cast<int>(index)};
  }
};

struct cell_of {
  int side;

  __host__ __device__ int operator()(float4 place) const {
    const auto along = [this](float x) { return static_cast<int>(x * static_cast<float>(side)); };
    return (along(place.x) * side + along(place.y)) * side + along(place.z);
  }
};

struct drift {
  __host__ __device__ void operator()(float4& place, float4 speed, int /*id*/) const {
    const auto wrapped = [](float x) { return x - floorf(x); };
    place = {wrapped(place.x + speed.x), wrapped(place.y + speed.y), wrapped(place.z + speed.z), 1};
  }
};

struct columns {
  float4* places;
  float4* speeds;
  int* ids;
};

__global__ void drift_all(columns all, int count) {
  const int i = thread_index();
  if (i < count) drift{}(all.places[i], all.speeds[i], 0);
}

__global__ void make_keys(const float4* places, int count, cell_of cell, int* keys, int* order) {
  const int i = thread_index();
  if (i >= count) return;
  keys[i] = cell(places[i]);
  order[i] = i;
}

__global__ void reorder(const int* order, int count, columns from, columns to) {
  const int i = thread_index();
  if (i >= count) return;
  const int source = order[i];
  const particle each{from.places[source], from.speeds[source], from.ids[source]};
  cuda::std::tie(to.places[i], to.speeds[i], to.ids[i]) = each;
}

__global__ void find_starts(const int* keys, int count, int cells, int* starts) {
  const int i = thread_index();
  if (i > count) return;
  for (int cell = i == 0 ? 0 : keys[i - 1] + 1; cell <= (i == count ? cells : keys[i]); ++cell)
    starts[cell] = i;
}

/// Both sides' stand-in for the forces: a sum over each particle's cell.
struct weigh_cell {
  const float4* places;
  const int* starts;

  __device__ float operator()(int cell) const {
    float sum = 0;
    for (int i = starts[cell]; i < starts[cell + 1]; ++i) sum += places[i].x;
    return sum;
  }
};

__global__ void weigh_all(const int* keys, int count, weigh_cell weigh, float* weights) {
  const int i = thread_index();
  if (i < count) weights[i] = weigh(keys[i]);
}

columns columns_of(particles& all) {
  return {all.column<0>().raw().data(), all.column<1>().raw().data(), all.column<2>().raw().data()};
}

/// A cube of `side` cells each way, with about eight particles in each.
void cells_and_steps(const gc::stream& stream, int count, int side) {
  const int cell_count = side * side * side;
  const cell_of cell{side};
  particles live(stream, count);
  particles sorted(stream, count);
  gc::bounded_vector<int> homes(stream, count);
  gc::bounded_vector<int> order(stream, count);
  gc::bounded_vector<float> weights(stream, count);
  gc::ragged_vector<int> cells(stream, cell_count, count);
  gc::transform_into(gc::indices(count), live, random_particle{});
  const auto rebuild = [&] {
    gc::transform_into(live.column<0>(), homes, cell);
    gc::sort_by_key_into(homes, thrust::counting_iterator<int>(0), homes, order,
                         gc::below(cell_count));
    gc::gather_into(order, live, sorted);
    cells.assign_sorted_keys_async(homes, order);
  };

  particles their_live = live;
  particles their_sorted = live;
  gc::device_vector<int> numbers(stream, std::size_t{4} * count);
  gc::device_vector<int> starts(stream, cell_count + 1);
  gc::device_vector<float> their_weights(stream, count);
  int* const keys = numbers.data().get();
  int* const places = keys + std::ptrdiff_t{2} * count;
  const auto sort = bench::with_scratch_ready([&](void* scratch, std::size_t& bytes) {
    const int bits = 32 - cuda::std::countl_zero(static_cast<unsigned>(cell_count - 1));
    cub::DeviceRadixSort::SortPairs(scratch, bytes, keys, keys + count, places, places + count,
                                    count, 0, bits, stream.get());
  });
  const columns from = columns_of(their_live);
  const columns to = columns_of(their_sorted);
  const auto their_rebuild = [&] {
    make_keys<<<blocks_for(count), block, 0, stream>>>(from.places, count, cell, keys, places);
    sort();
    reorder<<<blocks_for(count), block, 0, stream>>>(places + count, count, from, to);
    find_starts<<<blocks_for(count + 1), block, 0, stream>>>(keys + count, count, cell_count,
                                                             starts.data().get());
  };
  const auto verify = [&] {
    bench::verify(gc::to_device(cells.offsets()) == starts &&
                      gc::to_host(sorted.column<2>()) == gc::to_host(their_sorted.column<2>()),
                  "the cells");
  };

  if (count >= 1 << 20) {
    const auto times = bench::race({15, 10}, their_rebuild, rebuild);
    verify();
    return bench::report(bench::of_count("rebuilding the cells of particles", count),
                         "CUDA and CUB", times[0], times[1], 0.8);
  }
  const auto their_step = [&] {
    drift_all<<<blocks_for(count), block, 0, stream>>>(from, count);
    their_rebuild();
    weigh_all<<<blocks_for(count), block, 0, stream>>>(
        keys + count, count, {to.places, starts.data().get()}, their_weights.data().get());
  };
  const gc::graph their_graph = gc::capture(stream, their_step);
  const gc::graph step = gc::capture(stream, [&] {
    gc::for_each_element(live, drift{});
    rebuild();
    gc::transform_into(homes, weights,
                       weigh_cell{columns_of(sorted).places, cells.offsets().data().get()});
  });
  const auto plain = bench::race({15, 50}, their_step, [&] { step.launch(); });
  const auto graphs = bench::race(
      {15, 50}, [&] { their_graph.launch(); }, [&] { step.launch(); });
  verify();
  bench::verify(gc::to_device(weights) == their_weights, "the weights");
  bench::report(bench::of_count("a captured step", count), "CUDA and CUB", plain[0], plain[1], 1);
  bench::report(bench::of_count("a captured step", count), "the same as a graph", graphs[0],
                graphs[1], bench::no_target);
}

struct is_on_the_left {
  template <class Particle>
  __host__ __device__ bool operator()(const Particle& each) const {
    return static_cast<float4>(cuda::std::get<0>(each)).x < 0.5F;
  }
};

void selection(const gc::stream& stream) {
  static constexpr int count = 1 << 24;
  particles live(stream, count);
  particles ours(stream, count);
  particles theirs(stream, count);
  gc::transform_into(gc::indices(count), live, random_particle{});
  const auto zip_of = [](const columns& all) {
    return thrust::make_zip_iterator(all.places, all.speeds, all.ids);
  };
  const auto from = zip_of(columns_of(live));
  const auto to = zip_of(columns_of(theirs));
  std::ptrdiff_t kept = 0;
  const auto by_thrust = [&] {
    kept = thrust::copy_if(thrust::cuda::par_nosync(bench::thrust_scratch()).on(stream), from,
                           from + count, to, is_on_the_left{}) -
           to;
  };
  const auto compare = [&](const std::string& name, const auto& source) {
    const auto times =
        bench::race({11, 5}, by_thrust, [&] { gc::copy_if_into(source, ours, is_on_the_left{}); });
    bench::verify(
        gc::to_host(ours.column<2>()) == gc::to_host(theirs.column<2>().storage().first(kept)),
        name);
    bench::report(name, "Thrust with a pool", times[0], times[1], 0.95);
  };
  const auto all = live.view().storage();
  compare("copy_if_into of a zip of three, 2^24",
          gc::zip(all.column<0>(), all.column<1>(), all.column<2>()));
  compare("copy_if_into of three bounded columns, 2^24", live);
  bench::release_thrust_pool();
}

__global__ void add_rows(const int* offsets, const unsigned char* bytes, int rows, int* sums) {
  const int row = thread_index();
  if (row >= rows) return;
  int sum = 0;
  for (int i = offsets[row] - offsets[0]; i < offsets[row + 1] - offsets[0]; ++i) sum += bytes[i];
  sums[row] = sum;
}

void streaming() {
  static constexpr int slices = 100;
  static constexpr int slice_rows = 1 << 17;
  static constexpr int longest_row = 128;
  gc::pinned_vector<int> offsets(slices * slice_rows + 1);
  int* const starts = offsets.data();
  for (int row = 0; row < slices * slice_rows; ++row)
    starts[row + 1] = starts[row] + static_cast<int>(bench::scramble{}(row) % (longest_row + 1));
  const gc::pinned_vector<unsigned char> bytes(offsets.back(), 3);
  const unsigned char* const first_byte = bytes.data();
  gc::device_vector<int> ours(offsets.size() - 1);
  gc::device_vector<int> theirs(ours.size());

  struct lane {
    gc::stream stream{gc::non_blocking};
    gc::ragged_vector<unsigned char> rows{stream};
    gc::device_vector<int> offsets = gc::device_vector<int>(slice_rows + 1);
    gc::device_vector<unsigned char> bytes =
        gc::device_vector<unsigned char>(std::size_t{slice_rows} * longest_row);
  };
  std::array<lane, 3> lanes;
  const auto each_slice = [&](const auto& take) {
    for (int slice = 0; slice < slices; ++slice) {
      const int row = slice * slice_rows;
      take(lanes[slice % lanes.size()], row, starts[row], starts[row + slice_rows] - starts[row]);
    }
  };
  const auto by_hand = [&](lane& on, int row, int first, int count) {
    cudaMemcpyAsync(on.offsets.data().get(), starts + row, (slice_rows + 1) * sizeof(int),
                    cudaMemcpyDefault, on.stream);
    cudaMemcpyAsync(on.bytes.data().get(), first_byte + first, count, cudaMemcpyDefault, on.stream);
    add_rows<<<blocks_for(slice_rows), block, 0, on.stream>>>(
        on.offsets.data().get(), on.bytes.data().get(), slice_rows, theirs.data().get() + row);
  };
  const auto with_rows = [&](lane& on, int row, int first, int count) {
    on.rows.assign_offsets_async(offsets.view().subspan(row, slice_rows + 1),
                                 bytes.view().subspan(first, count));
    const auto view = on.rows.view();
    add_rows<<<blocks_for(slice_rows), block, 0, on.stream>>>(view.offsets().data().get(),
                                                              view.values().data().get(),
                                                              slice_rows, ours.data().get() + row);
  };
  const auto times = bench::race(
      {7, 1}, [&] { each_slice(by_hand); }, [&] { each_slice(with_rows); });
  bench::verify(ours == theirs, "the rows' sums");
  bench::report("800 MiB of ragged bytes in 100 slices through three streams", "plain buffers",
                times[0], times[1], 0.8);
}

void waiting(const gc::stream& stream) {
  std::vector<gc::bounded_vector<int>> may_overflow(100, gc::bounded_vector<int>(stream, 1));
  const auto launch = [&] { drift_all<<<1, 1, 0, stream>>>({}, 0); };
  const auto times = bench::race(
      {21, 500}, [&] { launch(), cudaStreamSynchronize(stream); },
      [&] { launch(), stream.synchronize(); });
  bench::report("an empty kernel and synchronize(), beside 100 bounded vectors",
                "cudaStreamSynchronize", times[0], times[1], 0.95);
}

const bench::group group("simulation", [] {
  const gc::stream stream;
  cells_and_steps(stream, 1 << 20, 50);
  cells_and_steps(stream, 1 << 22, 80);
  cells_and_steps(stream, 16'000, 12);
  selection(stream);
  streaming();
  waiting(stream);
});

}  // namespace simulation
