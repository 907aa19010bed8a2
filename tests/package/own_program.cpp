#include <gpucontainers/device_vector.hpp>

gpucontainers::device_vector<int> make_sevens(std::size_t count);

int main() {
  const auto sevens = make_sevens(3);
  const auto in_use = gpucontainers::device_pool::current().statistics().in_use;
  return sevens[2] == 7 && in_use == 3 * sizeof(int) ? 0 : 1;
}
