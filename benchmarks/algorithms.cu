// Thrust's algorithms, with no policy, over Thrust's vector and over ours.
#include <thrust/copy.h>
#include <thrust/count.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <thrust/tabulate.h>
#include <thrust/transform.h>
#include <thrust/unique.h>

#include "harness.hpp"

namespace {

template <class Vector>
struct operands {
  explicit operands(std::size_t count) : in(count), out(count) { refill(); }
  void refill() { thrust::tabulate(in.begin(), in.end(), bench::scramble{}); }

  Vector in;
  Vector out;
  std::size_t result = 0;
};

struct halve {
  GPUCONTAINERS_HOST_DEVICE unsigned operator()(unsigned value) const { return value / 2; }
};

struct is_odd {
  GPUCONTAINERS_HOST_DEVICE bool operator()(unsigned value) const { return value % 2 != 0; }
};

template <class Run>
struct algorithm {
  const char* name;
  Run run;
  bool changes_input = false;
};
template <class Run>
algorithm(const char*, Run, bool = false) -> algorithm<Run>;

const algorithm transform{"transform", [](auto& o) {
                            thrust::transform(o.in.begin(), o.in.end(), o.out.begin(), halve{});
                          }};
const algorithm copy{"copy",
                     [](auto& o) { thrust::copy(o.in.begin(), o.in.end(), o.out.begin()); }};
const algorithm sort{"sort", [](auto& o) { thrust::sort(o.in.begin(), o.in.end()); }, true};
const algorithm reduce{"reduce",
                       [](auto& o) { o.result = thrust::reduce(o.in.begin(), o.in.end()); }};
const algorithm scan{"inclusive_scan", [](auto& o) {
                       thrust::inclusive_scan(o.in.begin(), o.in.end(), o.out.begin());
                     }};
const algorithm copy_if{
    "copy_if", [](auto& o) { thrust::copy_if(o.in.begin(), o.in.end(), o.out.begin(), is_odd{}); }};
const algorithm unique_copy{
    "unique_copy", [](auto& o) { thrust::unique_copy(o.in.begin(), o.in.end(), o.out.begin()); }};
const algorithm count_if{
    "count_if", [](auto& o) {
      o.result = static_cast<std::size_t>(thrust::count_if(o.in.begin(), o.in.end(), is_odd{}));
    }};

template <class Run>
std::array<double, 2> race(const algorithm<Run>& work, std::size_t count) {
  operands<thrust::device_vector<unsigned>> theirs(count);
  operands<gc::device_vector<unsigned>> ours(count);
  const auto refill = [&] {
    if (!work.changes_input) return;
    theirs.refill();
    ours.refill();
  };
  const bool is_brief = count <= bench::mebibyte;
  const auto times = bench::race_after(
      {is_brief ? 101 : 15, is_brief && !work.changes_input ? 10 : 1}, refill,
      [&] { work.run(theirs); }, [&] { work.run(ours); });
  work.run(theirs);
  bench::verify(ours.in == theirs.in && ours.out == theirs.out && ours.result == theirs.result,
                work.name);
  return times;
}

template <class Run>
void compare(const algorithm<Run>& work, std::size_t count, const std::string& detail,
             double target) {
  const auto [theirs, ours] = race(work, count);
  bench::report(work.name + detail, "Thrust", theirs, ours, target);
}

/// Our vectors are not small, but making one leaves the pool's small block alive.
template <class Run>
void compare_with_no_small_block(const algorithm<Run>& work, std::size_t count) {
  operands<thrust::device_vector<unsigned>> theirs(count);
  operands<gc::device_vector<unsigned>> ours(count);
  const auto times = bench::race_apart(
      {101, 10}, [&] { work.run(theirs); }, [&] { work.run(ours); });
  bench::verify(ours.out == theirs.out && ours.result == theirs.result, work.name);
  bench::report(work.name + std::string(", 2^20, no small vector alive"), "Thrust", times[0],
                times[1], 2.5);
}

/// A call that Thrust serves from `cudaMalloc`, before and after the vectors change their type.
void compare_over_thrust_pointers(std::size_t count) {
  const auto time_scan = [count](auto vector) {
    const thrust::device_ptr<unsigned> first(thrust::raw_pointer_cast(vector.data()));
    const auto last = first + static_cast<std::ptrdiff_t>(count);
    const auto scan_all = [&] { thrust::inclusive_scan(first, last, first); };
    return bench::race({101, 10}, scan_all)[0];
  };
  gc::device_pool::current().release();
  const double theirs = time_scan(thrust::device_vector<unsigned>(count));
  const gc::stream stream;
  const std::string work = "inclusive_scan over thrust::device_ptr, 2^14, ";
  bench::report(work + "blocking", "Thrust", theirs, time_scan(gc::device_vector<unsigned>(count)),
                0.95);
  gc::device_pool::current().release();
  bench::report(work + "made on a stream", "Thrust", theirs,
                time_scan(gc::device_vector<unsigned>(stream, count)), 0.95);
}

template <class Run>
void report_worst_size(const algorithm<Run>& work) {
  std::array<double, 2> worst{1, 0};
  unsigned worst_power = 0;
  for (unsigned power = 2; power <= 26; power += 3) {
    const auto times = race(work, std::size_t{1} << power);
    if (times[1] / times[0] < worst[1] / worst[0]) continue;
    worst = times;
    worst_power = power;
  }
  bench::report(std::string(work.name) + ", worst size: 2^" + std::to_string(worst_power), "Thrust",
                worst[0], worst[1], 0.9);
}

const bench::group algorithms("algorithms", [] {
  const std::size_t large = bench::gibibyte / sizeof(unsigned);
  const std::size_t medium = std::size_t{1} << 20U;
  compare(transform, large, ", 1 GiB", 0.98);
  compare(sort, large, ", 1 GiB", 0.98);
  compare(copy, large, ", 1 GiB", 0.98);
  compare(sort, medium, ", 2^20", 1.4);
  compare_with_no_small_block(reduce, medium);
  compare_with_no_small_block(scan, medium);
  compare_over_thrust_pointers(std::size_t{1} << 14U);

  // A live small block makes Thrust's own small cudaMalloc calls cheap.
  const thrust::device_vector<unsigned> small(1);
  compare(reduce, medium, ", 2^20, a small vector alive", 1.1);
  compare(scan, medium, ", 2^20, a small vector alive", 1.1);
  std::apply([](const auto&... each) { (report_worst_size(each), ...); },
             std::tie(transform, copy, sort, reduce, scan, copy_if, unique_copy, count_if));
});

}  // namespace
