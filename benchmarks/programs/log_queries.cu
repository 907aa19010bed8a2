// Many small searches and selections, each over one window of a log of response times.
#include <thrust/copy.h>
#include <thrust/extrema.h>
#include <thrust/find.h>
#include <thrust/logical.h>
#include <thrust/reduce.h>
#include <thrust/remove.h>
#include <thrust/tabulate.h>

#include "contest.hpp"

namespace {

using programs::answer;
using programs::temporary;

struct log_queries {
  static constexpr const char* name = "log queries";
  static constexpr int windows = 32;
  using input = programs::problem_size;

  struct random_time {
    __host__ __device__ int operator()(std::size_t entry) const {
      return static_cast<int>(bench::scramble{}(entry) % 100'000);
    }
  };

  struct is_over {
    int limit;
    __host__ __device__ bool operator()(int time) const { return time > limit; }
  };

  template <template <class> class Vector, bool Hoists, class... Stream, class... Policy>
  static answer run(const input& size, Stream... stream, Policy... policy) {
    Vector<int> times(stream..., size.count);
    thrust::tabulate(policy..., times.begin(), times.end(), random_time{});
    const int length = size.count / windows;
    temporary<Vector<int>, Hoists> lists(length);

    answer result;
    const auto note = [&](auto value) { result.push_back(static_cast<double>(value)); };
    for (auto first = times.begin(); first != times.end(); first += length) {
      const auto last = first + length;
      note(thrust::any_of(policy..., first, last, is_over{99'990}));
      note(thrust::find_if(policy..., first, last, is_over{99'000}) - first);
      note(thrust::max_element(policy..., first, last) - first);
      auto&& slow = lists.make(stream..., length);
      auto end = thrust::copy_if(policy..., first, last, slow.begin(), is_over{90'000});
      end = thrust::remove_if(policy..., slow.begin(), end, is_over{99'000});
      note(thrust::reduce(policy..., slow.begin(), end, 0LL));
    }
    return result;
  }
};

const programs::entry entry = programs::entry_for<log_queries>(programs::style::other);

}  // namespace
