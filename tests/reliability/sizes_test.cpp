// Host values have been read when a call returns: at every size, with the stream held, and with the
// source overwritten on return.
#include <algorithm>
#include <array>
#include <cstring>
#include <deque>
#include <functional>

#include "support/slow_work.hpp"
#include "support/thresholds.hpp"

namespace {

namespace threshold = test::threshold;

/// Large enough to keep the loops short, and of no pattern that a memset could write.
template <std::size_t Bytes>
struct blob {
  unsigned char bytes[Bytes];

  static blob numbered(std::size_t number) {
    blob made;
    std::memset(made.bytes, static_cast<int>(number % 251), Bytes);
    std::memcpy(made.bytes, &number, sizeof number);
    made.bytes[Bytes - 1] = 0xfe;
    return made;
  }
};

using cell = blob<128>;
using cells = std::vector<cell>;

template <class T>
bool have_same_bytes(const std::vector<T>& a, const std::vector<T>& b) {
  return a.size() == b.size() && std::memcmp(a.data(), b.data(), a.size() * sizeof(T)) == 0;
}

const cells& all_cells() {
  static const cells all = [] {
    cells made(test::transfer_counts<cell>().back());
    for (std::size_t i = 0; i < made.size(); ++i) made[i] = cell::numbered(i + 1);
    return made;
  }();
  return all;
}

template <class Source>
void spoil(Source& source) {
  for (auto& each : source) each.bytes[0] = each.bytes[sizeof each.bytes - 1] = 0;
}

/// `send(stream, source)` queues an upload and returns what reads its result. Up to
/// `most_queued_bytes` it must leave the stream busy.
template <class Source, class Send>
void sweep(const std::string& name, const Send& send,
           std::size_t most_queued_bytes = threshold::staging_block_bytes) {
  const gc::stream stream(gc::non_blocking);
  gc::set_transfer_threads(4);
  for (const std::size_t count : test::transfer_counts<cell>()) {
    INFO(name, " of ", count * sizeof(cell), " bytes");
    const cells expected(all_cells().begin(), all_cells().begin() + std::ptrdiff_t(count));
    Source source(expected.begin(), expected.end());
    const bool is_queued = count * sizeof(cell) <= most_queued_bytes;
    if (is_queued) send(stream, source)();  // Growing a pool may wait.
    const test::held_stream held(stream, !is_queued);
    const auto read = send(stream, source);
    if (is_queued) CHECK(test::is_still_held(stream));
    spoil(source);
    test::held_stream::let_go();
    CHECK(have_same_bytes(read(), expected));
  }
}

template <class Container>
std::function<cells()> reader_of(Container&& container) {
  return [kept = std::make_shared<Container>(std::forward<Container>(container))] {
    return gc::to_host(*kept);
  };
}

using vector = gc::device_vector<cell>;
using pinned_standard_vector = std::vector<cell, gc::pinned_allocator<cell>>;

}  // namespace

TEST_CASE_TEMPLATE("a device vector has read its source", Source, cells, std::deque<cell>,
                   gc::host_vector<cell>, pinned_standard_vector) {
  sweep<Source>("construction", [](gc::stream_ref stream, const Source& source) {
    return reader_of(vector(stream, source.begin(), source.end()));
  });
  sweep<Source>("copy", [](gc::stream_ref stream, const Source& source) {
    vector v(stream, source.size(), gc::no_init);
    gc::copy(source, v);
    return reader_of(std::move(v));
  });
}

TEST_CASE("each way into a vector has read its source") {
  sweep<cells>("assign", [](gc::stream_ref stream, const cells& source) {
    vector v(stream, source.size(), gc::no_init);
    v = source;
    return reader_of(std::move(v));
  });
  sweep<cells>("insert", [](gc::stream_ref stream, const cells& source) {
    vector v(stream);
    v.reserve(source.size() + 1);
    v.push_back(source.back());
    v.insert_range(v.begin(), source);
    v.pop_back();
    return reader_of(std::move(v));
  });
  sweep<cells>("the inserter", [](gc::stream_ref stream, const cells& source) {
    vector v(stream);
    std::copy(source.begin(), source.end(), gc::batch_inserter(v));
    return reader_of(std::move(v));
  });
}

