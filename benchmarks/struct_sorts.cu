// Sorts of structs: by a member, and under a comparison of the user's with wide values.
#include <thrust/iterator/zip_iterator.h>
#include <thrust/sort.h>
#include <thrust/tabulate.h>

#include <cstdint>

#include "classes.hpp"
#include "thrust_pool.hpp"

namespace {

using bench::of_count;

constexpr int twelve_million = 12'000'000;

/// A key, and its place in the input in each of the other words.
template <class Key, std::size_t Bytes>
struct record {
  Key key;
  unsigned place[(Bytes - sizeof(Key)) / 4];

  __host__ __device__ bool operator==(const record& other) const {
    return key == other.key && place[0] == other.place[0];
  }

  struct random {
    __host__ __device__ record operator()(std::size_t i) const {
      const std::uint64_t bits = std::uint64_t{bench::scramble{}(~i)} << 32U | bench::scramble{}(i);
      record made{static_cast<Key>(bits), {}};
      for (unsigned& each : made.place) each = static_cast<unsigned>(i);
      return made;
    }
  };
  struct by_key {
    __host__ __device__ bool operator()(const record& a, const record& b) const {
      return a.key < b.key;
    }
  };
};

struct voxel {
  int at[3];

  struct random {
    __host__ __device__ voxel operator()(std::size_t i) const {
      const auto bits = static_cast<int>(bench::scramble{}(i) / 2);
      return {{bits % 512, bits / 512 % 512, bits / 512 / 512 % 512}};
    }
  };
  struct in_order {
    __host__ __device__ bool operator()(const voxel& a, const voxel& b) const {
      if (a.at[0] != b.at[0]) return a.at[0] < b.at[0];
      return a.at[1] != b.at[1] ? a.at[1] < b.at[1] : a.at[2] < b.at[2];
    }
  };
};

/// Thrust gets the comparison that its users write.
template <class Key, std::size_t Bytes>
void sort_by_member(const std::string& key_name, int count, double target) {
  using element = record<Key, Bytes>;
  gc::device_vector<element> v(count);
  bench::against_pooled_thrust(
      of_count("sort of " + std::to_string(Bytes) + "-byte structs by " + key_name, count), target,
      [&] { thrust::tabulate(v.begin(), v.end(), typename element::random{}); },
      [&](auto first, auto... policy) {
        if constexpr (sizeof...(policy) == 0) {
          thrust::sort(first(v), first(v) + count, gc::by(&element::key));
        } else {
          thrust::sort(policy..., first(v), first(v) + count, typename element::by_key{});
        }
        return 0;
      },
      v);
}

void sort_voxels(int count, double target) {
  gc::device_vector<voxel> keys(count);
  gc::device_vector<bench::vector3> points(count);
  gc::device_vector<bench::vector3> normals(count);
  gc::device_vector<bench::vector3> colours(count);
  const auto refill = [&] {
    thrust::tabulate(keys.begin(), keys.end(), voxel::random{});
    thrust::tabulate(points.begin(), points.end(), bench::random_vector3{});
  };
  const auto race = [&](const std::string& values, double goal, const auto& values_from) {
    const auto sort = [&](auto first, auto... policy) {
      thrust::sort_by_key(policy..., first(keys), first(keys) + count, values_from(first),
                          voxel::in_order{});
      return 0;
    };
    bench::against_pooled_thrust(of_count("sort_by_key, 12-byte keys, " + values, count), goal,
                                 refill, sort, points);
  };
  race("a zip of three 12-byte classes", target, [&](auto first) {
    return thrust::make_zip_iterator(first(points), first(normals), first(colours));
  });
  race("a 12-byte class", 0.95, [&](auto first) { return first(points); });
}

const bench::group struct_sorts("struct_sorts", [] {
  for (const int count : {200, 1 << 10, 1 << 12, 1 << 13, 1 << 14, 1 << 15, 1 << 16, 1 << 17,
                          150'000, 1 << 18, 1 << 19, 1 << 20, 1 << 22, twelve_million}) {
    const auto target = [&](double at_a_million, double at_twelve) {
      return count == 1 << 20 ? at_a_million : count == twelve_million ? at_twelve : 0.95;
    };
    sort_voxels(count, target(2.3, 2.3));
    sort_by_member<int, 32>("an int", count, target(1.8, 2.7));
    sort_by_member<int, 16>("an int", count, 0.95);
    sort_by_member<float, 8>("a float", count, 0.95);
    sort_by_member<double, 16>("a double", count, 0.95);
    sort_by_member<double, 32>("a double", count, 0.95);
  }
});

}  // namespace
