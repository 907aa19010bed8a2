// Living beside Thrust's vectors, allocators and fancy iterators.
#include <thrust/device_malloc_allocator.h>
#include <thrust/execution_policy.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/permutation_iterator.h>
#include <thrust/iterator/retag.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/universal_vector.h>

#include "support/slow_work.hpp"
#include "support/test.hpp"

using test::ints;
using test::values;

namespace {

/// The usual way to get an uninitialised Thrust vector. Its copy constructor is host-only.
template <class T>
struct uninitialized_allocator : thrust::device_allocator<T> {
  uninitialized_allocator() {}  // NOLINT(modernize-use-equals-default)
  // NOLINTNEXTLINE(modernize-use-equals-default)
  uninitialized_allocator(const uninitialized_allocator& other)
      : thrust::device_allocator<T>(other) {}
  uninitialized_allocator& operator=(const uninitialized_allocator&) = default;
  GPUCONTAINERS_HOST_DEVICE void construct(T* /*element*/) {}
};

struct marking_allocator : thrust::device_malloc_allocator<int> {
  GPUCONTAINERS_HOST_DEVICE void construct(int* element) const { *element = mark; }
  GPUCONTAINERS_HOST_DEVICE void destroy(int* element) const { *element = -mark; }
  int mark = 13;
};

/// Its `reduce` only counts.
struct counting_system : thrust::device_execution_policy<counting_system> {
  template <class Iterator>
  friend int reduce(counting_system& /*self*/, Iterator first, Iterator last) {
    return static_cast<int>(last - first);
  }
};

struct counts_assignments {
  GPUCONTAINERS_HOST_DEVICE counts_assignments(int value = 0) : number(value) {}
  GPUCONTAINERS_HOST_DEVICE counts_assignments(const counts_assignments& other)
      : number(other.number) {}
  counts_assignments& operator=(const counts_assignments&) = default;
  GPUCONTAINERS_HOST_DEVICE counts_assignments& operator=(int value) {
    number = value;
    ++assignments;
    return *this;
  }

  int number;
  int assignments = 0;
};

struct is_negative {
  GPUCONTAINERS_HOST_DEVICE bool operator()(int value) const { return value < 0; }
};

}  // namespace

TEST_CASE_TEMPLATE("ours converts and compares with", Theirs, thrust::device_vector<int>,
                   thrust::device_vector<long>, thrust::host_vector<int>,
                   thrust::universal_vector<int>) {
  const gc::stream stream(gc::non_blocking);
  gc::device_vector<int> ours(stream, 3);
  test::fill_late(stream, ours.data().get(), 2, 4);
  const Theirs copied = ours;
  const Theirs direct(ours);
  Theirs assigned;
  assigned = ours;
  CHECK((copied == ints{4, 4, 0}));
  CHECK((direct == ours));
  CHECK((ours == assigned));

  assigned[2] = 1;
  CHECK((ours < assigned));
  ours = assigned;
  const gc::device_vector<int> back = assigned;
  CHECK(values(ours) == ints{4, 4, 1});
  CHECK(back == ours);
}

TEST_CASE_TEMPLATE("assigning ours keeps the block of", Theirs, thrust::device_vector<int>,
                   thrust::host_vector<int>, thrust::host_vector<long>) {
  const gc::stream stream(gc::non_blocking);
  gc::device_vector<int> ours(stream, 3);
  Theirs theirs(2);
  theirs.reserve(5);
  const auto block = theirs.data();
  test::fill_late(stream, ours.data().get(), 3, 4);
  theirs = ours;
  CHECK((theirs == ints{4, 4, 4}));
  theirs = gc::pinned_vector<int>{1, 2};
  CHECK((theirs == ints{1, 2}));
  CHECK(theirs.data() == block);
}

TEST_CASE("Thrust's host vector constructs its elements from ours") {
  const gc::device_vector<int> ours{1, 2, 3};
  const thrust::host_vector<counts_assignments> made = ours;
  thrust::host_vector<counts_assignments> grown(1);
  grown = ours;
  CHECK((made[2].number == 3 && made[2].assignments == 0));
  CHECK((grown[1].number == 2 && grown[1].assignments == 0));
}

TEST_CASE("host-side vectors convert with Thrust's and serve its algorithms") {
  const thrust::device_vector<int> theirs = ints{3, 1, 2};
  gc::host_vector<int> host = theirs;
  gc::pinned_vector<int> pinned = thrust::host_vector<int>(theirs);
  gc::universal_vector<int> universal = thrust::universal_vector<int>(theirs);
  thrust::transform(universal.begin(), universal.end(), universal.begin(),
                    cuda::std::negate<int>());
  thrust::copy_n(universal.begin(), 1, pinned.begin());
  thrust::copy_n(theirs.begin() + 1, 1, host.begin());
  CHECK((thrust::device_vector<int>(pinned) == ints{-3, 1, 2}));
  CHECK((thrust::host_vector<int>(host) == ints{1, 1, 2}));
  CHECK((thrust::universal_vector<int>(universal) == universal));

  const thrust::universal_ptr<int> their_pointer = universal.data();
  const gc::universal_ptr<int> our_pointer = their_pointer;
  CHECK(our_pointer[2] == -2);
  CHECK(thrust::raw_pointer_cast(universal.data()) == &universal[0]);
}

