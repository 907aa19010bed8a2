// Does the same random things to a vector and to std::vector, and compares after each.
#include "container/model.hpp"

namespace {

struct rgb {
  rgb() = default;
  explicit rgb(int seed)
      : red(static_cast<unsigned char>(seed)), green(static_cast<unsigned char>(seed / 3)) {}
  bool operator==(const rgb& other) const {
    return red == other.red && green == other.green && blue == other.blue;
  }
  bool operator<(const rgb& other) const { return red < other.red; }

  unsigned char red = 1;
  unsigned char green = 2;
  unsigned char blue = 3;
};

}  // namespace

TEST_CASE_TEMPLATE("a device vector follows std::vector", V, gc::device_vector<int>,
                   gc::device_vector<rgb>,
                   gc::device_vector<double, gc::device_malloc_allocator<double>>) {
  test::follow_std_vector<V>();
  CHECK(test::pool_bytes_in_use() == 0);
}
