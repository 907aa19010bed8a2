#include <thrust/device_vector.h>
#include <thrust/iterator/counting_iterator.h>

#include <deque>
#include <forward_list>
#include <iterator>
#include <list>
#include <sstream>

#include "support/test.hpp"

using vector = gc::device_vector<int>;
using test::ints;
using test::values;

static_assert(std::is_nothrow_default_constructible_v<vector>);
static_assert(std::is_nothrow_move_constructible_v<vector>);
static_assert(std::is_nothrow_move_assignable_v<vector>);
static_assert(std::is_nothrow_swappable_v<vector>);
static_assert(!std::is_convertible_v<std::size_t, vector>);
// A literal zero fits a pointer, although an int does not.
static_assert(sizeof(gc::device_vector<int*>(3, 0)) != 0);  // NOLINT(modernize-use-nullptr)
static_assert(!std::is_convertible_v<gc::stream_ref, vector>);
static_assert(!std::is_constructible_v<vector, std::vector<std::string>>);
static_assert(std::is_same_v<decltype(std::declval<vector&>() = ints()), vector&>);
static_assert(std::is_same_v<decltype(gc::device_vector{1, 2}), vector>);
static_assert(std::is_same_v<decltype(gc::device_vector(2, 1.0)), gc::device_vector<double>>);
static_assert(std::is_same_v<decltype(gc::device_vector(ints())), vector>);
static_assert(std::is_same_v<decltype(gc::device_vector(ints().begin(), ints().end())), vector>);

TEST_CASE("every constructor has a blocking and a stream-ordered form") {
  const gc::stream stream;
  const ints source{1, 2, 3};
  const auto check_both = [&](const ints& expected, const auto&... arguments) {
    const vector blocking(arguments...);
    const vector ordered(stream, arguments..., gc::device_allocator<int>());
    CHECK(values(blocking) == expected);
    CHECK(values(ordered) == expected);
    CHECK(ordered.capacity() == expected.size());
    CHECK_FALSE(blocking.is_stream_ordered());
    CHECK(ordered.stream() == stream.get());
  };
  check_both({});
  check_both({0, 0}, 2U);
  check_both({7, 7}, 2U, 7);
  check_both(source, source.begin(), source.end());
  check_both(source, std::initializer_list<int>{1, 2, 3});
  check_both(source, source);
  check_both(source, std::vector<char>{1, 2, 3});
  check_both(source, gc::device_vector<short>{1, 2, 3});
  check_both(source, vector{1, 2, 3});
  CHECK(vector(stream, 5, gc::no_init).size() == 5);
  CHECK(vector(5, gc::default_init).size() == 5);
}

TEST_CASE("integers are a count and a value, and zero is not a stream") {
  CHECK(values(vector(3, 4)) == ints{4, 4, 4});
  CHECK(values(vector{3, 4}) == ints{3, 4});
  CHECK(vector(0).empty());
  CHECK(gc::device_vector<float>(0, std::size_t{5}).empty());
  vector v;
  v.assign(2, 5);
  v.insert(v.end(), 1, 6);
  v.resize(4, {});
  CHECK(values(v) == ints{5, 5, 6, 0});
}

TEST_CASE("recycled memory is zeroed, unless no_init says otherwise") {
  vector v(100, 7);
  v.clear();
  v.resize(50, gc::no_init);
  v.resize(60, gc::default_init);
  v.resize(100);
  CHECK(v[59] == 7);
  CHECK(v[60] == 0);
  v = vector();
  CHECK(values(vector(100)) == ints(100, 0));
}

#if THRUST_VERSION >= 300100
TEST_CASE("Thrust's and libcu++'s tags are accepted") {
  vector v(2, thrust::no_init);
  v.resize(3, cuda::no_init);
  v.resize(4, thrust::default_init);
  CHECK(v.size() == 4);
}
#endif

