#include <thrust/tabulate.h>

#include "no_edit/heat.hpp"
#include "no_edit/sparse_library.hpp"

namespace {

/// Each node has two links, and each link adds four entries.
constexpr int entries_per_node = 8;

struct link_entry {
  int node_count;

  __host__ __device__ cuda::std::tuple<int, int, double> operator()(int entry) const {
    const int node = entry / entries_per_node;
    const int other = (node + (entry / 4 % 2 == 0 ? 1 : 97)) % node_count;
    const int row = entry % 2 == 0 ? node : other;
    const int column = entry / 2 % 2 == 0 ? node : other;
    return {row, column, row == column ? 1.01 : -1.0};
  }
};

struct source {
  __host__ __device__ double operator()(int node) const { return node % 101 == 0 ? 1.0 : 0.0; }
};

}  // namespace

double solve_heat(int entry_count) {
  sparse::device_system system;
  sparse::coo_matrix a;
  a.size = entry_count / entries_per_node;
  a.rows.resize(entry_count);
  a.columns.resize(entry_count);
  a.values.resize(entry_count);
  const auto entries =
      thrust::make_zip_iterator(a.rows.begin(), a.columns.begin(), a.values.begin());
  thrust::tabulate(entries, entries + entry_count, link_entry{a.size});
  sparse::assemble(system, a);

  thrust::device_vector<double> b(a.size);
  thrust::device_vector<double> x(a.size);
  thrust::tabulate(b.begin(), b.end(), source{});
  sparse::solve(system, a, x, b, 20);
  return sparse::dot(system, x, x);
}
