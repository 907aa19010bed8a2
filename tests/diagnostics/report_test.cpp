// Labels, the memory report and the memory limit.
#include "support/report.hpp"

#include <atomic>
#include <cstdint>
#include <optional>
#include <thread>

#include "support/every_container.hpp"

using test::row_of;

namespace {

struct reported_element {
  char bytes[12];
};

/// The label of the one row that names `reported_element`, or nothing.
std::string label_of_reported_elements() {
  for (const gc::memory_report::row& each : gc::report_memory().rows) {
    if (each.bytes != 0 && test::contains(each.label, "reported_element")) return each.label;
  }
  return {};
}

/// Its blocks come from the pool, which cannot tell that they are a container's.
template <class T>
struct wrapping_allocator : gc::device_allocator<T> {
  template <class U>
  struct rebind {
    using other = wrapping_allocator<U>;
  };
};

class scoped_memory_limit {
 public:
  /// Leaves `bytes` beyond what is in use.
  explicit scoped_memory_limit(std::size_t bytes) {
    gc::device_pool::current().set_memory_limit(test::pool_bytes_in_use() + bytes);
  }
  scoped_memory_limit(const scoped_memory_limit&) = delete;
  scoped_memory_limit& operator=(const scoped_memory_limit&) = delete;
  ~scoped_memory_limit() { gc::device_pool::current().set_memory_limit(SIZE_MAX); }
};

}  // namespace

TEST_CASE_TEMPLATE("a label holds all of a container's memory, through growth and moves", Container,
                   EVERY_CONTAINER, gc::host_vector<int>) {
  const std::size_t before = test::reported_bytes();
  {
    auto container = test::filled<Container>(1);
    CHECK(container.label().empty());
    container.set_label("grown");
    const std::size_t small = row_of("grown").bytes;
    CHECK(small >= test::width * sizeof(int));
    CHECK(test::reported_bytes() - before == small);
    test::grow(container);
    CHECK(container.label() == "grown");
    CHECK(row_of("grown").bytes > small);
    CHECK(test::reported_bytes() - before == row_of("grown").bytes);

    CHECK(Container(container).label().empty());
    Container moved = std::move(container);
    CHECK(moved.label() == "grown");
    container = test::filled<Container>(2);
    CHECK(container.label().empty());
    moved = container;
    CHECK(moved.label() == "grown");
    moved = std::move(container);
    CHECK(moved.label() == "grown");
    CHECK(test::reported_bytes() - before == row_of("grown").bytes);
  }
  CHECK(row_of("grown").blocks == 0);
  CHECK(test::reported_bytes() == before);
}

TEST_CASE("scalars, bounded vectors and objects have labels too") {
  const std::size_t before = test::reported_bytes();
  gc::device_scalar<int> scalar;
  gc::bounded_vector<int> bounded(4);
  auto object = gc::make_device_unique<int>(1);
  scalar.set_label("small ones");
  bounded.set_label("small ones");
  object.set_label("small ones");
  CHECK(object.label() == "small ones");
  CHECK(row_of("small ones").bytes == test::reported_bytes() - before);
  CHECK(test::contains(test::message_of<gc::append_overflow>([&] {
                         bounded.assign({1, 2, 3, 4, 5});
                       }),
                       "has 4 (\"small ones\")"));
}

TEST_CASE("a row has the capacity that was asked for, and its peak") {
  gc::device_vector<char> v(1001);
  v.set_label("exact");
  v.reserve(3001);
  gc::pinned_vector<char> pinned(7);
  pinned.set_label("exact, pinned");
  const gc::memory_report::row row = row_of("exact");
  CHECK(row.bytes == 3001);
  CHECK(row.peak == 4002);
  CHECK(row.blocks == 1);
  CHECK(row.space == gc::memory_space::device);
  CHECK(row.device == 0);
  CHECK(row_of("exact, pinned").space == gc::memory_space::pinned);
  CHECK(row_of("exact, pinned").device == -1);
  const auto rows = gc::report_memory().rows;
  CHECK(std::is_sorted(rows.begin(), rows.end(),
                       [](const auto& a, const auto& b) { return a.bytes > b.bytes; }));
}

TEST_CASE("swapping exchanges labels, and an empty text takes one away") {
  gc::device_vector<reported_element> a(1);
  gc::device_vector<reported_element> b(2);
  a.set_label("swapped");
  a.swap(b);
  CHECK(a.label().empty());
  std::swap(a, b);
  CHECK(a.label() == "swapped");
  CHECK(b.label().empty());
  CHECK(row_of("swapped").bytes == 12);
  a.set_label("");
  CHECK(row_of(label_of_reported_elements()).bytes == 36);
}

