// Elements whose constructors and assignments throw. Those in GPU memory run in kernels and cannot.
#include <set>

#include "support/faults.hpp"

namespace {

/// Knows each live object by its address, so that a leak or a second destruction shows.
class fragile {
 public:
  fragile(int value = 0) : value_(value) { enter(); }
  fragile(const fragile& other) : fragile(static_cast<int>(other)) {}
  fragile& operator=(const fragile& other) {  // NOLINT(*-self-assignment)
    step();
    value_ = static_cast<int>(other);
    return *this;
  }
  ~fragile() { CHECK(alive.erase(this) == 1); }

  explicit operator int() const {
    CHECK(alive.count(this) == 1);
    return value_;
  }

  static test::fault fault() {
    return {"a failing element", [](std::size_t k) { steps_left = static_cast<long>(k) + 1; },
            [] { return std::exchange(steps_left, -1) <= 0; }, [] { return alive.size(); }, true};
  }

 private:
  static void step() {
    if (steps_left <= 0) return;
    if (--steps_left == 0) throw std::runtime_error("fragile");
  }
  void enter() {
    step();
    CHECK(alive.insert(this).second);
  }

  static inline std::set<const fragile*> alive;
  static inline long steps_left = -1;
  int value_;
};

}  // namespace

TEST_CASE("vectors survive an element's failure at every step") {
  test::fail_vector_operations<gc::host_vector<fragile>>(fragile::fault());
  test::fail_vector_operations<gc::pinned_vector<fragile>>(fragile::fault());
#if GPUCONTAINERS_CUDA_BACKEND
  test::fail_vector_operations<gc::universal_vector<fragile>>(fragile::fault());
#else
  test::fail_vector_operations<gc::device_vector<fragile>>(fragile::fault());
#endif
}

TEST_CASE("matrices survive an element's failure at every step") {
  test::fail_matrix_operations<gc::pitched_matrix<fragile, gc::pinned_allocator<fragile>>>(
      fragile::fault());
}
