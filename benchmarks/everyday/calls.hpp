// Everyday Thrust calls, over any kind of vector.
#pragma once

#include <thrust/binary_search.h>
#include <thrust/copy.h>
#include <thrust/count.h>
#include <thrust/equal.h>
#include <thrust/extrema.h>
#include <thrust/fill.h>
#include <thrust/find.h>
#include <thrust/gather.h>
#include <thrust/inner_product.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/logical.h>
#include <thrust/mismatch.h>
#include <thrust/reduce.h>
#include <thrust/remove.h>
#include <thrust/scan.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>
#include <thrust/tabulate.h>
#include <thrust/transform.h>
#include <thrust/transform_reduce.h>
#include <thrust/unique.h>

#include <optional>

#include "../thrust_pool.hpp"
#include "table.hpp"

namespace everyday {

/// Random bits under `mask`, plus `lowest`.
struct keys {
  unsigned mask;
  int lowest;

  __host__ __device__ int operator()(std::size_t i) const {
    return static_cast<int>(bench::scramble{}(i)&mask) + lowest;
  }
};

struct quarter {
  __host__ __device__ int operator()(int i) const { return i / 4; }
};
struct halve {
  __host__ __device__ int operator()(int value) const { return value / 2; }
};
struct is_odd {
  __host__ __device__ bool operator()(int value) const { return value % 2 != 0; }
};
struct is_negative {
  __host__ __device__ bool operator()(int value) const { return value < 0; }
};
struct is_natural {
  __host__ __device__ bool operator()(int value) const { return value >= 0; }
};
struct multiply_pair {
  __host__ __device__ unsigned operator()(const cuda::std::tuple<int, int>& both) const {
    return 1U * cuda::std::get<0>(both) * cuda::std::get<1>(both);
  }
};

struct weighted_outputs {
  const int* out;
  const int* second;
  const char* bytes;

  __host__ __device__ unsigned long long operator()(std::size_t i) const {
    return (bench::scramble{}(i) | 1ULL) * (out[i] + 3ULL * second[i] + 5ULL * bytes[i]);
  }
};

template <template <class> class Vector>
struct operands {
  explicit operands(std::ptrdiff_t length) : count(length) {
    thrust::tabulate(thrust::device, any.begin(), any.end(), keys{~0U, 0});
    thrust::tabulate(thrust::device, bytes.begin(), bytes.end(), keys{127, 0});
    thrust::tabulate(thrust::device, rising.begin(), rising.end(), quarter{});
    twin = rising;
  }

  auto products() {
    return thrust::make_transform_iterator(thrust::make_zip_iterator(any.begin(), rising.begin()),
                                           multiply_pair{});
  }

  /// What lies beyond a selection made in place is unspecified.
  std::ptrdiff_t keep(typename Vector<int>::iterator end) { return valid = end - out.begin(); }

  unsigned long long checksum() {
    const weighted_outputs weigh{out.data().get(), second.data().get(), bytes_out.data().get()};
    const thrust::counting_iterator<std::size_t> first(0);
    return thrust::transform_reduce(first, first + std::exchange(valid, count), weigh, 0ULL,
                                    cuda::std::plus<unsigned long long>());
  }

  std::ptrdiff_t count;
  std::ptrdiff_t valid = count;
  Vector<int> any = Vector<int>(count);
  Vector<int> rising = Vector<int>(count);
  Vector<int> twin;
  Vector<int> out = Vector<int>(count);
  Vector<int> second = Vector<int>(count);
  Vector<char> bytes = Vector<char>(count);
  Vector<char> bytes_out = Vector<char>(count);
};

/// `IsBrief` leaves out every spelling but `thrust::device`, with no pool.
template <template <class> class Vector, bool IsBrief>
class call_timer {
 public:
  explicit call_timer(operands<Vector>& data) : data_(data) {}

  template <class Call>
  void in_each_spelling(const char* name, std::optional<keys> refill, const Call& call) {
    if constexpr (IsBrief) {
      time(name, named_device, refill, call, thrust::device);
    } else {
      in_all_spellings(name, refill, call);
    }
  }

  /// Thrust gets the policy with a pool that waits as each spelling does.
  template <class Call>
  void in_all_spellings(const char* name, std::optional<keys> refill, const Call& call) {
    const auto pooled = thrust::cuda::par(bench::thrust_scratch()).on(stream_);
    const auto time_as = [&](spelling how, [[maybe_unused]] auto... ours) {
      if constexpr (std::is_same_v<Vector<int>, gc::device_vector<int>>) {
        time(name, how, refill, call, ours...);
      } else if (how == nosync_on_stream) {
        time(name, how, refill, call,
             thrust::cuda::par_nosync(bench::thrust_scratch()).on(stream_));
      } else {
        time(name, how, refill, call,
             how <= named_device ? thrust::cuda::par(bench::thrust_scratch()) : pooled);
      }
    };
    time_as(no_policy);
    time_as(named_device, thrust::device);
    time_as(par_on_stream, thrust::cuda::par.on(stream_));
    time_as(nosync_on_stream, thrust::cuda::par_nosync.on(stream_));
    time_as(our_policy, gc::par(stream_));
    time_as(with_allocator, pooled);
    time(name, unpooled, refill, call);
  }

