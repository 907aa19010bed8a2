#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <gpucontainers/runtime/backend.hpp>
#include <iostream>

int main(int argc, char** argv) {
  try {
    gpucontainers::detail::backend::device_count();
  } catch (const gpucontainers::cuda_error& error) {
    // CTest knows this message and reports the test as skipped.
    std::cout << "skipped: " << error.what() << '\n';
    return 1;
  }
  return doctest::Context(argc, argv).run();
}
