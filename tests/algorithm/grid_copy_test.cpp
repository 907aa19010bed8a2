// copy, fill and transpose over views, against a host model.
#include <list>
#include <set>

#include "algorithm/grid_model.hpp"

using std::size_t;
using test::arena;
using test::bytes;

TEST_CASE_TEMPLATE("copy and fill write their cells and nothing else", T, bytes<1>, bytes<3>,
                   bytes<4>, std::uint64_t, bytes<37>) {
  test::for_random_shapes(150, [](std::mt19937& engine, const test::shape& cells) {
    arena<T> from(engine, cells);
    arena<T> to(engine, cells);
    gc::copy(from.view(), to.view());
    to.expect([&](size_t p, size_t r, size_t c) { return from.get(p, r, c); });
    CHECK(to.matches());
    CHECK((to.view() == from.view()));
    if (to.view().empty()) return;

    const T value = test::pick(engine, 3) == 0 ? T{} : from.get(0, 0, 0);
    gc::fill(to.view(), value);
    to.expect([&](size_t, size_t, size_t) { return value; });
    CHECK(to.matches());

    const size_t last = cells.cols - 1;
    gc::copy(from.view().template plane<2>(0), to.view().template plane<2>(last));
    gc::fill(to.view().plane(0).col(last), T{});
    to.expect([&](size_t p, size_t r, size_t c) {
      return c != last ? value : p == 0 ? T{} : from.get(p, r, 0);
    });
    CHECK(to.matches());
  });
}

TEST_CASE_TEMPLATE("views copy to and from host memory", Host, gc::host_vector<unsigned char>,
                   gc::pinned_vector<unsigned char>) {
  test::for_random_shapes(100, [](std::mt19937& engine, const test::shape& cells) {
    arena<int> device(engine, cells);
    arena<int, Host> host(engine, cells);
    const test::ints flat = gc::to_host(device.view());
    const auto from_flat = [&](size_t p, size_t r, size_t c) {
      return flat[(p * cells.rows + r) * cells.cols + c];
    };
    device.expect(from_flat);
    CHECK(device.matches());
    gc::copy(device.view(), host.view());
    host.expect(from_flat);
    CHECK(host.matches());

    gc::fill(device.view(), 0);
    gc::copy(host.view(), device.view());
    CHECK(device.matches());
    gc::fill(device.view(), 0);
    gc::copy(flat, device.view());
    CHECK(device.matches());
    gc::fill(device.view(), 0);
    gc::copy(std::list<int>(flat.begin(), flat.end()), device.view());
    CHECK(device.matches());

    const auto first = static_cast<long>(test::pick(engine, flat.size()));
    const auto last = first + static_cast<long>(test::pick(engine, flat.size() - size_t(first)));
    const gc::device_vector<int> part(device.view().begin() + first, device.view().begin() + last);
    CHECK(test::values(part) == test::ints(flat.begin() + first, flat.begin() + last));
  });
}

TEST_CASE("large pageable rows take the staged route") {
  gc::set_transfer_threads(4);
  const size_t rows = test::least_staged_download / 10001 + 1;
  const test::ints source = test::iota(rows * 10001);
  gc::pitched_matrix<int> m(rows, 10001, gc::no_init);
  gc::copy(source, m);
  CHECK(m(rows - 1, 10000) == source.back());
  CHECK((gc::to_host(m) == source));
}

TEST_CASE_TEMPLATE("transpose writes its cells and nothing else", T, bytes<3>, int, bytes<37>) {
  test::for_random_shapes(40, [](std::mt19937& engine, const test::shape& /*unused*/) {
    const size_t rows = test::pick(engine, 140);
    const size_t cols = test::pick(engine, 1) == 0 ? rows : test::pick(engine, 140);
    arena<T> from(engine, {1, rows, cols});
    arena<T> to(engine, {1, cols, rows});
    gc::transpose(from.view().plane(0), to.view().plane(0));
    to.expect([&](size_t, size_t r, size_t c) { return from.get(0, c, r); });
    CHECK(to.matches());
    if (rows != cols) return;
    gc::transpose(to.view().plane(0), to.view().plane(0));
    to.expect([&](size_t, size_t r, size_t c) { return from.get(0, r, c); });
    CHECK(to.matches());
  });
}

TEST_CASE("slices of one matrix are refused exactly when they share a cell") {
  gc::pitched_matrix<int, std::allocator<int>> m(9, 9);
  test::for_random_shapes(3000, [&](std::mt19937& engine, const test::shape& /*unused*/) {
    const size_t length = 1 + test::pick(engine, 3);
    const auto square = [&] {
      return m.block(test::pick(engine, 9 - length), test::pick(engine, 9 - length), length,
                     length);
    };
    const auto check = [](const auto& from, const auto& to) {
      std::set<const int*> read;
      bool is_same = true;
      for (size_t i = 0; i < from.size(); ++i) {
        read.insert(&from.begin()[long(i)]);
        is_same = is_same && &from.begin()[long(i)] == &to.begin()[long(i)];
      }
      bool shares = false;
      for (const int& cell : to) shares = shares || read.count(&cell) != 0;
      const std::string message =
          test::message_of<std::invalid_argument>([&] { gc::copy(from, to); });
      CHECK(test::contains(message, "overlap") == (shares && !is_same));
    };
    check(square(), square());
    check(square().transposed(), square());
    check(square().row(0), square().col(0));
    check(square().diagonal(), square().col(0));
  });
}

TEST_CASE("shapes that differ are an error that gives both") {
  gc::pitched_matrix<int> wide(2, 3, 1);
  gc::pitched_matrix<int> tall(3, 2, 2);
  CHECK(test::message_of<std::invalid_argument>([&] { gc::copy(wide, tall); }) ==
        "gpucontainers: the source is 2 x 3 but the destination is 3 x 2");
  CHECK_THROWS_AS(gc::transpose(wide, wide), std::invalid_argument);
  CHECK_THROWS_AS(gc::copy(wide.row(0), wide.col(0)), std::invalid_argument);
  CHECK_THROWS_AS(gc::copy(gc::pitched_volume<int>(3, 1, 2), tall), std::invalid_argument);
  CHECK(gc::to_host(tall) == test::ints(6, 2));
}