TEST_CASE("an unlabelled block goes by its elements, and labelling it leaves no peak there") {
  const gc::device_vector<reported_element> kept(1);
  const std::string name = label_of_reported_elements();
  const std::size_t peak = row_of(name).peak;
  gc::device_vector<reported_element> labelled(1000);
  labelled.set_label("labelled at once");
  CHECK(row_of(name).peak == peak);

  const std::size_t before = row_of("short int").bytes + row_of("short").bytes;
  const gc::soa_vector<float, int> columns(1);
  const gc::ragged_vector<short> rows{{1}};
  CHECK(row_of("float, int").blocks == 1);
  CHECK(row_of("short int").bytes + row_of("short").bytes > before);
}

TEST_CASE("a scope names what its own thread allocates, scratch memory too") {
  gc::device_vector<int> own;
  own.set_label("own");
  const gc::label_scope outer("outer");
  {
    const gc::label_scope inner("inner");
    const gc::label_scope nothing("");
    const gc::device_vector<int> v(3);
    own.resize(5);
    std::optional<gc::device_vector<int>> other;
    std::thread([&] { other.emplace(100); }).join();
    CHECK(row_of("outer/inner").bytes == 12);
    CHECK(row_of("own").bytes == 20);
  }
  const gc::detail::device_scratch<int> scratch(gc::detail::bound_stream(), 7);
  CHECK(row_of("outer").bytes == 28);
}

TEST_CASE("each block is counted once, whoever asked the pool for it") {
  const std::size_t before = test::reported_bytes();
  const gc::device_vector<int, wrapping_allocator<int>> wrapped(10);
  CHECK(test::reported_bytes() - before == 40);
  const std::size_t direct = row_of("(pool)").bytes;
  void* const block = gc::device_pool::current().allocate_sync(50);
  const gc::detail::device_scratch<char> scratch(gc::detail::bound_stream(), 60);
  CHECK(row_of("(pool)").bytes - direct == 50);
  CHECK(row_of("(scratch)").bytes == 60);
  gc::device_pool::current().deallocate_sync(block, 50);
  CHECK(test::reported_bytes() - before == 100);
}

TEST_CASE("memory that is passed in or out counts until it is freed") {
  gc::device_vector<int> v(10);
  v.set_label("passed");
  auto block = v.release();
  CHECK(row_of("passed").bytes == 40);
  v.adopt(block.get(), 5, [](int* /*first*/) {});
  CHECK(row_of("passed").bytes == 60);
  v.release().reset();
  block.reset();
  CHECK(row_of("passed").blocks == 0);
}

TEST_CASE("the table keeps a label on its line, and the report waits for nothing") {
  gc::device_vector<char> v(1536);
  v.set_label(std::string("a\n%s\0\"b\x1b", 8));
  { const gc::device_vector<char> freed(1 << 20); }
  const gc::no_wait_scope no_waits;
  const gc::memory_report report = gc::report_memory();
  no_waits.check();
  CHECK(test::contains(test::text_of(report),
                       "   1.5 KiB    1.5 KiB        1  device 0  a\\x0a%s\\x00\"b\\x1b\n"));
  // With our caches off, the driver's pool may still hold idle memory.
  if (test::has_caches()) CHECK((report.idle.at(0).bytes >= 1 << 20) == test::on_gpu);
}

TEST_CASE("threads share labels, and those that are out of use are forgotten") {
  static constexpr std::size_t remembered = gc::detail::threshold::remembered_labels;
  gc::host_vector<char> kept(3);
  kept.set_label("kept");
  std::vector<std::thread> threads;
  for (const char* name : {"a", "b", "c", "d"}) {
    threads.emplace_back([name] {
      for (std::size_t query = 0; query < remembered; ++query) {
        const gc::label_scope scope(name + std::to_string(query));
        gc::host_vector<char> v(5);
        v.set_label("shared by threads");
        if (query % 512 == 0) static_cast<void>(gc::report_memory());
        const gc::host_vector<char> in_scope(1);
      }
    });
  }
  for (std::thread& each : threads) each.join();
  CHECK(gc::report_memory().rows.size() <= remembered + 100);
  CHECK(row_of("kept").bytes == 3);
  CHECK(row_of("shared by threads").bytes == 0);
}

