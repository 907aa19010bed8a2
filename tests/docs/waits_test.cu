// Holds the manual's table of waits to `no_wait_scope` and to `gc::capture`.
#include <gpucontainers/launch.hpp>

#include <thrust/reduce.h>
#include <thrust/sort.h>

#include "support/test.hpp"

namespace waits_table {

__global__ void scale(gc::device_span<float> values) { values[threadIdx.x] *= 2; }

/// What the table's examples use.
struct names {
  template <class... Stream>
  explicit names(const Stream&... on)
      : v(on..., 100),
        w(on..., 100),
        pinned(on..., 100),
        sum(on..., 0.F),
        kept(on..., 100),
        lists(on..., 2, 100),
        lengths(on..., 2) {}

  gc::device_vector<float> v;
  gc::device_vector<float> w;
  gc::pinned_vector<float> pinned;
  gc::device_scalar<float> sum;
  gc::bounded_vector<float> kept;
  gc::ragged_vector<float> lists;
  gc::device_vector<int> lengths;
  std::vector<float> std_vector = std::vector<float>(100);
};

/// The columns of a row: whether it waits in each mode, and whether it can be captured.
struct answers {
  bool blocking;
  bool in_scope;
  bool on_stream;
  bool is_captured;
};

/// A first call may load a kernel or start a pool, which waits.
template <class Call>
bool waits(names& with, Call call) {
  call(with);
  const gc::no_wait_scope scope;
  try {
    call(with);
    scope.check();
  } catch (const std::logic_error&) {
    return true;
  }
  return false;
}

template <class Call>
void check_row(const std::string& example, const answers& table, Call call) {
  CAPTURE(example);
  names blocking;
  CHECK(waits(blocking, call) == table.blocking);
  {
    const gc::stream_scope scope;
    CHECK(waits(blocking, call) == table.in_scope);
  }
  const gc::stream stream(gc::non_blocking);
  names ordered(stream);
  CHECK(waits(ordered, call) == table.on_stream);
  bool is_captured = true;
  try {
    gc::capture(stream, [&] { call(ordered); }).launch();
  } catch (const std::runtime_error&) {
    is_captured = false;
  }
  CHECK(is_captured == table.is_captured);
  stream.synchronize();
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a statement.
#define CALL(...)                                                                        \
  [](names& with) {                                                                      \
    [[maybe_unused]] auto& [v, w, pinned, sum, kept, lists, lengths, std_vector] = with; \
    __VA_ARGS__;                                                                         \
  }
// NOLINTEND(bugprone-macro-parentheses)

TEST_CASE("each example in the table of waits does what its row says") {
#include "waits.inc"
}

}  // namespace waits_table
