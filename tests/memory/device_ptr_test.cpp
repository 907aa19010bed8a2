#include <thrust/iterator/transform_iterator.h>
#include <thrust/type_traits/is_trivially_relocatable.h>

#if THRUST_VERSION >= 300000
#include <thrust/type_traits/unwrap_contiguous_iterator.h>
#endif

#include <sstream>
#include <type_traits>

#include "support/test.hpp"

namespace {

using pointer = gc::device_ptr<int>;
using iterator = gc::device_vector<int>::iterator;

struct base {
  int first;
};
struct derived : base {
  int second;
};

// What Thrust reads to pick its fast paths. On the serial host back end the host and the device
// are one system, so only the other builds can show a mistake here.
template <class It>
constexpr bool takes_fast_paths() {
  using system = typename thrust::iterator_system<It>::type;
  using reversed = typename thrust::iterator_system<thrust::reverse_iterator<It>>::type;
  using transformed = typename thrust::iterator_system<
      thrust::transform_iterator<cuda::std::negate<int>, It>>::type;
  using element = std::remove_pointer_t<decltype(std::declval<It>().operator->())>;
  static_assert(std::is_same_v<system, gc::detail::pooled_system>);
  static_assert(std::is_convertible_v<system, thrust::device_system_tag>);
  static_assert(!test::on_gpu || !std::is_convertible_v<system, thrust::host_system_tag>);
  static_assert(std::is_convertible_v<reversed, thrust::device_system_tag>);
  static_assert(std::is_convertible_v<transformed, thrust::device_system_tag>);
  static_assert(std::is_same_v<typename std::iterator_traits<It>::iterator_category,
                               thrust::device_ptr<int>::iterator_category>);
  static_assert(thrust::is_contiguous_iterator_v<It>);
  static_assert(!thrust::is_contiguous_iterator_v<thrust::reverse_iterator<It>>);
  static_assert(std::is_same_v<thrust::try_unwrap_contiguous_iterator_t<It>, element*>);
  static_assert(std::is_same_v<decltype(thrust::raw_reference_cast(*It())), element&>);
#if THRUST_VERSION < 300300
  static_assert(thrust::is_indirectly_trivially_relocatable_to<It, int*>::value);
#endif
  return std::is_trivially_copyable_v<It>;
}

}  // namespace

static_assert(takes_fast_paths<pointer>());
static_assert(takes_fast_paths<gc::device_ptr<const int>>());
static_assert(takes_fast_paths<iterator>());
static_assert(takes_fast_paths<gc::device_vector<int>::const_iterator>());

static_assert(sizeof(pointer) == sizeof(int*));
static_assert(!std::is_convertible_v<int*, pointer> && !std::is_convertible_v<pointer, int*>);
static_assert(!std::is_convertible_v<int*, iterator>);
static_assert(std::is_convertible_v<pointer, gc::device_ptr<const void>>);
static_assert(std::is_convertible_v<gc::device_ptr<derived>, gc::device_ptr<base>>);
static_assert(!std::is_convertible_v<gc::device_ptr<derived>, gc::device_vector<base>::iterator>);
static_assert(!std::is_constructible_v<pointer, gc::device_ptr<const int>>);
static_assert(!std::is_constructible_v<pointer, gc::device_ptr<float>>);
static_assert(!std::is_convertible_v<gc::device_ptr<void>, pointer>);
static_assert(std::is_convertible_v<gc::universal_ptr<int>, pointer>);
static_assert(!std::is_constructible_v<gc::universal_ptr<int>, pointer>);

TEST_CASE("the arrow works through a reverse iterator") {
  gc::universal_vector<base> shared{{1}, {2}};
  CHECK(std::make_reverse_iterator(shared.end())->first == 2);
  CHECK(std::make_reverse_iterator(shared.data() + 1)->first == 1);
  gc::device_vector<int> v(2);
  CHECK(std::make_reverse_iterator(v.end()).operator->() == v.data().get() + 1);
  CHECK(std::make_reverse_iterator(v.data() + 1).operator->() == v.data().get());
}

TEST_CASE("a pointer steps and compares like a raw one") {
  gc::device_vector<int> v{10, 11, 12, 13};
  const pointer first = v.data();
  pointer at = first;
  CHECK(*at++ == 10);
  CHECK(*++at == 12);
  CHECK(*at-- == 12);
  CHECK((2 + at)[-1] == 12);
  CHECK(at - first == 1);
  CHECK(first < at);
  CHECK(gc::device_ptr<const int>(at) >= first);
  CHECK(at.operator->() == first.get() + 1);
  CHECK(&v[1] == at);
  CHECK(first != nullptr);
  CHECK(nullptr == pointer());
  at = nullptr;
  CHECK_FALSE(static_cast<bool>(at));
}

TEST_CASE("a pointer converts to and from Thrust's") {
  gc::device_vector<int> v{1, 2};
  thrust::device_ptr<int> theirs = v.data();
  const thrust::device_ptr<const void> untyped = v.data();
  const pointer ours = theirs;
  theirs = ours + 1;
  CHECK(theirs.get() == v.data().get() + 1);
  CHECK(untyped.get() == ours.get());
  CHECK((ours + 1 == theirs && theirs == ours + 1 && ours != theirs && theirs != ours));
  CHECK((ours < theirs && ours <= theirs && theirs > ours && theirs >= ours && ours == untyped));
  CHECK((theirs - ours == 1 && ours - theirs == -1));
  CHECK(thrust::raw_pointer_cast(ours) == ours.get());
  CHECK(thrust::device_pointer_cast(ours).get() == ours.get());
  CHECK(gc::device_pointer_cast(ours.get()) == device_pointer_cast(ours));
  CHECK(thrust::reinterpret_pointer_cast<gc::device_ptr<char>>(ours).get() ==
        reinterpret_cast<char*>(ours.get()));
}

TEST_CASE("an iterator wraps a pointer") {
  gc::device_vector<int> v{1, 2};
  const iterator second = v.data() + 1;
  CHECK(second == v.cbegin() + 1);
  CHECK(v.cend() - second == 1);
  CHECK(second.base() == v.data() + 1);
  CHECK(*second == 2);
}

TEST_CASE("a pointer prints its address") {
  gc::device_vector<char> v(1);
  std::ostringstream fancy;
  std::ostringstream raw;
  fancy << v.data();
  raw << static_cast<void*>(v.data().get());
  CHECK(fancy.str() == raw.str());
}

TEST_CASE("a reverse iterator mixes with Thrust's") {
  gc::device_vector<int> v{1, 2, 3};
  const thrust::reverse_iterator<iterator> theirs = v.rbegin() + 1;
  gc::device_vector<int>::const_reverse_iterator ours = theirs;
  CHECK(*ours++ == 2);
  CHECK((ours - theirs == 1 && theirs < ours && ours + 1 == v.rend()));
  CHECK(std::vector<int>(thrust::make_reverse_iterator(v.end()), v.rend()) == test::ints{3, 2, 1});
}