TEST_CASE("the limit bounds containers and scratch memory, and the error names the holders") {
  const gc::stream stream;
  const scoped_memory_limit limit(8 << 20);
  gc::device_vector<char> large(5 << 20);
  large.set_label("large");
  gc::device_vector<char> queued(stream, 2 << 20, 'q');
  queued.set_label("queued");
  const std::string message = test::message_of<gc::out_of_memory>([&] { queued.reserve(3 << 20); });
  CHECK(test::contains(message, "with 1048576 bytes free"));
  CHECK(test::contains(message, "under a limit of 8.0 MiB"));
  CHECK(test::contains(message, "the largest holders are large 5.0 MiB, queued 2.0 MiB"));
  CHECK(queued.back() == 'q');
  using scratch = gc::detail::device_scratch<char>;
  CHECK_THROWS_AS(scratch(gc::detail::bound_stream(), (1 << 20) + 1), gc::out_of_memory);
  CHECK(scratch(gc::detail::bound_stream(), 1 << 20).get() != nullptr);

  large = gc::device_vector<char>();
  queued.reserve(3 << 20);
  queued.resize(3 << 20);
  // Doubling would not fit, so growth takes less.
  queued.resize(queued.capacity() + 1);
  CHECK(queued.front() == 'q');
}

TEST_CASE("long labels leave room for all three holders in the error") {
  const scoped_memory_limit limit(8 << 20);
  std::vector<gc::device_vector<char>> holders;
  for (const char name : {'a', 'b', 'c'})
    holders.emplace_back(static_cast<std::size_t>('d' - name) << 20U)
        .set_label(std::string(450, name));
  const std::string message =
      test::message_of<gc::out_of_memory>([] { return gc::device_vector<char>(4 << 20); });
  CHECK(test::contains(message, "aaa... 3.0 MiB, bbb"));
  CHECK(test::contains(message, "ccc... 1.0 MiB"));
}

TEST_CASE("a label is shown as valid UTF-8") {
  using gc::detail::printable;
  CHECK(printable("größe €😀") == "größe €😀");
  CHECK(printable("caf\xe9.csv\xe2\x82") == R"(caf\xe9.csv\xe2\x82)");
  CHECK(printable("\xc0\x80\xe0\x80\x80") == R"(\xc0\x80\xe0\x80\x80)");
  CHECK(printable("\xed\xa0\x80\xf4\x90\x80\x80") == R"(\xed\xa0\x80\xf4\x90\x80\x80)");
}

TEST_CASE("a request that fails does not raise the peak that another thread notes") {
  constexpr std::size_t too_much = std::size_t{1} << 50U;
  gc::device_pool::current().reset_peak();
  std::atomic<bool> is_done{false};
  std::thread other([&] {
    while (!is_done) {
      const gc::device_vector<char> small(16);
      std::this_thread::yield();
    }
  });
  for (int round = 0; round < 20; ++round)
    CHECK_THROWS_AS(gc::device_vector<char>().reserve(too_much), gc::out_of_memory);
  is_done = true;
  other.join();
  CHECK(gc::device_pool::current().statistics().peak < too_much);
}

TEST_CASE("idle memory goes back to stay within the limit") {
  gc::device_pool& pool = gc::device_pool::current();
  pool.release();
  const std::size_t before = pool.statistics().reserved;
  const scoped_memory_limit limit(64 << 20);
  for (std::size_t bytes = 20 << 20; bytes < 60 << 20; bytes += 9 << 20) {
    const gc::device_vector<char> v(bytes, gc::no_init);
    CHECK(pool.statistics().reserved <= before + (64 << 20));
  }
  const gc::stream stream;
  for (std::size_t bytes = 20 << 20; bytes < 60 << 20; bytes += 9 << 20) {
    const gc::device_vector<char> v(stream, bytes, gc::no_init);
    stream.synchronize();
    // The driver's pool maps 32 MiB at a time.
    CHECK(pool.statistics().reserved <= before + (96 << 20));
  }
}

TEST_CASE("threads together never pass the limit") {
  const std::size_t before = test::pool_bytes_in_use();
  const scoped_memory_limit limit(2500);
  gc::device_pool::current().reset_peak();
  std::vector<std::thread> threads(4);
  for (std::thread& each : threads) {
    each = std::thread([] {
      const gc::stream stream;
      for (int round = 0; round < 200; ++round)
        gc::detail::quietly([&] { const gc::device_vector<char> v(stream, 1000, gc::no_init); });
    });
  }
  for (std::thread& each : threads) each.join();
  CHECK(gc::device_pool::current().statistics().peak - before >= 1000);
  CHECK(gc::device_pool::current().statistics().peak - before <= 2000);
  CHECK(test::pool_bytes_in_use() == before);
}
