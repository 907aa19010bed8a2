// A graph from unsorted edges, searched level by level with one bit for each node.
#include <gpucontainers/gpucontainers.hpp>

#include <iostream>
#include <vector>

namespace gc = gpucontainers;

/// Puts a node's neighbours in the next frontier, unless another thread has seen them.
struct visit {
  gc::ragged_view<const int> graph;
  gc::bit_view seen;
  gc::bit_view next;

  GPUCONTAINERS_HOST_DEVICE void operator()(std::size_t node) const {
    for (const int each : graph.row(node)) {
      const auto neighbour = static_cast<std::size_t>(each);
      if (!seen.set(neighbour)) next.set(neighbour);
    }
  }
};

int main() try {
  // A binary tree of ten levels, with an edge each way. Node 0 has none.
  constexpr int nodes = 1024;
  std::vector<int> sources;
  std::vector<int> targets;
  for (int child = 2; child < nodes; ++child) {
    sources.insert(sources.end(), {child, child / 2});
    targets.insert(targets.end(), {child / 2, child});
  }
  const gc::stream stream;
  const auto graph = gc::ragged_vector<int>::from_keys(stream, nodes, sources, targets);

  gc::bit_vector seen(stream, nodes);
  seen[1] = true;
  gc::bit_vector frontier = seen;
  int levels = 0;
  for (; frontier.any(); ++levels) {
    const gc::device_vector<std::size_t> current = frontier.indices();
    frontier.fill(false);
    gc::for_each_element(current, visit{graph, seen, frontier});
  }

  std::cout << seen.count() << " nodes in " << levels << " levels; unreached: " << (~seen).indices()
            << '\n';
  return levels == 10 && seen.count() == nodes - 1 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
