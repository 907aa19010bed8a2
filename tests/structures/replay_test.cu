// Columns, ragged rows, bits and objects in a graph.
#include "support/graph.hpp"

using test::ints;
using test::is_refused;

TEST_CASE("sorts, totals and bit operations are replayed over new values") {
  const gc::stream stream;
  auto records = gc::soa_vector<int, int, int>::from_columns(stream, ints(3), ints(3), ints(3));
  gc::ragged_vector<int> rows(stream, {{0, 0}, {0}});
  gc::bit_vector bits(stream, 3);
  gc::device_vector<int> input(stream, 3);
  gc::device_vector<int> totals(stream, 2);
  gc::device_scalar<int> zeros(stream);
  gc::column_major_matrix<int> matrix(stream, 1, 3);
  const test::graph work(stream, [&] {
    gc::copy(input, records.column<0>());
    gc::copy(gc::indices(3), records.column<2>());
    records.sort_by<0>();
    gc::copy(input, rows.values());
    gc::sort_rows(rows);
    gc::reduce_rows(rows, totals);
    bits.assign_range(input);
    (~bits).count_into(zeros);
    gc::copy(input, matrix);
    gc::copy(gc::make_device_unique<int>(stream, 9).view(), matrix.col(2));
  });
  for (const int first : {5, 7}) {
    gc::copy(ints{first, 0, 2}, input);
    work.run();
    CHECK(gc::to_host(records.column<2>()) == ints{1, 2, 0});
    CHECK(gc::to_host(rows.values()) == ints{0, first, 2});
    CHECK(totals == ints{first, 2});
    CHECK(zeros.value() == 1);
    CHECK(gc::to_host(matrix) == ints{first, 0, 9});
  }
}

TEST_CASE("a capture refuses to regrow older structures or to read them") {
  const gc::stream stream;
  gc::soa_vector<int, int> records(stream, 1);
  gc::ragged_vector<int> rows(stream, {{1}});
  gc::bit_vector bits(stream, 32);
  gc::column_major_matrix<int> matrix(stream, 1, 1);
  const test::graph work(stream, [&] {
    CHECK(is_refused([&] { records.push_back(1, 2); }));
    CHECK(is_refused([&] { rows.push_back({1}); }));
    CHECK(is_refused([&] { return rows.row(0); }));
    CHECK(is_refused([&] { bits.push_back(true); }));
    CHECK(is_refused([&] { return bits.count(); }));
    CHECK(is_refused([&] { matrix.resize(2, 2); }));
    bits.fill(true);
  });
  work.run();
  CHECK((records.size() == 1 && rows.rows() == 1 && bits.count() == 32));
}