  template <class Call>
  void in_each_spelling(const char* name, const Call& call) {
    in_each_spelling(name, std::nullopt, call);
  }

  /// With `refill`, the call changes `out` and `second`, which are written anew before each.
  template <class Call, class... Policy>
  void time(const char* name, spelling how, std::optional<keys> refill, const Call& call,
            Policy... policy) {
    const auto prepare = [&] {
      thrust::tabulate(thrust::device, data_.out.begin(), data_.out.end(), refill.value_or(keys{}));
      thrust::sequence(thrust::device, data_.second.begin(), data_.second.end());
    };
    unsigned long long returned = 0;
    const auto run = [&] {
      if constexpr (std::is_void_v<decltype(call(policy...))>) {
        call(policy...);
      } else {
        returned = call(policy...);
      }
    };
    prepare();
    const bool is_short = data_.count <= 1 << 20;
    const bench::effort plan{is_short ? 9 : 3, is_short && !refill ? 4 : 1};
    const auto [seconds] = refill ? bench::race_after(plan, prepare, run) : bench::race(plan, run);
    times.push_back({name, how, seconds, returned + data_.checksum()});
  }

  std::vector<timing> times;

 private:
  operands<Vector>& data_;
  gc::stream stream_;
};

template <template <class> class Vector, bool IsBrief = false>
std::vector<timing> time_over(std::ptrdiff_t count) {
  operands<Vector> o(count);
  call_timer<Vector, IsBrief> timer(o);
  timer.in_each_spelling("reduce", [&](auto... policy) {
    return thrust::reduce(policy..., o.any.begin(), o.any.end());
  });
  timer.in_each_spelling("transform_reduce", [&](auto... policy) {
    return thrust::transform_reduce(policy..., o.any.begin(), o.any.end(), halve{}, 0LL,
                                    cuda::std::plus<long long>());
  });
  timer.in_each_spelling("inner_product", [&](auto... policy) {
    return thrust::inner_product(policy..., o.any.begin(), o.any.end(), o.rising.begin(), 0U);
  });
  timer.in_each_spelling("count", [&](auto... policy) {
    return thrust::count(policy..., o.any.begin(), o.any.end(), 7);
  });
  timer.in_each_spelling("count_if", [&](auto... policy) {
    return thrust::count_if(policy..., o.any.begin(), o.any.end(), is_odd{});
  });
  timer.in_each_spelling("min_element", [&](auto... policy) {
    return thrust::min_element(policy..., o.any.begin(), o.any.end()) - o.any.begin();
  });
  timer.in_each_spelling("max_element", [&](auto... policy) {
    return thrust::max_element(policy..., o.any.begin(), o.any.end()) - o.any.begin();
  });
  timer.in_each_spelling("minmax_element", [&](auto... policy) {
    return thrust::minmax_element(policy..., o.any.begin(), o.any.end()).second - o.any.begin();
  });
  timer.in_each_spelling("reduce over a zip", [&](auto... policy) {
    return thrust::reduce(policy..., o.products(), o.products() + o.count, 0U);
  });
  timer.in_each_spelling("count of bytes", [&](auto... policy) {
    return thrust::count(policy..., o.bytes.begin(), o.bytes.end(), 7);
  });
  timer.in_each_spelling("find", [&](auto... policy) {
    return thrust::find(policy..., o.rising.begin(), o.rising.end(), -1) - o.rising.begin();
  });
  timer.in_each_spelling("find at the start", [&](auto... policy) {
    return thrust::find(policy..., o.rising.begin(), o.rising.end(), 2) - o.rising.begin();
  });
  timer.in_each_spelling("find_if", [&](auto... policy) {
    return thrust::find_if(policy..., o.rising.begin(), o.rising.end(), is_negative{}) -
           o.rising.begin();
  });
  timer.in_each_spelling("any_of", [&](auto... policy) {
    return thrust::any_of(policy..., o.rising.begin(), o.rising.end(), is_negative{});
  });
  timer.in_each_spelling("all_of", [&](auto... policy) {
    return thrust::all_of(policy..., o.rising.begin(), o.rising.end(), is_natural{});
  });
  timer.in_each_spelling("none_of", [&](auto... policy) {
    return thrust::none_of(policy..., o.rising.begin(), o.rising.end(), is_negative{});
  });
  timer.in_each_spelling("equal", [&](auto... policy) {
    return thrust::equal(policy..., o.rising.begin(), o.rising.end(), o.twin.begin());
  });
  timer.in_each_spelling("mismatch", [&](auto... policy) {
    return thrust::mismatch(policy..., o.rising.begin(), o.rising.end(), o.twin.begin()).first -
           o.rising.begin();
  });
  timer.in_each_spelling("is_sorted", [&](auto... policy) {
    return thrust::is_sorted(policy..., o.rising.begin(), o.rising.end());
  });
  timer.in_each_spelling("lower_bound of many", [&](auto... policy) {
    return thrust::lower_bound(policy..., o.rising.begin(), o.rising.end(), o.twin.begin(),
                               o.twin.end(), o.out.begin()) -
           o.out.begin();
  });
  timer.in_each_spelling("sort", keys{~0U, 0}, [&](auto... policy) {
    return thrust::sort(policy..., o.out.begin(), o.out.end());
  });
  timer.in_each_spelling("sort of 4 bits", keys{15, 0}, [&](auto... policy) {
    return thrust::sort(policy..., o.out.begin(), o.out.end());
  });
  timer.in_each_spelling("sort of 16 bits", keys{65535, 0}, [&](auto... policy) {
    return thrust::sort(policy..., o.out.begin(), o.out.end());
  });
  timer.in_each_spelling("sort of 16 bits, signed", keys{65535, -32768}, [&](auto... policy) {
    return thrust::sort(policy..., o.out.begin(), o.out.end());
  });
  timer.in_each_spelling("sort_by_key", keys{~0U, 0}, [&](auto... policy) {
    return thrust::sort_by_key(policy..., o.out.begin(), o.out.end(), o.second.begin());
  });
  timer.in_each_spelling("sort_by_key of 10 bits", keys{1023, 0}, [&](auto... policy) {
    return thrust::sort_by_key(policy..., o.out.begin(), o.out.end(), o.second.begin());
  });
  timer.in_each_spelling("copy_if", [&](auto... policy) {
    return thrust::copy_if(policy..., o.any.begin(), o.any.end(), o.out.begin(), is_odd{}) -
           o.out.begin();
  });
  timer.in_each_spelling("copy_if by a stencil", [&](auto... policy) {
    return thrust::copy_if(policy..., o.rising.begin(), o.rising.end(), o.any.begin(),
                           o.out.begin(), is_odd{}) -
           o.out.begin();
  });
  timer.in_each_spelling("remove_if", keys{~0U, 0}, [&](auto... policy) {
    return o.keep(thrust::remove_if(policy..., o.out.begin(), o.out.end(), is_odd{}));
  });
  timer.in_each_spelling("unique", keys{1, 0}, [&](auto... policy) {
    return o.keep(thrust::unique(policy..., o.out.begin(), o.out.end()));
  });
  timer.in_each_spelling("reduce_by_key", [&](auto... policy) {
    return thrust::reduce_by_key(policy..., o.rising.begin(), o.rising.end(), o.twin.begin(),
                                 o.second.begin(), o.out.begin())
               .second -
           o.out.begin();
  });
  timer.in_each_spelling("inclusive_scan", [&](auto... policy) {
    return thrust::inclusive_scan(policy..., o.any.begin(), o.any.end(), o.out.begin(),
                                  cuda::std::bit_xor<int>()) -
           o.out.begin();
  });
  timer.in_each_spelling("transform", [&](auto... policy) {
    return thrust::transform(policy..., o.any.begin(), o.any.end(), o.out.begin(), halve{}) -
           o.out.begin();
  });
  timer.in_each_spelling("transform of bytes", [&](auto... policy) {
    return thrust::transform(policy..., o.bytes.begin(), o.bytes.end(), o.bytes_out.begin(),
                             halve{}) -
           o.bytes_out.begin();
  });
  timer.in_each_spelling("fill", [&](auto... policy) {
    return thrust::fill(policy..., o.out.begin(), o.out.end(), 7);
  });
  timer.in_each_spelling("fill of bytes", [&](auto... policy) {
    return thrust::fill(policy..., o.bytes_out.begin(), o.bytes_out.end(), 7);
  });
  timer.in_each_spelling("sequence", [&](auto... policy) {
    return thrust::sequence(policy..., o.out.begin(), o.out.end());
  });
  timer.in_each_spelling("copy", [&](auto... policy) {
    return thrust::copy(policy..., o.any.begin(), o.any.end(), o.out.begin()) - o.out.begin();
  });
  timer.in_each_spelling("gather", [&](auto... policy) {
    return thrust::gather(policy..., o.rising.begin(), o.rising.end(), o.any.begin(),
                          o.out.begin()) -
           o.out.begin();
  });

  std::vector<int> host(count);
  timer.time("copy to a std::vector", no_policy, {}, [&] {
    thrust::copy(o.any.cbegin(), o.any.cend(), host.begin());
    return host.back();
  });
  timer.time("copy from a std::vector", no_policy, {},
             [&] { thrust::copy(host.begin(), host.end(), o.out.data()); });
  thrust::host_vector<int> thrusts_host(count);
  timer.time("host_vector = v", no_policy, {}, [&] { return (thrusts_host = o.any).back(); });
  const Vector<cuda::std::tuple<int, float>> tuples(count / 16, {1, 2.F});
  const auto same_tuples = tuples;  // NOLINT(performance-unnecessary-copy-initialization)
  timer.time("== on n / 16 tuples", no_policy, {}, [&] { return tuples == same_tuples; });
  thrust::device_vector<int> thrusts_device(count);
  timer.time("device_vector = v", no_policy, {}, [&] { return (thrusts_device = o.any).size(); });
  return timer.times;
}

}  // namespace everyday
