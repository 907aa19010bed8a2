// Changing a vector from the host.
#include <thrust/tabulate.h>

#include "harness.hpp"

namespace {

template <class T>
void push_back(const std::string& type) {
  static constexpr std::size_t count = 4000;
  const gc::stream stream;
  thrust::device_vector<T> theirs;
  gc::device_vector<T> blocking;
  gc::device_vector<T> ordered(stream);
  const auto push_all = [&](auto& v) {
    v.clear();
    v.shrink_to_fit();
    for (std::size_t i = 0; i < count; ++i) v.push_back(static_cast<T>(bench::scramble{}(i)));
  };
  const auto times = bench::race(
      {7, 1}, [&] { push_all(theirs); }, [&] { push_all(blocking); }, [&] { push_all(ordered); });
  bench::verify(blocking == theirs && ordered == theirs, "push_back");
  bench::report("push_back, " + type + ", blocking", "Thrust", times[0] / count, times[1] / count,
                1.4);
  bench::report("push_back, " + type + ", on a stream", "Thrust", times[0] / count,
                times[2] / count, 5);
}

void batched_appends() {
  static constexpr std::size_t count = 1'000'000;
  static constexpr std::size_t sample =
      20'000;  // Thrust would take ten seconds a round over all of them.
  const auto append = [](auto out, std::size_t length) {
    for (std::size_t i = 0; i < length; ++i) *out++ = bench::scramble{}(i);
  };
  thrust::device_vector<unsigned> theirs;
  gc::device_vector<unsigned> ours;
  const auto times = bench::race_after(
      {5, 1}, [&] { theirs = decltype(theirs)(), ours = decltype(ours)(); },
      [&] { append(std::back_inserter(theirs), sample); },
      [&] { append(gc::batch_inserter(ours), count); });
  bench::verify(ours.size() == count && ours.back() == bench::scramble{}(count - 1), "appends");
  bench::report("a million appends through batch_inserter, each", "Thrust's push_back",
                times[0] / sample, times[1] / count, 500);
}

template <class Edit>
void compare(const std::string& work, std::size_t count, int calls, const Edit& edit) {
  thrust::device_vector<unsigned> theirs(count);
  thrust::tabulate(theirs.begin(), theirs.end(), bench::scramble{});
  gc::device_vector<unsigned> ours = theirs;
  const auto times = bench::race(
      {9, calls}, [&] { edit(theirs); }, [&] { edit(ours); });
  bench::verify(ours == theirs, work);
  bench::report(work, "Thrust", times[0], times[1], bench::no_target);
}

const bench::group editing("editing", [] {
  push_back<unsigned>("unsigned");
  push_back<double>("double");
  batched_appends();
  const std::size_t large = bench::gibibyte / sizeof(unsigned);
  compare("read an element", 100, 200, [](auto& v) { bench::verify(v[5] != 0U, "a read"); });
  compare("write an element", 100, 200, [](auto& v) { v[5] = 0x01020304U; });
  compare("erase the front and insert it again, 1 GiB", large, 1, [](auto& v) {
    v.erase(v.begin());
    v.insert(v.begin(), 7U);
  });
  compare("copy and compare, 1 GiB", large, 1, [](auto& v) {
    const auto copy = v;
    bench::verify(copy == v, "a copy");
  });
});

}  // namespace
