// Assembles a CSR matrix from (row, column, value) triples in no order, and adds up those that
// repeat.
#include <thrust/binary_search.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>
#include <thrust/tabulate.h>

#include "contest.hpp"

namespace {

using programs::answer;

struct sparse_assembly {
  static constexpr const char* name = "sparse assembly";
  using input = programs::problem_size;

  /// An entry near the diagonal, as a mesh gives.
  struct random_entry {
    unsigned order;

    __host__ __device__ cuda::std::tuple<int, int, float> operator()(std::size_t i) const {
      const unsigned row = bench::scramble{}(2 * i) % order;
      const unsigned column = (row + bench::scramble{}(2 * i + 1) % 27) % order;
      return {static_cast<int>(row), static_cast<int>(column), static_cast<float>(i % 4)};
    }
  };

  template <template <class> class Vector, bool Hoists, class... Stream, class... Policy>
  static answer run(const input& size, Stream... stream, Policy... policy) {
    const int order = size.count / 16;
    Vector<int> rows(stream..., size.count);
    Vector<int> columns(stream..., size.count);
    Vector<float> values(stream..., size.count);
    const auto entries = thrust::make_zip_iterator(rows.begin(), columns.begin(), values.begin());
    thrust::tabulate(policy..., entries, entries + size.count,
                     random_entry{static_cast<unsigned>(order)});

    const auto places = thrust::make_zip_iterator(rows.begin(), columns.begin());
    thrust::sort_by_key(policy..., places, places + size.count, values.begin());

    Vector<int> csr_rows(stream..., size.count);
    Vector<int> csr_columns(stream..., size.count);
    Vector<float> csr_values(stream..., size.count);
    const auto ends = thrust::reduce_by_key(
        policy..., places, places + size.count, values.begin(),
        thrust::make_zip_iterator(csr_rows.begin(), csr_columns.begin()), csr_values.begin());
    const auto stored = ends.second - csr_values.begin();

    Vector<int> offsets(stream..., order + 1);
    const thrust::counting_iterator<int> row_numbers(0);
    thrust::lower_bound(policy..., csr_rows.begin(), csr_rows.begin() + stored, row_numbers,
                        row_numbers + order + 1, offsets.begin());
    const double total = thrust::reduce(policy..., csr_values.begin(), ends.second, 0.0);
    const int middle_offset = offsets[order / 2];
    return {static_cast<double>(stored), total, static_cast<double>(middle_offset)};
  }
};

const programs::entry entry = programs::entry_for<sparse_assembly>(programs::style::sorting);

}  // namespace
