// What the arguments of `gc::launch` become in a kernel, and what `auto` gives there.
#include <algorithm>
#include <set>

#include "support/test.hpp"

namespace launched {

struct point {
  int x;
  int y;
};

__global__ void add_all(gc::raw_matrix_view<int> out, gc::raw_volume_view<const int> volume,
                        cuda::std::span<const int> plain, gc::device_span<const int> span,
                        const int* scalar, gc::soa_view<const int, const char> columns,
                        gc::bounded_view<int> log, double number) {
  extern __shared__ int shared[];
  shared[threadIdx.x] = volume(1, blockIdx.x, threadIdx.x) + plain[0] + span[0] + *scalar +
                        columns.column<0>()[0] + static_cast<int>(number);
  int& cell = out(blockIdx.x, threadIdx.x);
  cell = shared[threadIdx.x];
  log.push_back(cell);
}

template <class T>
__global__ void swap_by_hand(gc::device_span<T> line, gc::matrix_view<T> grid) {
  auto first = line[0];
  line[0] = line[1];
  line[1] = first;
  const auto corner = grid(0, 0);
  grid(0, 0) = grid(1, 1);
  *(grid.end() - 1) = corner;
}

__global__ void add_old_value(gc::device_span<int> line) {
  const auto old = line[0];
  line[0] = 100;
  line[0] += old;
  line[1] = old + line[0]++;
}

struct note_thread {
  __device__ int operator()(int /*value*/) const {
    return static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  }
};

TEST_CASE("each argument of a launch becomes its parameter's type") {
  const gc::stream stream;
  gc::pitched_matrix<int> out(stream, 2, 3);
  const gc::pitched_volume<int> volume(2, 2, 3, 1);
  const gc::pinned_vector<int> pinned{10};
  gc::mirrored_vector<int> mirror{100};
  const gc::device_scalar<int> scalar(1000);
  gc::soa_vector<int, char> columns;
  columns.push_back(10'000, 'a');
  gc::bounded_vector<int> log(6);
  gc::launch({out.rows(), 3, 3 * sizeof(int)}, add_all, out, volume, pinned, mirror, scalar,
             columns, log, 100'000);
  CHECK(gc::to_host(out) == test::ints(6, 111'111));
  CHECK(log.size() == 6);
}

TEST_CASE("in a kernel, an element that is given a name keeps its value") {
  gc::device_vector<int> numbers{1, 2};
  gc::pitched_matrix<int> grid{{1, 2}, {3, 4}};
  gc::launch({1, 1}, swap_by_hand<int>, numbers, grid);
  CHECK(numbers == test::ints{2, 1});
  CHECK(gc::to_host(grid) == test::ints{4, 2, 3, 1});
  gc::launch({1, 1}, add_old_value, numbers);
  CHECK(numbers == test::ints{103, 104});

  gc::device_vector<point> points{{1, 2}, {3, 4}};
  gc::pitched_matrix<point> spare(2, 2);
  gc::launch({dim3(1), dim3(1)}, swap_by_hand<point>, points, spare);
  CHECK(static_cast<point>(points[1]).y == 2);
}

TEST_CASE("a mirror that is back at its captured size lets a graph run") {
  const gc::stream stream;
  gc::mirrored_vector<int> mirror(stream, 8);
  const auto add = [&] { gc::launch({1, 1}, add_old_value, mirror); };
  add();
  const gc::graph step = gc::capture(stream, add);
  mirror.resize(4);
  add();
  CHECK_THROWS_AS(step.launch(), std::logic_error);
  add();
  mirror.resize(8);
  CHECK_NOTHROW(step.launch());
}

TEST_CASE("a few elements get a thread each, and many are all transformed") {
  constexpr std::size_t limit = 4 * gc::detail::threshold::filling_threads;
  for (const std::size_t count : {std::size_t{64}, limit - 4, limit, limit + 4}) {
    CAPTURE(count);
    gc::device_vector<int> threads(count, -1);
    const auto distinct = [&] {
      const test::ints all = gc::to_host(threads);
      CHECK(std::count(all.begin(), all.end(), -1) == 0);
      return std::set<int>(all.begin(), all.end()).size();
    };
    gc::transform(threads, threads, note_thread{});
    CHECK((distinct() == count) == (count < limit));
    gc::fill(threads, -1);
    gc::transform(gc::iterator_range(threads.rbegin(), count),
                  gc::iterator_range(threads.rbegin(), count), note_thread{});
    CHECK((distinct() == count) == (count < limit));
  }
}

}  // namespace launched
