// Growing in place, growing when memory is tight, and passing memory in and out.
#include <memory>

#include "container/model.hpp"
#include "support/every_container.hpp"
#include "support/slow_work.hpp"

using std::size_t;
using test::ints;
using test::values;
using test::virtual_vector;
using vector = gc::device_vector<int>;

namespace {

constexpr size_t mebi = size_t{1} << 20U;

/// Fails once more than a hundred elements would be alive.
struct tight_allocator : gc::device_malloc_allocator<int> {
  gc::device_ptr<int> allocate(size_t count) {
    if (alive + count > 100) throw std::bad_alloc();
    alive += count;
    return gc::device_malloc_allocator<int>::allocate(count);
  }
  void deallocate(gc::device_ptr<int> block, size_t count) {
    alive -= count;
    gc::device_malloc_allocator<int>::deallocate(block, count);
  }
  static inline size_t alive = 0;
};

/// Every block has room for ten.
struct roomy_allocator : std::allocator<int> {
  static int* allocate(size_t count) { return new int[std::max<size_t>(count, 10)]; }
  static void deallocate(const int* block, size_t /*count*/) { delete[] block; }
  static bool try_expand(int* /*block*/, size_t /*old_count*/, size_t new_count) {
    return new_count <= 10;
  }
};

}  // namespace

TEST_CASE("a vector that grows in place follows std::vector") {
  test::follow_std_vector<test::short_range_vector>();
  test::follow_std_vector<test::often_made_virtual_vector>();
}

TEST_CASE("growing in place keeps pointers valid, under work that is still running") {
  const gc::stream stream(gc::non_blocking);
  virtual_vector v(stream, 3, 1);
  const gc::device_ptr<int> first = v.data();
  test::fill_late(stream, first.get(), 1, 2);
  v.resize(3 * mebi, 3);
  v.insert(v.begin() + 1, mebi, 4);
  v.reserve(9 * mebi);
  CHECK(v.data() == first);
  CHECK(v.capacity() == 9 * mebi);
  CHECK(v[0] + v[1] + v[mebi + 1] + v.back() == 10);

  test::fill_late(stream, first.get() + 8 * mebi, 1, 0);
  v.resize(2);
  v.shrink_to_fit();
  CHECK(v.data() == first);
  CHECK(values(v) == ints{2, 4});
  CHECK_THROWS_AS(v.reserve(size_t{1} << 50U), gc::out_of_memory);
  CHECK(values(v) == ints{2, 4});
}

TEST_CASE("beyond its reserved range a vector moves") {
  virtual_vector v(1, 5, gc::virtual_allocator<int>(4 * mebi));
  const gc::device_ptr<int> first = v.data();
  v.resize(mebi);
  CHECK(v.data() == first);
  v.push_back(6);
  CHECK(v.data() != first);
  CHECK(v.front() + v.back() == 11);
}

#if GPUCONTAINERS_CUDA_BACKEND
TEST_CASE("shrinking gives pages back" * doctest::test_suite("whole GPU")) {
  virtual_vector v(1024 * mebi, gc::no_init);
  const size_t free_when_large = gc::detail::backend::free_device_bytes();
  v.resize(1);
  v.shrink_to_fit();
  CHECK(gc::detail::backend::free_device_bytes() >= free_when_large + 4080 * mebi);
}
#endif

TEST_CASE("any allocator can offer try_expand") {
  gc::host_vector<int, roomy_allocator> v{1};
  const int* const first = v.data();
  v.insert(v.begin(), 9, v[0]);
  CHECK(v.data() == first);
  v.push_back(1);
  CHECK(v == ints(11, 1));
}

TEST_CASE("growth takes part of what is left, and a discarding resize frees first") {
  gc::device_vector<int, tight_allocator> v(40, 1);
  v.push_back(2);
  CHECK(v.capacity() == 60);
  CHECK_THROWS_AS(v.resize(90), std::bad_alloc);
  CHECK_THROWS_AS(v.resize_discarding(SIZE_MAX), std::length_error);
  CHECK(v.back() == 2);
  v.resize_discarding(90);
  CHECK(values(v) == ints(90, 0));
  v.resize_discarding(10, gc::no_init);
  CHECK(v.size() + v.capacity() == 100);
}

