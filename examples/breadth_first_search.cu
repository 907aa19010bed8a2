// Each cell's distance from the corner of a grid, in one launch. The host never sees a frontier.
#include <gpucontainers/gpucontainers.hpp>

#include <cuda/atomic>
#include <iostream>

namespace gc = gpucontainers;

constexpr int side = 200;
constexpr int unreached = -1;

/// Claims the unreached neighbours of a cell, and appends them to the next frontier.
struct expand {
  gc::device_span<int> depths;
  gc::bounded_view<int> next;

  GPUCONTAINERS_HOST_DEVICE void operator()(int cell) const {
    const int col = cell % side;
    if (col > 0) reach(cell, cell - 1);
    if (col + 1 < side) reach(cell, cell + 1);
    if (cell >= side) reach(cell, cell - side);
    if (cell + side < side * side) reach(cell, cell + side);
  }

  GPUCONTAINERS_HOST_DEVICE void reach(int from, int to) const {
    using atomic = cuda::atomic_ref<int, cuda::thread_scope_device>;
    int* const depth = depths.data().get();
    int expected = unreached;
    if (atomic(depth[to]).compare_exchange_strong(expected, atomic(depth[from]) + 1)) {
      next.push_back(to);
    }
  }
};

struct is_any {
  GPUCONTAINERS_HOST_DEVICE bool operator()(int /*cell*/) const { return true; }
};

int main() try {
  const gc::stream stream;
  gc::device_vector<int> depths(stream, std::size_t{side} * side, unreached);
  gc::bounded_vector<int> frontier(stream, side);
  gc::bounded_vector<int> next(stream, side);
  gc::device_scalar<bool> keep_going(stream, true);
  depths[0] = 0;
  frontier.push_back(0);

  const gc::graph search = gc::capture_while(stream, keep_going, [&] {
    next.clear();
    gc::for_each_element(frontier, expand{depths, next});
    swap(frontier, next);
    gc::count_if_into(frontier, keep_going, is_any{});
  });
  search.launch();

  // These reads would throw had any frontier outgrown its vector.
  std::cout << "last frontiers: " << next << ", " << frontier << '\n';
  std::cout << "the far corner is " << depths.back() << " steps away\n";
  return depths.back() == 2 * (side - 1) ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
