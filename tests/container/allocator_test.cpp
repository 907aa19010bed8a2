#include <map>
#include <memory>

#include "support/slow_work.hpp"
#include "support/test.hpp"

using test::ints;
using test::values;

namespace {

/// Who owns each live block, so that a free through the wrong allocator shows.
std::map<void*, int> owners;

/// A user's allocator: plain `T*` over cudaMalloc, with state and no default constructor.
template <class T, bool Propagates>
struct tagged_allocator {
  using value_type = T;
  using propagate_on_container_copy_assignment = std::bool_constant<Propagates>;
  using propagate_on_container_move_assignment = std::bool_constant<Propagates>;
  using propagate_on_container_swap = std::bool_constant<Propagates>;

  T* allocate(std::size_t count) {
    void* const block = gc::detail::backend::try_allocate_device(count * sizeof(T));
    owners[block] = tag;
    return static_cast<T*>(block);
  }
  void deallocate(T* block, std::size_t /*count*/) {
    CHECK(owners.at(block) == tag);
    CHECK(must_be_idle.is_done());
    owners.erase(block);
    gc::detail::backend::free_device(block);
  }
  tagged_allocator select_on_container_copy_construction() const { return {tag + 100}; }
  bool operator==(const tagged_allocator& other) const { return tag == other.tag; }
  bool operator!=(const tagged_allocator& other) const { return tag != other.tag; }

  int tag;
  gc::stream_ref must_be_idle{};
};

using staying = tagged_allocator<int, false>;
using propagating = tagged_allocator<int, true>;

template <class T>
struct derived_from_std : std::allocator<T> {
  T* allocate(std::size_t count) { return gc::device_malloc<T>(count).get(); }
  void deallocate(T* block, std::size_t /*count*/) { gc::device_free(gc::device_ptr<T>(block)); }
};

/// Overrides the plain forms only, which must hide the stream forms of its base.
struct counting_allocator : gc::device_allocator<int> {
  gc::device_ptr<int> allocate(std::size_t count) {
    ++calls;
    return gc::device_allocator<int>::allocate(count);
  }
  static inline int calls = 0;
};

}  // namespace

static_assert(gc::allocator_traits<gc::device_allocator<int>>::is_stream_ordered);
static_assert(!gc::allocator_traits<gc::device_malloc_allocator<int>>::is_stream_ordered);
static_assert(gc::allocator_traits<gc::device_allocator<int>>::space == gc::memory_space::device);
static_assert(gc::allocator_traits<staying>::space == gc::memory_space::pageable);
static_assert(gc::device_vector<int, staying>::space == gc::memory_space::device);
static_assert(gc::device_vector<int, std::allocator<int>>::space == gc::memory_space::pageable);
static_assert(!std::is_nothrow_move_assignable_v<gc::device_vector<int, staying>>);
static_assert(std::is_nothrow_move_assignable_v<gc::device_vector<int, propagating>>);

TEST_CASE_TEMPLATE("allocators propagate as their traits say", A, staying, propagating) {
  using vector = gc::device_vector<int, A>;
  constexpr bool propagates = std::is_same_v<A, propagating>;
  {
    vector source({1, 2, 3}, A{1});
    CHECK(vector(source).get_allocator().tag == 101);

    vector copied({9}, A{2});
    copied = source;
    CHECK(copied.get_allocator().tag == (propagates ? 1 : 2));
    CHECK(values(copied) == ints{1, 2, 3});

    vector moved({9}, A{3});
    const auto memory = source.data();
    moved = std::move(source);
    CHECK(moved.get_allocator().tag == (propagates ? 1 : 3));
    CHECK((moved.data() == memory) == propagates);
    CHECK(source.empty());  // NOLINT(bugprone-use-after-move)

    vector elsewhere(std::move(moved), A{4});
    CHECK(values(elsewhere) == ints{1, 2, 3});
    elsewhere.assign(50, 1);
    CHECK(owners.at(elsewhere.data().get()) == 4);

    if constexpr (propagates) {
      swap(elsewhere, copied);
      CHECK(copied.get_allocator().tag == 4);
    } else {
      CHECK_THROWS_AS(swap(elsewhere, copied), std::runtime_error);
      CHECK(elsewhere.size() == 50);
    }
  }
  CHECK(owners.empty());
}

TEST_CASE("an allocator without stream forms frees only once the work is done") {
  const gc::stream stream(gc::non_blocking);
  gc::device_vector<int, staying> ordered(stream, 4, staying{1, stream});
  test::fill_late(stream, ordered.data().get(), 4, 7);
  ordered.reserve(100);
  CHECK(values(ordered) == ints(4, 7));

  const gc::device_vector<int, staying> blocking(4, staying{2, stream});
  test::hold(stream);
}

TEST_CASE("derived allocators keep their overrides") {
  const gc::stream stream;
  const gc::device_vector<int, counting_allocator> counted(stream, 3, 1);
  CHECK(counting_allocator::calls == 1);
  CHECK(values(gc::device_vector<int, derived_from_std<int>>(2, 5)) == ints{5, 5});
}
