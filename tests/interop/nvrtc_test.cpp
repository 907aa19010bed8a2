#include <cuda_runtime_api.h>
#include <nvrtc.h>

#include <algorithm>

#include "support/slow_work.hpp"
#include "support/test.hpp"

using test::ints;

namespace {

/// Machine code for `source`, which may include the library and the tests' files.
std::vector<char> compile(const std::string& source, int architecture) {
  const std::string target = "-arch=sm_" + std::to_string(architecture);
  std::vector<const char*> options{"-std=c++17", target.c_str(), NVRTC_INCLUDE_OPTIONS};
  if (gc::detail::is_checked) options.push_back("-DGPUCONTAINERS_CHECKED");
#if CCCL_MAJOR_VERSION < 3
  // NVRTC warns about Thrust 2.8's own tuple.h.
  options.push_back("-DCCCL_IGNORE_DEPRECATED_API");
#endif
  nvrtcProgram program = nullptr;
  REQUIRE(nvrtcCreateProgram(&program, source.c_str(), "test.cu", 0, nullptr, nullptr) ==
          NVRTC_SUCCESS);
  const nvrtcResult result =
      nvrtcCompileProgram(program, static_cast<int>(options.size()), options.data());
  std::size_t size = 0;
  nvrtcGetProgramLogSize(program, &size);
  std::vector<char> log(size);
  nvrtcGetProgramLog(program, log.data());
  CHECK(std::string(log.data()) == "");
  REQUIRE(result == NVRTC_SUCCESS);
  nvrtcGetCUBINSize(program, &size);
  std::vector<char> code(size);
  nvrtcGetCUBIN(program, code.data());
  nvrtcDestroyProgram(&program);
  return code;
}

constexpr const char* kernels = "#include <interop/nvrtc_kernels.cu>\n";

/// Runs one block of a kernel, behind slow work.
template <class... Views>
void launch(gc::stream_ref stream, const char* name, unsigned threads, Views... views) {
  static auto* const library = [] {
    cudaDeviceProp gpu{};
    REQUIRE(cudaGetDeviceProperties(&gpu, 0) == cudaSuccess);
    static const std::vector<char> code = compile(kernels, 10 * gpu.major + gpu.minor);
    cudaLibrary_t loaded = nullptr;
    REQUIRE(cudaLibraryLoadData(&loaded, code.data(), nullptr, nullptr, 0, nullptr, nullptr, 0) ==
            cudaSuccess);
    return loaded;
  }();
  cudaKernel_t kernel = nullptr;
  REQUIRE(cudaLibraryGetKernel(&kernel, library, name) == cudaSuccess);
  void* arguments[] = {&views...};
  test::hold(stream);
  REQUIRE(cudaLaunchKernel(kernel, 1, threads, arguments, 0, stream) == cudaSuccess);
}

template <class View>
std::string layout_check(const std::string& name) {
  return "static_assert(sizeof(" + name + ") == " + std::to_string(sizeof(View)) + " && alignof(" +
         name + ") == " + std::to_string(alignof(View)) + ");\n";
}

ints sorted(ints values) {
  std::sort(values.begin(), values.end());
  return values;
}

}  // namespace

TEST_CASE("NVRTC compiles the views with no warning, and lays them out as the host does" *
          doctest::test_suite("no GPU")) {
#define LAYOUT(...) layout_check<__VA_ARGS__>(#__VA_ARGS__)
  const std::string checks =
      LAYOUT(gc::device_span<int>) + LAYOUT(gc::universal_span<const int>) +
      LAYOUT(gc::pinned_span<int>) + LAYOUT(gc::device_span<int>::iterator) +
      LAYOUT(gc::device_ptr<int>) + LAYOUT(gc::pitched_ptr<int>) + LAYOUT(gc::strided_view<int>) +
      LAYOUT(gc::matrix_view<int>) + LAYOUT(gc::pitched_iterator<int>) +
      LAYOUT(gc::volume_view<int>) + LAYOUT(gc::scalar_view<int>) + LAYOUT(gc::appender<int>) +
      LAYOUT(gc::bounded_view<int>) + LAYOUT(gc::ragged_view<int, long long>) +
      LAYOUT(gc::soa_view<char, int, double>) + LAYOUT(gc::bit_view) +
      LAYOUT(gc::bounded_span<int>) + LAYOUT(gc::bounded_soa_view<char, double>);
#undef LAYOUT
  CHECK_FALSE(compile(kernels + checks, 90).empty());
}

TEST_CASE("a kernel from NVRTC takes spans and a scalar") {
  const gc::stream stream(gc::non_blocking);
  const gc::device_vector<int> from(stream, {1, 10, 3});
  gc::device_vector<int> to(stream, 3);
  gc::device_scalar<int> total(stream, 1);
  launch(stream, "use_spans", 3, from.view(), to.view(), total.view());
  CHECK(to == ints{30, 100, 10});
  CHECK(total.value() == 141);
}

TEST_CASE("a kernel from NVRTC takes a volume, a matrix and a column") {
  const gc::stream stream(gc::non_blocking);
  gc::pitched_volume<int> volume(stream, 2, 2, 3);
  gc::copy(test::iota(12), volume);
  gc::pitched_matrix<int> m(stream, 2, 3);
  launch(stream, "use_grids", 2, volume.view(), m.view(), m.col(2));
  CHECK(gc::to_host(m) == ints{15, 12, 5, 51, 30, 11});
}

TEST_CASE("a kernel from NVRTC appends") {
  const gc::stream stream(gc::non_blocking);
  gc::bounded_vector<int> from(stream, 32);
  from.assign({1, 2, 3, 4, 5});
  gc::bounded_vector<int> odd(stream, 8);
  gc::device_vector<int> even(stream);
  even.reserve(8);
  gc::append_on_device(even, [&](gc::appender<int> out) {
    launch(stream, "use_appenders", 32, from.view(), odd.view(), out);
  });
  CHECK(sorted(gc::to_host(odd)) == ints{1, 3, 5});
  CHECK(sorted(gc::to_host(even)) == ints{2, 4});
}

TEST_CASE("a kernel from NVRTC appends to columns, and its overflow is heard") {
  const gc::stream stream(gc::non_blocking);
  gc::bounded_soa_vector<int, int> from(stream, 32);
  from.assign_columns(ints{3}, ints{0});
  gc::bounded_soa_vector<int, double> halves(stream, 1);
  launch(stream, "use_bounded_columns", 32, std::as_const(from).column<0>(), halves.view());
  CHECK(gc::to_host(halves.column<1>()) == std::vector<double>{1.5});
  launch(stream, "use_bounded_columns", 32, std::as_const(from).column<0>(), halves.view());
  CHECK_THROWS_AS(stream.synchronize(), gc::append_overflow);
}

TEST_CASE("a kernel from NVRTC takes ragged rows, columns and bits") {
  const gc::stream stream(gc::non_blocking);
  const gc::ragged_vector<int> rows(stream, std::vector<ints>{{1, 2}, {3}, {33, 35, 37}});
  const gc::bit_vector wanted(stream, {true, false, true});
  gc::soa_vector<int, double> table(stream, 3);
  gc::bit_vector seen(stream, 40);
  launch(stream, "use_structures", 3, rows.view(), wanted.view(), table.view(), seen.view());
  CHECK(gc::to_host(table.column<0>()) == ints{2, 0, 3});
  CHECK(gc::to_host(table.column<1>()) == std::vector<double>{1.5, 0, 35});
  CHECK(gc::to_host(seen.words()) == std::vector<std::uint32_t>{0b110, 0b101010});
}
