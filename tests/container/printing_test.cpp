#include <gpucontainers/detail/core/iterators/adaptors.hpp>

#include <iomanip>
#include <sstream>

#include "support/slow_work.hpp"
#include "support/test.hpp"

namespace {

template <class Range>
std::string printed(const Range& range, int width = 0) {
  std::ostringstream out;
  out << std::setw(width) << range;
  return out.str();
}

}  // namespace

TEST_CASE_TEMPLATE("vectors print in brackets", V, gc::device_vector<int>, gc::host_vector<int>,
                   gc::pinned_vector<int>, gc::universal_vector<int>, gc::mirrored_vector<int>) {
  CHECK(printed(V{1, -20, 3}) == "[1, -20, 3]");
  CHECK(printed(V{1, 20}, 2) == "[ 1, 20]");
  CHECK(printed(V()) == "[]");
}

TEST_CASE("grids print a row to a line") {
  using matrix = gc::pitched_matrix<int>;
  CHECK(printed(gc::pitched_matrix<unsigned char>{{1, 20}, {3, 4}}, 2) == "[[ 1, 20],\n [ 3,  4]]");
  CHECK(printed(matrix(0, 0)) == "[[]]");
  CHECK(printed(matrix{{1}, {2}}.col(0)) == "[1, 2]");
  CHECK(printed(gc::pitched_volume<int>{{{1}, {2}}, {{3}, {4}}}) ==
        "[[[1],\n  [2]],\n\n [[3],\n  [4]]]");
}

TEST_CASE("spans and adaptors print, after their stream's work and in one transfer") {
  const gc::stream stream(gc::non_blocking);
  gc::device_vector<int> v(stream, 3);
  test::fill_late(stream, v.data().get(), 2, 7);
  const gc::activity before = gc::thread_activity();
  CHECK(printed(v.view().last(2)) == "[7, 0]");
  CHECK((gc::thread_activity() - before).transfers == 1);
  const gc::host_vector<std::string> words{"a", "b"};
  CHECK(printed(gc::tiled(words, 2)) == "[a, b, a, b]");
}
