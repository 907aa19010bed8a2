// copy, fill, to_device, to_host and the batch inserter, from a host compiler.
#include <algorithm>
#include <list>

#include "algorithm/every_space.hpp"
#include "support/slow_work.hpp"

using test::ints;

TEST_CASE("copy works between any two kinds of memory, whole or in part") {
  const gc::stream stream(gc::non_blocking);
  test::for_each_space({1, 2, 3, 4}, [&](const auto& from) {
    test::for_each_space({0, 0, 0, 0}, [&](auto& to) {
      gc::copy(from, to);
      CHECK(gc::to_host(to) == ints{1, 2, 3, 4});
      gc::copy(stream, test::part(from, 2, 2), test::part(to, 1, 2));
      CHECK(gc::to_host(to) == ints{1, 3, 4, 4});
    });
  });
}

TEST_CASE("fill works in any kind of memory, whole or in part") {
  const gc::stream stream(gc::non_blocking);
  test::for_each_space({1, 2, 3}, [&](auto& to) {
    gc::fill(to, 0x01020304);
    gc::fill(stream, test::part(to, 1, 1), 7);
    CHECK(gc::to_host(stream, to) == ints{0x01020304, 7, 0x01020304});
  });
}

TEST_CASE("standard ranges and other element types take part") {
  const std::list<short> list{1, 2, 3};
  gc::device_vector<double> v(3);
  gc::copy(list, v);
  std::list<float> back(3);
  gc::copy(v, back);
  CHECK(back == std::list<float>{1, 2, 3});
  int array[3] = {};
  gc::copy(gc::to_device(list), array);
  CHECK(array[2] == 3);
  CHECK(gc::to_host(list) == std::vector<short>{1, 2, 3});
}

TEST_CASE("sizes that differ and partial overlaps are errors that change nothing") {
  gc::device_vector<int> v{1, 2, 3};
  CHECK(test::message_of<std::invalid_argument>([&] {
          gc::copy(ints{1, 2}, v);
        }) == "gpucontainers: the source has 2 elements but the destination has 3");
  CHECK_THROWS_AS(gc::copy(v.view().first(2), v.view().last(2)), std::invalid_argument);
  gc::copy(v, v);
  gc::copy(ints{}, v.view().first(0));
  CHECK(test::values(v) == ints{1, 2, 3});
}

TEST_CASE("a call without a stream takes the destination's, or blocks") {
  const gc::stream stream(gc::non_blocking);
  gc::device_vector<int> ordered(stream, 4);
  gc::pinned_vector<int> blocking(4, 1);
  test::hold(stream);
  gc::copy(blocking, ordered);
  gc::fill(ordered.view().last(1), 2);
  CHECK(test::is_still_held(stream));
  gc::copy(ordered, blocking);
  CHECK(blocking[0] + blocking[3] == 3);
}

TEST_CASE("a call on a third stream is ordered both ways with both ranges") {
  const gc::stream streams[] = {gc::stream(gc::non_blocking), gc::stream(gc::non_blocking),
                                gc::stream(gc::non_blocking)};
  gc::device_vector<int> from(streams[0], 4);
  gc::device_vector<int> to(streams[1], 4);
  test::fill_late(streams[0], from.data().get(), 4, 1);
  gc::copy(streams[2], from, to);
  CHECK(to[0] == 1);
  test::fill_late(streams[1], to.data().get(), 4, 2);
  gc::copy(streams[2], from, to);
  CHECK(to[0] == 1);
  gc::fill(from, 3);
  test::hold(streams[2]);
  gc::copy(streams[2], from, to);
  gc::fill(from, 4);
  CHECK(to[0] == 3);
}

TEST_CASE("the batch inserter appends everything, in order") {
  const ints source = test::iota(200'003);
  gc::device_vector<int> v{-1};
  std::copy(source.begin(), source.end(), gc::batch_inserter(v));
  CHECK(v.size() == source.size() + 1);
  CHECK((gc::to_host(v.view().subspan(1)) == source));

  gc::device_vector<bool> flags;
  gc::batch_inserter out(flags);
  *out++ = true;
  out.flush();
  CHECK(flags == std::vector<bool>{true});
}

TEST_CASE("the batch inserter reports a full vector at the value that does not fit") {
  struct small_allocator : gc::device_allocator<int> {
    [[nodiscard]] static std::size_t max_size() { return 1500; }
  };
  gc::device_vector<int, small_allocator> v;
  int accepted = 0;
  const auto fill = [&] {
    for (gc::batch_inserter out(v);; ++accepted) out = accepted;
  };
  CHECK_THROWS_AS(fill(), std::length_error);
  CHECK(accepted == 1500);
  CHECK((test::values(v) == test::iota(1500)));
}
