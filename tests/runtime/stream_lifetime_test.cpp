// Containers that outlive the `stream` that they were built on, or move together with it.
#include <algorithm>
#include <optional>

#include "support/every_container.hpp"
#include "support/slow_work.hpp"

using test::filled;
using test::starts_with;

namespace {

template <class Container>
struct lane {
  explicit lane(int number) : id(number), container(filled<Container>(number, stream)) {}

  [[nodiscard]] bool is_whole() const {
    return container.is_stream_ordered() && container.stream() == stream.get() &&
           starts_with(container, id);
  }

  int id;
  gc::stream stream;
  Container container;
};

}  // namespace

TEST_CASE_TEMPLATE("a container stays on the stream that it is stored with", C,
                   gc::device_vector<int>, test::matrix, test::mirror, gc::pinned_vector<int>) {
  std::vector<lane<C>> lanes;
  for (const int id : {5, 3, 8, 1, 9, 2}) lanes.emplace_back(id);
  const auto ids = [&] {
    test::ints found;
    for (const auto& each : lanes) found.push_back(each.is_whole() ? each.id : -1);
    return found;
  };
  lanes[0] = lane<C>(4);
  std::swap(lanes[1], lanes[2]);
  CHECK(ids() == test::ints{4, 8, 3, 1, 9, 2});
  std::sort(lanes.begin(), lanes.end(), [](const auto& a, const auto& b) { return a.id < b.id; });
  lanes.erase(lanes.begin() + 1);
  lanes.insert(lanes.begin(), lane<C>(7));
  std::rotate(lanes.begin(), lanes.begin() + 2, lanes.end());
  CHECK(ids() == test::ints{3, 4, 8, 9, 7, 1});
}

TEST_CASE("empty containers follow their streams too") {
  struct empty_lane {
    gc::stream stream;
    gc::device_vector<int> vector{stream};
    gc::device_vector<bool> flags{stream};
    gc::mirrored_vector<bool> mirror{stream};
  } a, b;
  std::swap(a, b);
  b = empty_lane();
  for (const empty_lane* each : {&a, &b}) {
    CHECK(each->vector.stream() == each->stream.get());
    CHECK(each->flags.stream() == each->stream.get());
    CHECK(each->mirror.stream() == each->stream.get());
    CHECK(each->flags.size() + each->mirror.size() == 0);
  }
}

TEST_CASE_TEMPLATE("a container keeps a local stream alive", C, EVERY_CONTAINER) {
  const auto make = [](int value) {
    const gc::stream local(gc::non_blocking);
    auto made = filled<C>(0, local);
    test::fill_late(local, test::address_of(made), test::width, value);
    return made;
  };
  std::optional<C> first = make(1);
  const gc::stream_ref retired = first->stream();
  C copy = *first;
  first.reset();
  test::grow(copy);
  CHECK(starts_with(copy, 1));

  const auto blocking = filled<C>(2);
  copy = blocking;
  CHECK(copy.stream() == retired);
  copy = filled<C>(3);
  CHECK_FALSE(copy.is_stream_ordered());
  CHECK(starts_with(copy, 3));
}

TEST_CASE("a mirror on a retired stream keeps both sides on it") {
  test::mirror mirror = [] {
    const gc::stream local(gc::non_blocking);
    return filled<test::mirror>(1, local);
  }();
  mirror = test::ints(test::width, 2);
  test::hold(mirror.stream());
  const gc::device_vector<int> uploaded(mirror.stream(), mirror.device_read().begin(),
                                        mirror.device_read().end());
  mirror.resize(100 * test::width);
  gc::fill(mirror.host_overwrite(), 3);
  CHECK(starts_with(uploaded, 2));
}

TEST_CASE_TEMPLATE("moving only the container, or only the stream, changes no binding", C,
                   gc::device_vector<int>, test::matrix, test::mirror) {
  gc::stream stream;
  const auto handle = stream.get();
  auto container = filled<C>(1, stream);
  const C out = std::move(container);
  container = filled<C>(2);
  CHECK(container.stream() == handle);
  const gc::stream elsewhere = std::move(stream);
  container = filled<C>(3);
  CHECK(container.stream() == handle);
  CHECK(starts_with(container, 3));
}

TEST_CASE("many streams are alive at once, and their records are used again") {
  for (int round = 0; round < 2; ++round) {
    std::vector<gc::device_vector<int>> vectors;
    for (int i = 0; i < 300; ++i) {
      const gc::stream local(gc::non_blocking);
      vectors.emplace_back(local, 1, i);
    }
    CHECK(vectors[0][0] + vectors[299][0] == 299);
  }
}

TEST_CASE_TEMPLATE("a stream that was only relocated keeps its containers", C,
                   gc::device_vector<int>, test::matrix, test::mirror) {
  for (const bool relocates_first : {true, false}) {
    std::vector<gc::stream> streams(2);
    auto container = filled<C>(1, streams[0]);
    auto source = filled<C>(2, streams[1]);
    if (relocates_first) streams.reserve(100);
    const C out = std::move(container);
    streams.reserve(200);
    container = std::move(source);
    CHECK(container.stream() == streams[0].get());
    CHECK(starts_with(container, 2));
  }
}

TEST_CASE("a lane is refilled however far its old stream has gone") {
  using vector_lane = lane<gc::device_vector<int>>;
  vector_lane emptied(1);
  vector_lane between = std::move(emptied);
  const vector_lane last = std::move(between);
  emptied = vector_lane(2);
  CHECK((emptied.is_whole() && last.is_whole()));
}
