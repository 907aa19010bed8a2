// The sum of each column of a table in host memory, grouped by its key column.
#include <thrust/copy.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>

#include <array>

#include "contest.hpp"

namespace {

using programs::answer;
using programs::temporary;

struct group_by {
  static constexpr const char* name = "group-by";

  struct input {
    explicit input(int rows) {
      std::size_t drawn = 0;
      const auto random_column = [&](unsigned bound) {
        std::vector<int> column(rows);
        for (int& cell : column) cell = static_cast<int>(bench::scramble{}(drawn++) % bound);
        return column;
      };
      keys = random_column(1000);
      for (std::vector<int>& column : columns) column = random_column(100);
    }

    std::vector<int> keys;
    std::array<std::vector<int>, 3> columns;
  };

  template <template <class> class Vector, bool Hoists, class... Stream, class... Policy>
  static answer run(const input& table, Stream... stream, Policy... policy) {
    answer result;
    const Vector<int> keys(stream..., table.keys);
    using column_temporary = temporary<Vector<int>, Hoists>;
    column_temporary new_values(keys.size());
    column_temporary new_keys(keys.size());
    column_temporary new_groups(keys.size());
    column_temporary new_sums(keys.size());
    for (const std::vector<int>& column : table.columns) {
      auto&& values = new_values.make(stream..., column);
      auto&& sorted_keys = new_keys.copy_of(keys, policy...);
      thrust::sort_by_key(policy..., sorted_keys.begin(), sorted_keys.end(), values.begin());

      auto&& groups = new_groups.make(stream..., keys.size());
      auto&& sums = new_sums.make(stream..., keys.size());
      const auto ends = thrust::reduce_by_key(policy..., sorted_keys.begin(), sorted_keys.end(),
                                              values.begin(), groups.begin(), sums.begin());
      std::vector<int> on_host(ends.second - sums.begin());
      thrust::copy(sums.begin(), ends.second, on_host.begin());
      result.insert(result.end(), on_host.begin(), on_host.end());
    }
    return result;
  }

  static answer run_on_device(const input& table, gc::stream_ref stream) {
    const gc::device_vector<int> keys(stream, table.keys);
    gc::bounded_vector<int> groups(stream, keys.size());
    std::vector<gc::bounded_vector<int>> sums;
    for (const std::vector<int>& column : table.columns) {
      gc::device_vector<int> values(stream, column);
      gc::device_vector<int> sorted_keys = keys;
      thrust::sort_by_key(values.policy(), sorted_keys.begin(), sorted_keys.end(), values.begin());
      gc::reduce_by_key_into(sorted_keys, values, groups, sums.emplace_back(stream, keys.size()));
    }
    answer result;
    for (const gc::bounded_vector<int>& each : sums) {
      const std::vector<int> on_host = gc::to_host(each);
      result.insert(result.end(), on_host.begin(), on_host.end());
    }
    return result;
  }
};

const programs::entry entry = programs::entry_for<group_by>();

}  // namespace
