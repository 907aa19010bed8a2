// A Thrust program with only the vector's include and namespace changed, then the same on a stream.
#include <gpucontainers/device_vector.hpp>

#include <thrust/sort.h>

#include <iostream>
#include <vector>

namespace gc = gpucontainers;

int main() try {
  const std::vector<int> input{5, 3, 9, 1};

  gc::device_vector<int> v = input;  // Blocks, as Thrust's does.
  thrust::sort(v.begin(), v.end());
  std::cout << "smallest: " << v[0] << '\n';

  const gc::stream stream;
  gc::device_vector<int> w(stream, input);  // Queues its work on the stream.
  w.push_back(2);
  thrust::sort(w.policy(), w.begin(), w.end());
  std::cout << "second smallest: " << w[1] << '\n';  // Waits for that stream alone.

  return v[0] == 1 && w[1] == 2 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
