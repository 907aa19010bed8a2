#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/merge.h>
#include <thrust/partition.h>
#include <thrust/remove.h>
#include <thrust/reverse.h>
#include <thrust/set_operations.h>
#include <thrust/sort.h>
#include <thrust/unique.h>

#include "algorithm/int_ranges.hpp"

namespace {

struct sorting {
  template <class A, class B, class Out>
  static void run(const A& a, const B& b, const Out& out, test::int_log& log) {
    thrust::stable_sort_by_key(a.begin(), a.end(), b.begin());
    log.range(b);
    const auto ends = thrust::reduce_by_key(a.begin(), a.end(), b.begin(),
                                            thrust::make_discard_iterator(), out.begin());
    log.value(ends.second - out.begin());
    log.range(out);
    thrust::sort(b.begin(), b.end());
    thrust::merge(a.begin(), a.end(), b.begin(), b.end(), out.begin());
    log.range(out);
    log.value(thrust::set_difference(a.begin(), a.end(), b.begin(), b.end(), out.begin()) -
              out.begin());
    log.range(out);
  }
};

struct compaction {
  template <class A, class B, class Out>
  static void run(const A& a, const B& b, const Out& out, test::int_log& log) {
    log.value(thrust::copy_if(a.begin(), a.end(), b.begin(), out.begin(), test::is_odd{}) -
              out.begin());
    log.range(out);
    log.value(thrust::stable_partition(a.begin(), a.end(), test::is_odd{}) - a.begin());
    thrust::reverse(a.begin(), a.end());
    const auto end = thrust::remove(a.begin(), thrust::unique(a.begin(), a.end()), 7);
    log.range(gc::iterator_range(a.begin(), static_cast<std::size_t>(end - a.begin())));
  }
};

}  // namespace

TEST_CASE("sorting, merging and sets") { test::compare_family<sorting>(); }
TEST_CASE("compaction and partitions") { test::compare_family<compaction>(); }

TEST_CASE("zipped vectors sort together") {
  gc::device_vector<int> a{2, 1, 2, 1};
  gc::device_vector<int> b{9, 8, 7, 6};
  const auto zipped = thrust::make_zip_iterator(a.begin(), b.begin());
  thrust::sort(zipped, zipped + 4);
  CHECK(test::values(a) == test::ints{1, 1, 2, 2});
  CHECK(test::values(b) == test::ints{6, 8, 7, 9});
}