TEST_CASE("any host range is a source") {
  const ints expected{1, 2, 3};
  const std::list<int> list{1, 2, 3};
  const std::forward_list<char> forward{1, 2, 3};
  const std::deque<int> deque{3, 2, 1};
  const int array[] = {1, 2, 3};
  std::istringstream text("1 2 3");
  const thrust::counting_iterator<int> counting(1);
  CHECK(values(vector(list.begin(), list.end())) == expected);
  CHECK(values(vector(forward.begin(), forward.end())) == expected);
  CHECK(values(vector(deque.rbegin(), deque.rend())) == expected);
  CHECK(values(vector(std::istream_iterator<int>(text), std::istream_iterator<int>())) == expected);
  CHECK(values(vector(counting, counting + 3)) == expected);

  vector v;
  v.assign_range(array);
  v.append_range(list);
  CHECK(*v.insert_range(v.begin() + 1, deque) == 3);
  CHECK(values(v) == ints{1, 3, 2, 1, 2, 3, 1, 2, 3});
}

TEST_CASE("ranges longer than a chunk arrive whole") {
  const std::size_t count = gc::detail::chunk_elements<long long> + 5;
  const ints source = test::iota(count);
  const gc::device_vector<long long> widened(source.rbegin(), source.rend());
  const vector back(widened.rbegin(), widened.rend());
  CHECK((values(back) == source));
  CHECK(back == source);
  CHECK(back != widened);
}

TEST_CASE("vectors of bool convert with the packed std::vector<bool>") {
  const std::vector<bool> packed{true, false, true};
  const gc::device_vector<bool> v = packed;
  const std::vector<bool> back = v;
  CHECK(back == packed);
  CHECK(v == packed);
}

TEST_CASE("a vector converts to std::vector in every form of initialisation") {
  const vector v{1, 2};
  const ints copied = v;
  const std::vector<long> direct(v);
  ints assigned;
  assigned = v;
  CHECK(copied == ints{1, 2});
  CHECK(direct == std::vector<long>{1, 2});
  CHECK(assigned == copied);
}

TEST_CASE("moves take the memory, and a move to itself keeps it") {
  vector v{1, 2};
  const auto memory = v.data();
  vector moved(std::move(v));
  CHECK(v.empty());  // NOLINT(bugprone-use-after-move)
  v = std::move(moved);
  vector& same = v;
  v = std::move(same);
  v = same;  // NOLINT(bugprone-use-after-move)
  vector with_allocator(std::move(v), gc::device_allocator<int>());
  CHECK(v.empty());  // NOLINT(bugprone-use-after-move)
  CHECK(with_allocator.data() == memory);
  CHECK(values(with_allocator) == ints{1, 2});
}

TEST_CASE("capacity is exact where it is asked for") {
  vector v{1, 2, 3};
  v.reserve(1001);
  CHECK(test::pool_bytes_in_use() == 1001 * sizeof(int));
  v.shrink_to_fit();
  CHECK(test::pool_bytes_in_use() == 3 * sizeof(int));
  CHECK(test::pool_peak_of([&] { v.shrink_to_fit(); }) == 0);
  v.push_back(4);
  CHECK(v.capacity() == 6);
  v.clear();
  v.shrink_to_fit();
  CHECK(v.data() == nullptr);
}

TEST_CASE("shifting a long tail takes bounded scratch memory") {
  const std::size_t chunk = gc::detail::chunk_elements<int>;
  ints expected = test::iota(5 * chunk);
  vector v = expected;
  for (const std::size_t distance : {std::size_t{1}, chunk + 3}) {
    const auto edit = [&](auto& sequence) {
      sequence.erase(sequence.begin() + 1, sequence.begin() + 1 + static_cast<long>(distance));
      sequence.insert(sequence.begin() + 2, distance, -1);
    };
    edit(expected);
    CHECK(test::pool_peak_of([&] { edit(v); }) <= 2 * chunk * sizeof(int));
    CHECK((values(v) == expected));
  }
}

TEST_CASE("accessors and free functions") {
  vector v{1, 2, 3};
  CHECK(v.front() == 1);
  CHECK(v.at(1) == 2);
  CHECK(v.emplace_back(4) == 4);
  CHECK(*v.emplace(v.cbegin(), v[3]) == 4);
  CHECK(end(v) - begin(v) == 5);
  CHECK(*rbegin(v) == 4);
  CHECK(crend(v)[-2] == 1);
  CHECK(erase(v, v[0]) == 2);
  CHECK(erase_if(v, [](int value) { return value < 2; }) == 1);
  vector other{9};
  swap(v, other);
  CHECK(values(other) == ints{2, 3});
}
