// Which calls the library takes, and what it leaves to Thrust and to the user.
#include <thrust/count.h>
#include <thrust/equal.h>
#include <thrust/extrema.h>
#include <thrust/find.h>
#include <thrust/for_each.h>
#include <thrust/inner_product.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/permutation_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/logical.h>
#include <thrust/remove.h>
#include <thrust/scan.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>
#include <thrust/transform_reduce.h>
#include <thrust/unique.h>

#include "support/graph.hpp"
#include "thrust_calls/support.hpp"

namespace wrappers {

/// Named as one of Thrust's algorithms, and called without a qualifier.
template <class Policy, class It>
int reduce(const Policy& /*policy*/, It /*first*/, It /*last*/) {
  return -1;
}

}  // namespace wrappers

namespace users {

struct counting_allocator {
  using value_type = char;

  char* allocate(std::ptrdiff_t bytes) {
    ++calls;
    return gc::device_malloc<char>(static_cast<std::size_t>(bytes)).get();
  }
  void deallocate(char* block, std::size_t /*bytes*/) {
    early_frees += must_be_idle.is_done() ? 0 : 1;
    gc::device_free(gc::device_ptr<char>(block));
  }

  gc::stream_ref must_be_idle;
  int calls = 0;
  int early_frees = 0;
};

struct own_system : thrust::device_execution_policy<own_system> {
  template <class It>
  friend void sort(own_system& self, It /*first*/, It /*last*/) {
    ++self.sorts;
  }

  int sorts = 0;
};

}  // namespace users

namespace {

/// Makes each served call on {3, 1, 2, 2}, and writes how many gave the right answer.
template <class Policy>
__global__ void call_each(Policy policy, gc::device_span<int> all, gc::device_span<char> bytes,
                          int* right) {
  const auto first = all.begin();
  const auto last = first + 4;
  const auto out = last;
  const test::is_above above_1{1};
  int count = 0;
  count += thrust::reduce(policy, first, last) == 8;
  count += thrust::transform_reduce(policy, first, last, cuda::std::negate<int>(), 0,
                                    cuda::std::plus<int>()) == -8;
  count += thrust::inner_product(policy, first, last, first, 0) == 18;
  count += thrust::count(policy, first, last, 2) == 2;
  count += thrust::count_if(policy, first, last, above_1) == 3;
  count += thrust::min_element(policy, first, last) == first + 1;
  count += thrust::max_element(policy, first, last) == first;
  count += thrust::minmax_element(policy, first, last).first == first + 1;
  count += thrust::find(policy, first, last, 2) == first + 2;
  count += thrust::find_if(policy, first + 1, last, above_1) == first + 2;
  count += thrust::any_of(policy, first, last, above_1);
  count += !thrust::all_of(policy, first, last, above_1);
  count += !thrust::none_of(policy, first, last, above_1);
  count += thrust::equal(policy, first, last, first);
  count += thrust::mismatch(policy, first + 2, last, first + 3).first == first + 3;
  count += thrust::copy_if(policy, first, last, out, above_1) == out + 3;
  count += thrust::reduce_by_key(policy, first, last, first, out, out + 4).first == out + 3;
  thrust::copy(policy, first, last, out);
  thrust::sort_by_key(policy, out, out + 4, out + 4);
  count += out[3] == 3;
  count += !thrust::is_sorted(policy, first, last);
  thrust::sort(policy, first, last);
  count += thrust::is_sorted(policy, first, last);
  count += thrust::unique(policy, first, last) == first + 3;
  count += thrust::remove(policy, first, first + 3, 1) == first + 2;
  thrust::fill(policy, bytes.begin(), bytes.end(), 4);
  thrust::transform(policy, bytes.begin(), bytes.end(), bytes.begin(), cuda::std::negate<int>());
  count += static_cast<signed char>(bytes[1]) == -4;
  *right = count;
}

struct increment_element {
  __host__ __device__ void operator()(int& element) const { ++element; }
};

struct add_zipped {
  template <class Pair>
  __host__ __device__ void operator()(Pair both) const {
    cuda::std::get<0>(both) += cuda::std::get<1>(both);
  }
};

#ifdef __CUDACC_RDC__
constexpr bool has_dynamic_parallelism = true;
#else
constexpr bool has_dynamic_parallelism = false;
#endif

}  // namespace

// With relocatable code Thrust launches kernels from the kernel, and cannot wait for them.
TEST_CASE("each served call works inside a kernel" * doctest::skip(has_dynamic_parallelism)) {
  const auto run = [](auto policy) {
    gc::device_vector<int> v{3, 1, 2, 2};
    v.resize(13);
    gc::device_vector<char> bytes(2);
    call_each<<<1, 1>>>(policy, v.view(), bytes.view(), v.data().get() + 12);
    return int{v[12]};
  };
  CHECK(run(thrust::device) == 23);
  CHECK(run(gc::par()) == 23);
}

