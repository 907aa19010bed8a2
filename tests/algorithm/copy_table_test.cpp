// The table of routes, and each route at sizes on both sides of its limits.
#include <algorithm>
#include <cstring>

#include "algorithm/grid_model.hpp"
#include "support/slow_work.hpp"
#include "support/thresholds.hpp"

using gc::memory_space;
using gc::detail::copy_method;
using gc::detail::layout;
using std::size_t;

namespace {

namespace threshold = test::threshold;

constexpr auto device = memory_space::device;
constexpr auto managed = memory_space::managed;
constexpr auto pinned = memory_space::pinned;
constexpr auto pageable = memory_space::pageable;
constexpr bool ordered = true;
constexpr bool blocking = false;
constexpr bool kernels = true;
constexpr size_t block = threshold::staging_block_bytes;
constexpr size_t up = threshold::staged_upload_bytes;
constexpr size_t down = threshold::staged_download_bytes;

constexpr bool goes(copy_method way, const gc::detail::copy_request& copy) {
  return gc::detail::choose_copy_method(copy) == way;
}

// Each is {to, from, bytes, mode, kernels}.
static_assert(goes(copy_method::driver, {{device}, {managed}, up, ordered, kernels}));
static_assert(goes(copy_method::kernel,
                   {{device, layout::wide_rows}, {device}, 1, ordered, kernels}));
static_assert(goes(copy_method::driver, {{device, layout::transposed}, {device}, up, ordered}));

static_assert(goes(copy_method::driver,
                   {{device, layout::wide_rows}, {pinned}, up, ordered, kernels}));
static_assert(goes(copy_method::kernel,
                   {{device, layout::scattered}, {pinned}, up, ordered, kernels}));
static_assert(goes(copy_method::pack_on_device,
                   {{device, layout::scattered}, {pinned}, up, ordered}));
static_assert(goes(copy_method::driver, {{pinned, layout::scattered}, {device}, up, ordered}));
static_assert(goes(copy_method::pack_on_device,
                   {{pinned}, {device, layout::transposed}, up, ordered, kernels}));

static_assert(goes(copy_method::queued_staging, {{device}, {pageable}, block, ordered}));
static_assert(goes(copy_method::driver, {{device}, {pageable}, block + 1, ordered}));
static_assert(goes(copy_method::driver, {{device}, {pageable}, block, blocking}));
static_assert(goes(copy_method::driver, {{device}, {pageable}, up - 1, ordered}));
static_assert(goes(copy_method::threaded_staging, {{device}, {pageable}, up, ordered}));
static_assert(goes(copy_method::driver, {{pageable}, {device}, down - 1, ordered}));
static_assert(goes(copy_method::threaded_staging, {{pageable}, {device}, down, blocking}));
static_assert(goes(copy_method::driver,
                   {{device, layout::wide_rows}, {pageable}, block, blocking}));
static_assert(goes(copy_method::pack_on_device,
                   {{device, layout::wide_rows}, {pageable}, up, blocking}));
static_assert(goes(copy_method::pack_on_device,
                   {{pageable}, {device, layout::scattered}, 9, blocking}));
static_assert(goes(copy_method::transpose_on_host,
                   {{pageable}, {device, layout::transposed}, down, blocking}));
static_assert(goes(copy_method::pack_on_device,
                   {{pageable}, {device, layout::transposed}, down - 1, blocking}));
static_assert(goes(copy_method::pack_on_host,
                   {{pageable, layout::scattered}, {device}, up, blocking}));
static_assert(goes(copy_method::pack_on_host,
                   {{device}, {pageable, layout::wide_rows}, 9, ordered}));

/// Random bytes go from the host into a view on the device and back, behind a held stream, with the
/// source overwritten on return. `slice` picks the same cells of each side.
template <class T, class Host, class Slice>
void round_trip(const test::shape& cells, const Slice& slice) {
  INFO(cells.planes, " x ", cells.rows, " x ", cells.cols, " of ", sizeof(T));
  const gc::stream stream(gc::non_blocking);
  std::mt19937 engine(static_cast<unsigned>(cells.rows));
  test::arena<T> on_device(engine, cells);
  test::arena<T, Host> source(engine, cells);
  test::arena<T, Host> back(engine, cells);
  const std::vector<T> expected = gc::to_host(slice(source.view()));
  const auto holds_expected = [&](const auto& view) {
    const std::vector<T> found(view.begin(), view.end());
    return std::memcmp(found.data(), expected.data(), expected.size() * sizeof(T)) == 0;
  };
  {
    const test::held_stream held(stream, true);
    gc::copy(stream, slice(source.view()), slice(on_device.view()));
    if (Host::space == pageable) gc::fill(source.view(), T{});
    gc::copy(stream, slice(on_device.view()), slice(back.view()));
    stream.synchronize();
  }
  CHECK(holds_expected(slice(back.view())));

  // The same through one run, which starts at any alignment.
  using flat_type =
      std::conditional_t<Host::space == pinned, gc::pinned_vector<T>, gc::host_vector<T>>;
  flat_type flat(expected.size() + 2);
  const auto run = flat.view().subspan(1, expected.size());
  gc::copy(slice(on_device.view()), run);
  CHECK(holds_expected(run));
  CHECK((flat.front() == T{} && flat.back() == T{}));
  gc::fill(slice(on_device.view()), T{});
  gc::copy(run, slice(on_device.view()));
  gc::fill(back.view(), T{});
  gc::copy(slice(on_device.view()), slice(back.view()));
  CHECK(holds_expected(slice(back.view())));
}

template <class T, class Host>
void round_trip_every_layout() {
  const auto whole = [](const auto& view) { return view; };
  const auto turned = [](const auto& view) { return view.plane(0).transposed(); };
  for (const size_t rows : {threshold::few_rows, threshold::few_rows + 1, size_t{3001}}) {
    round_trip<T, Host>({1, rows, 2}, whole);
    round_trip<T, Host>({rows, 2, 1}, whole);
    round_trip<T, Host>({2, rows, 3}, [](const auto& view) { return view.template plane<2>(1); });
    round_trip<T, Host>({1, rows, 3}, [](const auto& view) { return view.plane(0).col(1); });
    for (const size_t cols : {7U, 8U, 70U}) round_trip<T, Host>({1, rows % 1000, cols}, turned);
  }
  for (const size_t cols : test::counts_around<T>({threshold::wide_row_bytes})) {
    round_trip<T, Host>({1, threshold::few_rows + 1, cols}, whole);
  }
}

}  // namespace