TEST_CASE("adopted memory goes to its deleter once the work on it is done") {
  const gc::stream stream(gc::non_blocking);
  int* const block = gc::device_malloc<int>(4).get();
  int deletions = 0;
  vector v(stream, 1);
  v.adopt(block, 4, [&, only_moves = std::make_unique<int>()](int* first) {
    CHECK(stream.is_done());
    CHECK(first == block);
    gc::device_free(gc::device_ptr<int>(first));
    ++deletions;
  });
  CHECK(v.data().get() == block);
  vector moved = std::move(v);
  test::fill_late(stream, block, 4, 7);
  moved.push_back(8);
  CHECK(deletions == 1);
  CHECK(values(moved) == ints{7, 7, 7, 7, 8});
}

TEST_CASE("released memory is ready, and comes with its deleter") {
  gc::unique_block<int> block;
  {
    const gc::stream stream(gc::non_blocking);
    vector v(stream, 4);
    test::fill_late(stream, v.data().get(), 4, 3);
    block = v.release();
    CHECK(stream.is_done());
    CHECK(v.capacity() == 0);
    CHECK(v.release() == nullptr);
  }
  int* const first = block.get();
  vector v;
  v.adopt(block.release(), 4, std::move(block.get_deleter()));
  CHECK(values(v) == ints(4, 3));
  block = v.release();
  CHECK(block.get() == first);
  CHECK(test::pool_bytes_in_use() == 16);
  block.reset();
  CHECK(test::pool_bytes_in_use() == 0);
}

TEST_CASE("what cannot be adopted stays with the caller") {
  vector v{1};
  int on_stack = 0;
  const auto deleter = [](int* /*first*/) { FAIL_CHECK("the deleter ran"); };
  CHECK_THROWS_AS(v.adopt(nullptr, 1, deleter), std::invalid_argument);
  CHECK_THROWS_AS(v.adopt(&on_stack, 0, deleter), std::invalid_argument);
  if (test::on_gpu) CHECK_THROWS_AS(v.adopt(&on_stack, 1, deleter), std::invalid_argument);
  CHECK(values(v) == ints{1});
}

TEST_CASE("a vector adopts only memory that it can use as its own kind") {
  gc::device_vector<int> device(4);
  gc::pinned_vector<int> pinned(4);
  gc::universal_vector<int> managed(4);
  test::ints pageable(4);
  int deleted = 0;
  const auto kinds_adopted = [&](auto v) {
    std::string kinds;
    for (const auto& [kind, first] : {std::pair('d', device.data().get()),
                                      {'p', pinned.data()},
                                      {'m', managed.data().get()},
                                      {'h', pageable.data()}}) {
      try {
        v.adopt(first, 4, [&](int* /*borrowed*/) { ++deleted; });
        kinds += kind;
      } catch (const std::invalid_argument& error) {
        CHECK(test::contains(error.what(), "cannot adopt"));
      }
    }
    return kinds;
  };
  CHECK(kinds_adopted(gc::device_vector<int>()) == (test::on_gpu ? "dpm" : "dpmh"));
  CHECK(kinds_adopted(gc::pinned_vector<int>()) == (test::on_gpu ? "p" : "dpmh"));
  CHECK(kinds_adopted(gc::universal_vector<int>()) == (test::on_gpu ? "m" : "dpmh"));
  CHECK(kinds_adopted(gc::host_vector<int>()) == (test::on_gpu ? "pmh" : "dpmh"));
  CHECK(deleted == (test::on_gpu ? 8 : 16));
}

TEST_CASE("growth takes the exact size where only that fits") {
  gc::device_vector<int, tight_allocator> v(49, 1);
  v.resize(51, 2);
  CHECK(v.capacity() == 51);
  CHECK(v.front() + v.back() == 3);
}

TEST_CASE("the inserter goes on where doubling does not fit") {
  gc::device_vector<int, tight_allocator> v(40, 1);
  std::fill_n(gc::batch_inserter(v), 10, 2);
  CHECK(v.size() == 50);
  CHECK(v.back() == 2);
}
