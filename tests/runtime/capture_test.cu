#include <thrust/scan.h>
#include <thrust/sort.h>

#include <array>
#include <optional>
#include <thread>

#include "support/graph.hpp"

using test::graph;
using test::ints;
using test::is_refused;
using vector = gc::device_vector<int>;

namespace {

/// A graph gives its memory up from a thread of the driver's, soon after its end.
template <class Condition>
bool holds_after_release(const Condition& condition) {
  for (int attempt = 0; attempt < 200; ++attempt) {
    gc::device_pool::current().release();
    if (condition()) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return false;
}

}  // namespace

TEST_CASE("a whole pipeline with temporaries is captured and replayed") {
  const gc::stream stream;
  constexpr std::size_t count = 100'000;
  gc::pinned_vector<int> input(count);
  gc::pinned_vector<double> output(stream, count + 1);
  const graph work(stream, [&] {
    vector keys(stream, input);
    thrust::sort(keys.policy(), keys.begin(), keys.end());
    keys.push_back(1);
    thrust::inclusive_scan(gc::par_nosync(stream), keys.begin(), keys.end(), keys.begin());
    gc::device_vector<double> scaled(stream, keys.size(), 0.1);
    gc::fill(scaled.view().first(1), 0.3);
    gc::transform(keys, scaled, scaled, cuda::std::multiplies<double>());
    gc::copy(scaled, output);
  });
  for (int round = 2; round < 5; ++round) {
    gc::fill(input, round);
    input.back() = 1;
    work.run();
    CHECK(output.front() == 0.3);
    CHECK(output.back() == (round * static_cast<int>(count - 1) + 2) * 0.1);
  }
  CHECK(test::pool_bytes_in_use() == 0);
}

TEST_CASE("what cannot be captured throws, and the capture goes on") {
  for (const bool is_non_blocking : {false, true}) {
    const gc::stream stream = is_non_blocking ? gc::stream(gc::non_blocking) : gc::stream();
    vector v(stream, {1, 2});
    gc::pinned_vector<int> pinned(stream, 2);
    ints host(2);
    const gc::stream other(gc::non_blocking);
    vector outside(other, 2);
    const graph work(stream, [&] {
      CHECK(is_refused([&] { return static_cast<int>(v[0]); }));
      CHECK(is_refused([&] { v.synchronize(); }));
      CHECK(is_refused([&] { v.set_blocking(); }));
      CHECK(is_refused([&] { return v == v; }));
      CHECK(is_refused([&] { gc::copy(v, host); }));
      CHECK(is_refused([&] { v = host; }));
      CHECK(is_refused([&] { outside = v; }));
      CHECK(is_refused([&] { v.set_stream(other); }));
      CHECK(is_refused([&] { v.push_back(3); }));
      CHECK(is_refused([&] { pinned.push_back(3); }));
      CHECK(is_refused([&] { gc::batch_inserter{v} = 3; }));
      if (!is_non_blocking) CHECK(is_refused([] { return vector(1); }));
      v[1] = 5;
    });
    work.run();
    CHECK(test::values(v) == ints{1, 5});
  }
}

TEST_CASE_TEMPLATE("an older container destroyed in a capture lasts as long as the graph", Older,
                   vector, gc::pinned_vector<int>,
                   gc::device_vector<int, gc::device_malloc_allocator<int>>) {
  const gc::stream stream;
  const auto is_all_returned = [] {
    return test::pool_bytes_in_use() + gc::block_pool::pinned().statistics().in_use == 0;
  };
  {
    vector result(stream, 1000);
    std::optional<Older> older(std::in_place, stream, 1000, 7);
    const graph work(stream, [&] {
      result = *older;
      older.reset();
    });
    gc::device_pool::current().release();
    const Older would_reuse(stream, 1000, 8);
    work.run();
    CHECK(result.back() == 7);
  }
  CHECK(holds_after_release(is_all_returned));
}

TEST_CASE("a container from one capture is an older one to the next") {
  const gc::stream stream;
  std::optional<vector> survivor;
  vector result(stream, 4);
  const graph first(stream, [&] { survivor.emplace(stream, 4, 5); });
  first.run();
  {
    const graph second(stream, [&] {
      result = *survivor;
      CHECK(is_refused([&] { survivor->push_back(1); }));
      survivor.reset();
    });
    second.run();
    second.run();
    CHECK(result[3] == 5);
  }
  CHECK(holds_after_release([] { return test::pool_bytes_in_use() == 4 * sizeof(int); }));
}

TEST_CASE("containers on other streams come and go during a capture") {
  const gc::stream stream;
  const gc::stream other(gc::non_blocking);
  std::optional<vector> blocking(std::in_place, 10);
  vector v(stream, 1);
  const graph work(stream, [&] {
    const gc::pinned_vector<int> pinned(other, 12345, 2);
    CHECK(vector(other, pinned).back() == 2);
    blocking.reset();
    gc::fill(v, 4);
  });
  work.run();
  CHECK(v[0] == 4);
  CHECK(holds_after_release([] { return test::pool_bytes_in_use() == sizeof(int); }));
}

TEST_CASE("a mirror is brought up to date outside the graph, and told of its replays") {
  const gc::stream stream;
  gc::mirrored_vector<int> mirror(stream, {1, 2});
  const graph nothing(stream, [&] { CHECK(is_refused([&] { mirror.upload(); })); });
  mirror.upload();
  const graph negate(stream, [&] {
    const gc::device_span<int> values = mirror.device_write();
    gc::transform(values, values, cuda::std::negate<int>());
  });
  for (const int expected : {-2, 2}) {
    negate.run();
    mirror.mark_device_changed();
    CHECK(mirror.host_read()[1] == expected);
  }
}

TEST_CASE("a second stream joins a capture through order") {
  const gc::stream stream;
  const gc::stream branch;
  vector v(stream, 4);
  const graph work(stream, [&] {
    gc::order(stream, branch);
    {
      const vector side(branch, 4, 6);
      v = side;
    }
    gc::order(branch, stream);
  });
  work.run();
  CHECK(v[3] == 6);
}

TEST_CASE("no older container gets memory that belongs to the graph") {
  const gc::stream stream;
  const vector source(stream, 4, 1);
  const gc::pitched_matrix<int> small(stream, 1, 1, 1);
  vector empty(stream);
  vector zero_sized(stream, 0);
  vector emptied(stream, 4);
  emptied.clear();
  emptied.shrink_to_fit();
  gc::pitched_matrix<int> matrix(stream, 2, 2, 3);
  gc::pitched_matrix<int> empty_matrix(stream);
  gc::pitched_volume<int> volume(stream, 2, 2, 2);
  gc::mirrored_vector<int> mirror(stream);
  gc::pinned_vector<int> pinned(stream);
  const graph work(stream, [&] {
    for (vector* older : {&empty, &zero_sized, &emptied}) {
      CHECK(is_refused([&] { *older = source; }));
      CHECK(is_refused([&] { older->push_back(1); }));
      CHECK(is_refused([&] { older->reserve(1); }));
      CHECK(is_refused([&] { older->resize_discarding(1); }));
    }
    for (auto* older : {&matrix, &empty_matrix}) {
      CHECK(is_refused([&] { older->resize(3, 3); }));
      CHECK(is_refused([&] { *older = small.view(); }));
    }
    CHECK(is_refused([&] { empty_matrix = small; }));
    CHECK(is_refused([&] { volume.resize(1, 1, 1); }));
    CHECK(is_refused([&] { mirror = std::as_const(mirror); }));

    vector younger(stream);
    younger = source;
    younger.push_back(2);
    gc::pitched_matrix<int> younger_matrix(stream);
    younger_matrix.resize(2, 2);
    younger_matrix.resize(3, 3);
    pinned = younger;
  });
  work.run();
  CHECK(pinned == ints{1, 1, 1, 1, 2});
  CHECK(gc::to_host(matrix) == ints(4, 3));
}

TEST_CASE("a value is captured up to its limit, and refused beyond it") {
  constexpr std::size_t limit = gc::detail::threshold::captured_value_bytes;
  const gc::stream stream;
  std::array<char, limit> fits{1, 2, 3, 4, 5};
  gc::device_vector<decltype(fits)> small(stream, 1);
  gc::device_vector<std::array<char, limit + 1>> large(stream, 1);
  const graph work(stream, [&] {
    small[0] = fits;
    CHECK(is_refused([&] { large[0] = {1, 2, 3, 4, 5}; }));
  });
  fits[4] = 0;
  work.run();
  CHECK(test::values(small)[0][4] == 5);
}

TEST_CASE("a capture takes no block from a stream's cache, and gives it none") {
  const gc::stream stream;
  const int* const cached = vector(stream, 100).data().get();
  vector result(stream, 1000);
  vector survivor;
  const graph work(stream, [&] {
    const vector temporary(stream, 100, 5);
    if (test::has_caches()) CHECK(temporary.data().get() != cached);
    gc::copy(temporary, result.view().first(100));
    vector(stream, 100, 6).swap(survivor);
  });
  const vector beside(stream, 100, 7);
  work.run();
  const int* const node = survivor.data().get();
  vector().swap(survivor);
  const vector later(stream, 100, 8);
  CHECK(later.data().get() != node);
  CHECK(test::values(beside) == ints(100, 7));
  CHECK(result[99] == 5);
}

TEST_CASE("a whole block that is freed in a capture lasts as long as the graph") {
  const gc::stream stream;
  gc::device_pool& pool = gc::device_pool::current();
  vector result(stream, 1);
  const gc::device_ptr<int> block(pool.allocate_sync(sizeof(int)));
  *block = 7;
  const graph work(stream, [&] { gc::copy(stream, gc::device_span<int>(block, 1), result); });
  const graph freeing(stream, [&] { pool.deallocate(stream, block.get(), sizeof(int)); });
  pool.release();
  const vector would_reuse(1, 8);
  work.run();
  CHECK(result[0] == 7);
}

TEST_CASE("thrust::copy takes a raw pointer to the graph's own memory for what it is") {
  const gc::stream stream;
  const vector from(stream, {1, 2, 3});
  vector to(stream, 2);
  ints pageable(3);
  const graph work(stream, [&] {
    vector own(stream, 3);
    int* const raw = own.data().get();
    thrust::copy(own.policy(), from.begin(), from.end(), raw);
    thrust::copy_n(own.policy(), raw + 1, 2, to.data().get());
    CHECK_THROWS(thrust::copy(own.policy(), raw, raw + 3, pageable.data()));
  });
  work.run();
  CHECK(to == ints{2, 3});
}
