#include <thrust/copy.h>
#include <thrust/count.h>
#include <thrust/find.h>
#include <thrust/remove.h>
#include <thrust/unique.h>

#include "differential/trial.hpp"

namespace {

/// The calls that take a value, and the forms that the others do not reach.
template <class Trial, class T>
void compare_other_forms(const Trial& inputs, const T& value) {
  inputs.compare("count", [&](auto r, auto... policy) {
    return thrust::count(policy..., r.a, r.a_end, value);
  });
  inputs.compare("find", [&](auto r, auto... policy) {
    return thrust::find(policy..., r.a, r.a_end, value) - r.a;
  });
  inputs.compare("find_if_not", [](auto r, auto... policy) {
    return thrust::find_if_not(policy..., r.a, r.a_end, test::is_picked<T>{}) - r.a;
  });
  inputs.compare("remove", [&](auto r, auto... policy) {
    return thrust::remove(policy..., r.a, r.a_end, value) - r.a;
  });
  inputs.compare("remove_copy", [&](auto r, auto... policy) {
    return thrust::remove_copy(policy..., r.a, r.a_end, r.out, value) - r.out;
  });
  inputs.compare("unique_copy", [](auto r, auto... policy) {
    return thrust::unique_copy(policy..., r.a, r.a_end, r.out) - r.out;
  });
  inputs.compare("copy both ways", [](auto r, auto... /*policy*/) {
    std::vector<T> on_host(static_cast<std::size_t>(r.a_end - r.a));
    thrust::copy(r.a, r.a_end, on_host.begin());
    return thrust::copy_n(on_host.begin(), on_host.size(), r.out) - r.out;
  });
}

}  // namespace

TEST_CASE("calls that take a value are Thrust's" * doctest::test_suite("Thrust copies padding")) {
  test::for_each_trial<float>(
      [](const auto& inputs, test::spread /*kind*/) { compare_other_forms(inputs, -0.F); });
}
