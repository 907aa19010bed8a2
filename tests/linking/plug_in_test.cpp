// A program and a plug-in that it loads with dlopen, neither built with any flag for that.
#include "linking/plug_in.hpp"

#include <dlfcn.h>

#include <cstdlib>
#include <optional>

#include "support/report.hpp"
#include "support/slow_work.hpp"

namespace {

/// Closes the plug-in at once, which must stay loaded once it has used the library.
const plug_in& loaded() {
  void* const module = dlopen(std::getenv("PLUG_IN"), RTLD_NOW | RTLD_LOCAL);
  REQUIRE(module != nullptr);
  const plug_in* const functions =
      reinterpret_cast<const plug_in* (*)()>(dlsym(module, "open_plug_in"))();
  dlclose(module);
  return *functions;
}

}  // namespace

TEST_CASE("a plug-in has the program's pools, counts and error category") {
  const gc::stream stream;
  const std::size_t before = test::pool_bytes_in_use();
  const auto made = loaded().make(stream);
  CHECK(test::pool_bytes_in_use() - before == 3 * sizeof(int));
  const gc::activity earlier = gc::thread_activity();
  loaded().write_first(*made);
  CHECK((gc::thread_activity() - earlier).element_writes == 1);
  CHECK(*loaded().errors == gc::cuda_category());
}

TEST_CASE("a plug-in has the program's labels and no_wait_scope") {
  const gc::label_scope stage("loading");
  plug_in::vector values(2, 1);
  loaded().grow(values);
  CHECK(test::row_of("loading").bytes == 4 * sizeof(int));
  const gc::no_wait_scope scope;
  CHECK_THROWS_AS(loaded().grow(values), std::logic_error);
}

TEST_CASE("a plug-in's vector keeps the program's stream alive") {
  std::optional<gc::stream> stream(std::in_place);
  const auto made = loaded().make(*stream);
  stream.reset();
  made->push_back(8);
  CHECK(*made == test::ints{7, 7, 7, 8});
}

TEST_CASE("a plug-in's calls go into the program's scope") {
  plug_in::vector values(2, 1);
  const gc::stream_scope scope;
  const gc::activity before = gc::thread_activity();
  loaded().write_first(values);
  CHECK((gc::thread_activity() - before).waits == 0);
  CHECK(values[0] == 9);
}

TEST_CASE("a pinned vector waits for a download that a plug-in queued") {
  const gc::stream stream(gc::non_blocking);
  const plug_in::vector values(stream, 3, 5);
  gc::pinned_vector<int> copy(stream, 3, 0);
  test::hold(stream);
  loaded().download(values, copy);
  CHECK(copy[2] == 5);
}

#if GPUCONTAINERS_CUDA_BACKEND
TEST_CASE("a graph refuses to launch on a block that a plug-in freed") {
  const gc::stream stream;
  plug_in::vector values(stream, 3, 5);
  const gc::graph clear = gc::capture(stream, [&] { gc::fill(values, 0); });
  loaded().grow(values);
  CHECK_THROWS_AS(clear.launch(), std::logic_error);
}
#endif
