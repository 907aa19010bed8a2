// What nearly every test file uses.
#pragma once

#include <gpucontainers/gpucontainers.hpp>

#include <doctest/doctest.h>

#include <cstddef>
#include <numeric>
#include <random>
#include <sstream>
#include <string>
#include <vector>

#include "support/environment.hpp"

namespace gc = gpucontainers;

namespace test {

using ints = std::vector<int>;

/// The fewest ints that go through the staging threads.
inline constexpr std::size_t least_staged_upload =
    gc::detail::threshold::staged_upload_bytes / sizeof(int);
inline constexpr std::size_t least_staged_download =
    gc::detail::threshold::staged_download_bytes / sizeof(int);

/// The elements, read by a bare copy, so that no check leans on the code that it tests.
template <class Vector>
std::vector<typename Vector::value_type> values(const Vector& vector) {
  std::vector<typename Vector::value_type> result(vector.size());
  if (result.empty()) return result;
  const gc::stream_ref stream = vector.stream();
  gc::detail::backend::copy(result.data(), gc::detail::raw_address(vector.data()),
                            result.size() * sizeof(result[0]), stream);
  stream.synchronize();
  return result;
}

inline ints iota(std::size_t count, int first = 0) {
  ints result(count);
  std::iota(result.begin(), result.end(), first);
  return result;
}

inline ints random_ints(std::size_t count, int highest, unsigned seed) {
  std::mt19937 engine(seed);
  ints result(count);
  for (int& value : result) value = std::uniform_int_distribution<int>(0, highest)(engine);
  return result;
}

inline std::size_t pool_bytes_in_use() { return gc::device_pool::current().statistics().in_use; }

/// The most pool memory that `action` held at once, beyond what was in use before.
template <class Action>
std::size_t pool_peak_of(Action action) {
  gc::device_pool::current().reset_peak();
  const std::size_t before = pool_bytes_in_use();
  action();
  return gc::device_pool::current().statistics().peak - before;
}

/// The message of the `Error` that `action` must throw.
template <class Error, class Action>
std::string message_of(Action action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "nothing was thrown";
}

template <class Value>
std::string text_of(const Value& value) {
  std::ostringstream out;
  out << value;
  return out.str();
}

inline bool contains(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

}  // namespace test
