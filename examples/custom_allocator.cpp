// An allocator with the optional extras, in a file that needs no nvcc.
#include <gpucontainers/device_vector.hpp>

#include <iostream>

namespace gc = gpucontainers;

/// Counts the bytes that pass through it to the pool.
template <class T>
struct counting_allocator {
  using value_type = T;
  static constexpr gc::memory_space space = gc::memory_space::device;

  T* allocate(gc::stream_ref stream, std::size_t count) {
    *total += count * sizeof(T);
    return gc::device_allocator<T>().allocate(stream, count).get();
  }
  void deallocate(gc::stream_ref stream, T* block, std::size_t count) noexcept {
    gc::device_allocator<T>().deallocate(stream, gc::device_ptr<T>(block), count);
  }

  T* allocate(std::size_t count) {
    *total += count * sizeof(T);
    return gc::device_allocator<T>().allocate(count).get();
  }
  void deallocate(T* block, std::size_t count) noexcept {
    gc::device_allocator<T>().deallocate(gc::device_ptr<T>(block), count);
  }

  bool operator==(const counting_allocator& other) const { return total == other.total; }
  bool operator!=(const counting_allocator& other) const { return total != other.total; }

  std::size_t* total;
};

int main() try {
  std::size_t total = 0;
  const gc::stream stream;
  gc::device_vector<float, counting_allocator<float>> v(stream, 100,
                                                        counting_allocator<float>{&total});
  v.reserve(250);
  std::cout << total << " bytes allocated\n";
  return total == 350 * sizeof(float) ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
