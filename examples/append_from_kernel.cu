// Collects the primes below a million without knowing how many there are.
#include <gpucontainers/gpucontainers.hpp>

#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>

#include <iostream>

namespace gc = gpucontainers;

struct keep_if_prime {
  gc::appender<int> primes;

  GPUCONTAINERS_HOST_DEVICE void operator()(int number) const {
    for (int divisor = 2; divisor * divisor <= number; ++divisor) {
      if (number % divisor == 0) return;
    }
    primes.push_back(number);
  }
};

int main() try {
  gc::device_vector<int> primes;
  const auto search = [&](gc::appender<int> out) {
    thrust::for_each_n(primes.policy(), thrust::counting_iterator<int>(2), 999'998,
                       keep_if_prime{out});
  };

  primes.reserve(50'000);
  try {
    gc::append_on_device(primes, search);
  } catch (const gc::append_overflow& overflow) {
    primes.reserve(overflow.needed());
    gc::append_on_device(primes, search);
  }

  std::cout << primes.size() << " primes\n";
  return primes.size() == 78'498 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
