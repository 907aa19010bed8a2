// A Thrust program that never names the library, for the profile under every_thrust_call.
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>

#include <exception>

int main() try {
  thrust::device_vector<int> v(1000, 1);
  thrust::device_vector<int> sums(1000);
  for (int round = 0; round < 100; ++round)
    thrust::inclusive_scan(v.begin(), v.end(), sums.begin());
  int total = 0;
  for (std::size_t i = 0; i < 60; ++i) total += v[i];
  sums[0] = total;
  return total == 60 && thrust::reduce(v.begin(), v.end()) == 1000 ? 0 : 1;
} catch (const std::exception& /*error*/) {
  return 1;
}