TEST_CASE_TEMPLATE("every layout crosses the link whole", Host, gc::host_vector<unsigned char>,
                   gc::pinned_vector<unsigned char>) {
  round_trip_every_layout<test::bytes<3>, Host>();
  round_trip_every_layout<std::uint64_t, Host>();
}

TEST_CASE("narrow rows cross in bands, on both sides of a band's size" *
          doctest::test_suite("many rows")) {
  gc::set_transfer_threads(4);
  using cell = std::array<int, 64>;
  const auto number = [](size_t row) { return static_cast<int>(row) + 1; };
  // The stand-in would take minutes over the larger limit.
  const size_t limit = test::is_under_a_checker() ? threshold::chunk_bytes : threshold::band_bytes;
  for (const size_t rows : test::counts_around<cell>({threshold::chunk_bytes, limit})) {
    CAPTURE(rows);
    gc::pitched_matrix<cell, std::allocator<cell>> host(rows, 2, gc::no_init);
    for (size_t row = 0; row < rows; ++row) host(row, 0) = {number(row)};
    gc::pitched_matrix<cell> m(rows, 1, gc::no_init, gc::pitched_allocator<cell>(512));
    gc::copy(host.col(0), m);
    gc::copy(m, host.col(1));
    const std::vector<cell> flat = gc::to_host(m);
    size_t wrong = 0;
    for (size_t row = 0; row < rows; ++row) {
      wrong += host(row, 1)[0] != number(row) || flat[row][0] != number(row) ? 1U : 0U;
    }
    CHECK(wrong == 0);
  }
}

TEST_CASE_TEMPLATE("a mirror sends scattered edits, however many and long", Mirror,
                   gc::mirrored_vector<int>, gc::mirrored_vector<int, std::allocator<int>>) {
  const gc::stream stream(gc::non_blocking);
  constexpr size_t longest = threshold::short_run_bytes / sizeof(int);
  for (const size_t edits : {threshold::many_runs - 1, threshold::many_runs, size_t{600}}) {
    for (const size_t length : {size_t{1}, longest, longest + 1}) {
      INFO(edits, " edits of ", length);
      test::ints expected(edits * (length + 2));
      Mirror m(stream, expected);
      m.upload();
      for (size_t edit = 0; edit < edits; ++edit) {
        const size_t first = edit * (length + 2) + 1;
        const gc::host_span<int> edited = m.host_write(first, length);
        std::iota(edited.begin(), edited.end(), static_cast<int>(first));
        std::copy(edited.begin(), edited.end(), &expected[first]);
      }
      const size_t before = m.transferred_bytes();
      const test::held_stream held(stream, true);
      const gc::device_span<const int> sent = m.device_read();
      CHECK(m.transferred_bytes() - before == edits * length * sizeof(int));
      gc::fill(m.host_write(), -1);
      CHECK((gc::to_host(sent) == expected));
    }
  }
}