TEST_CASE_TEMPLATE("vectors that the CPU writes have read their source", V, gc::pinned_vector<cell>,
                   gc::universal_vector<cell>) {
  sweep<cells>(
      "construction",
      [](gc::stream_ref stream, const cells& source) { return reader_of(V(stream, source)); }, 0);
  // Through a device span the copy is the driver's, which waits between two host ranges.
  sweep<cells>(
      "a copy into a device span",
      [](gc::stream_ref stream, const cells& source) {
        V v(stream, source.size(), gc::no_init);
        gc::copy(source, gc::device_span<cell>(v));
        return reader_of(std::move(v));
      },
      0);
}

TEST_CASE("matrices and volumes have read their source" * doctest::test_suite("many rows")) {
  sweep<cells>("one row", [](gc::stream_ref stream, const cells& source) {
    gc::pitched_matrix<cell> m(stream, 1, source.size(), gc::no_init);
    gc::copy(source, m);
    return reader_of(std::move(m));
  });
  const gc::pitched_allocator<cell> padded(256);
  sweep<cells>("padded rows", [&](gc::stream_ref stream, const cells& source) {
    gc::pitched_matrix<cell> m(stream, source.size(), 1, gc::no_init, padded);
    gc::copy(source, m);
    return reader_of(std::move(m));
  });
  sweep<cells>("a volume", [](gc::stream_ref stream, const cells& source) {
    gc::pitched_volume<cell> v(stream, 1, source.size(), 1, gc::no_init);
    gc::copy(source, v);
    return reader_of(std::move(v));
  });
}

TEST_CASE("a mirror has read its pageable side before the host writes it again") {
  using mirror = gc::mirrored_vector<cell, std::allocator<cell>>;
  sweep<cells>("upload", [](gc::stream_ref stream, const cells& source) {
    const auto kept = std::make_shared<mirror>(stream, source);
    const gc::device_span<const cell> uploaded = kept->device_read();
    const gc::host_span<cell> rewritten = kept->host_write();
    spoil(rewritten);
    return [kept, uploaded] { return gc::to_host(uploaded); };
  });
}

TEST_CASE_TEMPLATE("one value has been read, whatever its size", T,
                   blob<threshold::memset_value_bytes>, blob<threshold::memset_value_bytes + 4>,
                   blob<threshold::stack_bytes>, blob<threshold::stack_bytes + 1>,
                   blob<threshold::kernel_value_bytes>, blob<threshold::kernel_value_bytes + 1>,
                   blob<threshold::driver_inline_bytes>, blob<threshold::driver_inline_bytes + 1>) {
  const gc::stream stream(gc::non_blocking);
  const std::vector<T> expected(3, T::numbered(0x0102030405));
  const auto check = [&](auto v, const auto& write) {
    std::vector<T> value(1, expected[0]);
    const test::held_stream held(stream, v.space != gc::memory_space::device);
    write(v, value[0]);
    if (v.space == gc::memory_space::device) CHECK(test::is_still_held(stream));
    spoil(value);
    test::held_stream::let_go();
    CHECK(have_same_bytes(gc::to_host(v), expected));
  };
  const auto fill = [](auto& v, const T& value) { gc::fill(v, value); };
  check(gc::device_vector<T>(stream, 3), fill);
  check(gc::universal_vector<T>(stream, 3), fill);
  check(gc::pinned_vector<T>(stream, 3), fill);
  check(gc::device_vector<T>(stream, 3), [](auto& v, const T& value) {
    v.clear();
    v.push_back(value);
    v.insert(v.begin(), value);
    v.emplace_back();
    v.back() = value;
  });
}

TEST_CASE("a download has written its destination, behind the stream's work") {
  const gc::stream stream(gc::non_blocking);
  gc::set_transfer_threads(4);
  for (const std::size_t count : test::transfer_counts<cell>()) {
    CAPTURE(count);
    const cells expected(all_cells().begin(), all_cells().begin() + std::ptrdiff_t(count));
    const vector source(stream, expected);
    vector v(stream, count);
    cells flat(count);
    std::deque<cell> scattered(count);
    for (const bool is_flat : {true, false}) {
      v.assign(count, cell{});
      const test::held_stream held(stream, true);
      v = source;
      is_flat ? gc::copy(v, flat) : gc::copy(v, scattered);
    }
    CHECK(have_same_bytes(flat, expected));
    CHECK(have_same_bytes(cells(scattered.begin(), scattered.end()), expected));
  }
}