TEST_CASE("a user's allocator, system and functions are still called") {
  gc::device_vector<int> v(50'000, 1);
  users::counting_allocator allocator;
  CHECK(thrust::reduce(thrust::cuda::par(allocator), v.begin(), v.end()) == 50'000);
  CHECK(allocator.calls == 1);
  thrust::inclusive_scan(thrust::cuda::par(allocator), v.begin(), v.end(), v.begin());
  CHECK((allocator.calls == 2 && v.back() == 50'000));

  // Such an allocator knows nothing of streams, so a block must be idle when it goes back.
  const gc::stream stream(gc::non_blocking);
  allocator.must_be_idle = stream;
  const auto policy = thrust::cuda::par(allocator).on(stream);
  test::hold(stream);
  CHECK(test::library_waits_in([&] { thrust::sort(policy, v.begin(), v.end()); }) >= 1);
  test::hold(stream);
  CHECK(thrust::count(thrust::cuda::par_nosync(allocator).on(stream), v.begin(), v.end(), 7) == 1);
  CHECK((allocator.calls == 4 && allocator.early_frees == 0));

  users::own_system system;
  thrust::sort(system, v.begin(), v.end());
  CHECK(system.sorts == 1);

  using wrappers::reduce;
  auto device = thrust::device;
  auto ours = v.policy();
  CHECK(reduce(device, v.begin(), v.end()) == -1);
  CHECK(reduce(ours, v.begin(), v.end()) == -1);
}

TEST_CASE("the standard's algorithms are still found without a qualifier") {
  using namespace std;
  gc::universal_vector<int> u{3, 1, 2};
  sort(u.begin(), u.end());
  CHECK(count(u.begin(), u.end(), 3) == 1);
  CHECK(find(u.begin(), u.end(), 3) == u.begin() + 2);
}

TEST_CASE("an untyped pointer is a value") {
  gc::device_vector<std::uintptr_t> words(3);
  const gc::device_span<void*> table(reinterpret_cast<void**>(words.data().get()), 3);
  void* const entry = &words;
  thrust::fill(table.begin() + 1, table.end(), entry);
  CHECK(thrust::find(table.begin(), table.end(), static_cast<const void*>(entry)) ==
        table.begin() + 1);
}

TEST_CASE("a call that is not served takes pooled scratch in every spelling") {
  gc::device_vector<int> v(5000);
  test::in_every_spelling([&](auto... policy) {
    v.assign(5000, 1);
    CHECK(test::pool_peak_of(
              [&] { thrust::inclusive_scan(policy..., v.begin(), v.end(), v.begin()); }) > 0);
    CHECK(v.back() == 5000);
  });
}

TEST_CASE("a served call fails with Thrust's exception, and spares a capture") {
  const gc::stream stream(gc::non_blocking);
  const gc::device_vector<int> v(stream, 10);
  const test::graph unharmed(stream, [&] {
    CHECK_THROWS_AS(thrust::reduce(v.policy(), v.begin(), v.end()), thrust::system_error);
  });
}

TEST_CASE("in a scope, calls with no policy over blocking containers are queued") {
  const gc::stream own;
  for (const gc::stream_ref stream : {gc::stream_ref(), gc::stream_ref(own)}) {
    for (const int n : {100, 300'000}) {
      gc::device_vector<int> v(static_cast<std::size_t>(n));
      gc::device_vector<int> places(v.size());
      gc::pitched_matrix<int> m(3, 5);
      const auto work = [&] {
        thrust::sequence(places.rbegin(), places.rend());
        thrust::fill(v.begin(), v.end(), 1);
        thrust::inclusive_scan(v.begin(), v.end(), v.begin());
        thrust::for_each_n(thrust::make_permutation_iterator(v.begin(), places.begin()), 1,
                           increment_element{});
        thrust::for_each_n(thrust::make_zip_iterator(v.begin(), thrust::counting_iterator<int>(0)),
                           n, add_zipped{});
        thrust::sort_by_key(places.begin(), places.end(), v.begin());
        thrust::for_each(m.begin(), m.end(), increment_element{});
      };
      const gc::stream_scope scope(stream);
      work();  // Loading a kernel may wait.
      {
        const test::held_stream held(stream);
        work();
        CHECK(test::is_still_held(stream));
      }
      CHECK(thrust::reduce(v.begin(), v.begin() + 1) == 2 * n);
      CHECK(m(2, 4) == 2);
    }
  }
}

TEST_CASE("in a scope, a call over any other memory or with a policy waits") {
  const gc::stream stream;
  const gc::stream elsewhere(gc::non_blocking);
  gc::device_vector<int> v(100);
  gc::device_vector<int> ordered(elsewhere, 100);
  gc::universal_vector<int> managed(100);
  thrust::device_vector<int> foreign(100);
  const gc::stream_scope scope(stream);
  const auto waits = [&](auto first, auto... policy) {
    test::hold(stream);
    thrust::for_each_n(policy..., thrust::make_zip_iterator(first, v.begin()), 100, add_zipped{});
    return stream.is_done();
  };
  CHECK(waits(ordered.begin()));
  CHECK(waits(managed.begin()));
  CHECK(
      waits(thrust::make_permutation_iterator(managed.begin(), thrust::counting_iterator<int>(0))));
  CHECK(waits(foreign.begin()));
  CHECK(waits(gc::device_ptr<int>(managed.data())));
  CHECK(waits(v.begin(), thrust::device));
  CHECK(waits(v.begin(), v.policy()));
}

TEST_CASE("a capture of a scope's stream takes in no blocking container") {
  const gc::stream stream;
  gc::device_vector<int> v(100);
  const gc::stream_scope scope(stream);
  const test::graph unharmed(stream, [&] {
    CHECK(test::is_refused([&] { v.assign(100, 1); }));
    CHECK(test::is_refused([&] { const gc::stream_scope inner(stream); }));
  });
  CHECK(v[0] == 0);
}