TEST_CASE("references assign and convert across the two libraries") {
  gc::device_vector<int> ours{1, 2};
  thrust::device_vector<int> theirs{3, 4};
  ours[0] = theirs[0];
  theirs[1] = ours[1];
  const gc::device_reference<int> from_theirs = theirs[0];
  thrust::device_reference<int> from_ours(ours[1]);
  from_theirs = 5;
  from_ours = 6;
  CHECK(values(ours) == ints{3, 6});
  CHECK((theirs == ints{5, 2}));
}

TEST_CASE("iterators convert to and from those of Thrust's vector") {
  using ours = gc::device_vector<int>;
  using theirs = thrust::device_vector<int>;
  ours v{1, 2, 3};
  const theirs::iterator second = v.begin() + 1;
  const theirs::const_iterator last = v.end();
  *second = 7;
  CHECK(last - second == 2);
  const ours::iterator back = second;
  const ours::const_iterator end = last;
  CHECK(end == v.cend());
  CHECK(*back == 7);
  static_assert(!std::is_convertible_v<ours::const_iterator, theirs::iterator>);
  static_assert(!std::is_convertible_v<theirs::const_iterator, ours::iterator>);
  static_assert(!std::is_convertible_v<gc::host_vector<int>::iterator, theirs::iterator>);
  static_assert(!std::is_convertible_v<theirs::iterator, gc::host_vector<int>::iterator>);
  static_assert(!std::is_convertible_v<thrust::host_vector<int>::iterator, ours::iterator>);
}

TEST_CASE("retagging sends a call to the user's system") {
  gc::device_vector<int> v(3, 10);
  const auto reduced = [](auto first) { return thrust::reduce(first, first + 3); };
  CHECK(reduced(thrust::retag<counting_system>(v.begin())) == 3);
  CHECK(reduced(thrust::retag<counting_system>(v.data())) == 3);
  CHECK(reduced(thrust::reinterpret_tag<counting_system>(v.cbegin())) == 3);
  CHECK(reduced(thrust::retag<thrust::device_system_tag>(v.begin())) == 30);
  static_assert(
      std::is_same_v<gc::managed_allocator<int>::rebind<char>::other, gc::managed_allocator<char>>);
}

TEST_CASE_TEMPLATE("Thrust's allocators serve our vector", A, thrust::device_allocator<int>,
                   thrust::device_malloc_allocator<int>, thrust::universal_allocator<int>) {
  const gc::stream stream;
  gc::device_vector<int, A> v(stream, 2, 1);
  static_assert(std::is_same_v<decltype(v.data()), typename A::pointer>);
  v.insert(v.begin(), {2, 3});
  v.set_blocking();
  CHECK(thrust::reduce(v.begin(), v.end()) == 7);
}

TEST_CASE("our allocator serves Thrust's vector") {
  thrust::device_vector<int, gc::device_allocator<int>> v(3, 2);
  v.push_back(1);
  CHECK(test::pool_bytes_in_use() == v.capacity() * sizeof(int));
  CHECK(thrust::reduce(v.begin(), v.end()) == 7);
}

TEST_CASE("an allocator's construct and destroy run on the device, with its state") {
  gc::device_vector<int, uninitialized_allocator<int>> untouched(4, 7);
  untouched.clear();
  untouched.resize(4);
  CHECK(values(untouched) == ints(4, 7));

  marking_allocator allocator;
  allocator.mark = 21;
  gc::device_vector<int, marking_allocator> marked(2, allocator);
  marked.pop_back();
  marked.resize(2, gc::no_init);
  CHECK(values(marked) == ints{21, -21});
}

TEST_CASE("fancy ranges are sources, even over the destination") {
  const thrust::counting_iterator<int> counting(0);
  gc::device_vector<int> v(counting, counting + 3000);
  ints expected = test::iota(3000);
  v.reserve(9000);

  const gc::device_vector<int> backwards(v.rbegin(), v.rend());
  const auto permuted = thrust::make_permutation_iterator(v.begin(), backwards.begin());
  v.assign(permuted, permuted + 3000);
  std::reverse(expected.begin(), expected.end());
  CHECK((values(v) == expected));

  const auto negated = thrust::make_transform_iterator(v.begin(), cuda::std::negate<int>());
  v.insert(v.begin(), negated, negated + 2);
  CHECK(v[1] == -2998);
  CHECK(erase_if(v, is_negative{}) == 2);
  CHECK((values(v) == expected));
}

TEST_CASE("the streams under a fancy range are ordered both ways") {
  const gc::stream theirs(gc::non_blocking);
  const gc::stream ours(gc::non_blocking);
  using pair = cuda::std::tuple<int, int>;
  gc::device_vector<int> source(theirs, 4);
  const auto fancy = thrust::make_zip_iterator(
      thrust::counting_iterator<int>(0),
      thrust::make_transform_iterator(source.begin(), cuda::std::negate<int>()));
  gc::device_vector<pair> copy(ours, fancy, fancy + 4);

  test::fill_late(theirs, source.data().get(), 4, 5);
  copy.assign(fancy, fancy + 4);
  CHECK((copy[3] == pair(3, -5)));

  test::hold(ours);
  copy.assign(fancy, fancy + 4);
  source.assign(4, 6);
  CHECK((copy[3] == pair(3, -5)));
}
