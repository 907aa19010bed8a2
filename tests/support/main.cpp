#define DOCTEST_CONFIG_IMPLEMENT
#include <gpucontainers/detail/runtime.hpp>

#include <doctest/doctest.h>

#include <iostream>
#include <string_view>

int main(int argc, char** argv) {
  constexpr int skipped = 77;  // For CTest.
  const std::string_view last_argument = argv[argc - 1];
  if (last_argument == "--test-suite=no GPU") return doctest::Context(argc, argv).run();
  try {
    const int devices = gpucontainers::detail::backend::device_count();
    if (devices < 2 && last_argument == "--needs-two-gpus") {
      std::cout << "skipped: needs two GPUs\n";
      return skipped;
    }
  } catch (const gpucontainers::cuda_error& error) {
    std::cout << "skipped: " << error.what() << '\n';
    return skipped;
  }
  return doctest::Context(argc, argv).run();
}