TEST_CASE("fills and shifts are right on both sides of their limits, behind a held stream") {
  const gc::stream stream(gc::non_blocking);
  for (const std::size_t count : test::counts_around<cell>(
           {threshold::fill_seed_bytes, threshold::fill_source_bytes, threshold::shift_bytes})) {
    CAPTURE(count);
    cells expected(all_cells().begin(), all_cells().begin() + std::ptrdiff_t(count + 1));
    vector shifted(stream, expected);
    const test::held_stream held(stream, true);
    shifted.erase(shifted.begin());
    shifted.insert(shifted.begin(), expected[0]);
    const vector filled(stream, count, expected[7]);
    CHECK(have_same_bytes(gc::to_host(shifted), expected));
    CHECK(have_same_bytes(gc::to_host(filled), cells(count, expected[7])));
  }
}

TEST_CASE("more queued uploads than the staging blocks hold wait, and lose nothing") {
  const gc::stream stream(gc::non_blocking);
  constexpr std::size_t count = threshold::mebibyte / sizeof(int);
  constexpr int uploads = 2 * gc::detail::staging_block_count + 3;
  gc::device_vector<int> v(stream, uploads * count);
  test::ints source(count);
  test::hold(stream);
  for (int i = 0; i < uploads; ++i) {
    source.front() = source.back() = i;
    gc::copy(source, v.view().subspan(std::size_t(i) * count, count));
  }
  for (int i = 0; i < uploads; ++i) {
    CHECK(v[std::size_t(i) * count] == i);
    CHECK(v[std::size_t(i + 1) * count - 1] == i);
  }
}

TEST_CASE("uploads on many held streams share the staging blocks") {
  std::vector<gc::stream> streams(40);
  using value = std::array<double, 2>;  // Too large to go as memsets.
  std::vector<gc::device_vector<value>> vectors;
  vectors.reserve(streams.size());
  for (const gc::stream& each : streams) vectors.emplace_back(each, 1);
  const test::held_stream held(streams[0]);
  for (const gc::stream& each : streams) gc::order(streams[0], each);
  for (std::size_t i = 0; i < vectors.size(); ++i) vectors[i][0] = value{0.1, double(i)};
  CHECK(test::is_still_held(streams[0]));
  test::held_stream::let_go();
  for (std::size_t i = 0; i < vectors.size(); ++i) {
    const value read = vectors[i][0];
    CHECK((read == value{0.1, double(i)}));
  }
}

// Too slow on the stand-in.
#ifndef ON_STAND_IN
TEST_CASE_TEMPLATE("large fills on two streams at once keep their own values", T, blob<8>, blob<12>,
                   blob<40>) {
  const gc::stream first(gc::non_blocking);
  const gc::stream second(gc::non_blocking);
  const auto is_filled = [](const gc::device_vector<T>& v, std::size_t number) {
    const T value = T::numbered(number);
    const auto holds = [&](const auto& part) {
      return have_same_bytes(gc::to_host(part), std::vector<T>(part.size(), value));
    };
    return holds(v.view().last(1000)) &&
           holds(v.view().first(threshold::chunk_bytes / sizeof(T))) &&
           holds(v.view().subspan(v.size() / 4 * 3 - 500, 1000));
  };
  for (const std::size_t count : test::counts_around<T>({4 * threshold::fill_source_bytes})) {
    CAPTURE(count);
    gc::device_vector<T> a(first, count, T::numbered(0x0102030405));
    const test::held_stream held(first);
    gc::fill(a, T::numbered(0x0203040506));
    const gc::device_vector<T> b(second, count, T::numbered(0x0304050607));
    CHECK(is_filled(b, 0x0304050607));
    CHECK(test::is_still_held(first));
    test::held_stream::let_go();
    CHECK(is_filled(a, 0x0203040506));
  }
}
#endif
