// Several GPUs. With only one, these are skipped.
#include "support/every_container.hpp"
#include "support/slow_work.hpp"

using gc::detail::device_guard;
using test::filled;
using test::starts_with;

namespace {

gc::stream stream_on(int device) {
  const device_guard guard(device);
  return gc::stream(gc::non_blocking);
}

template <class Container>
Container made_on(int device, int value) {
  const device_guard guard(device);
  return filled<Container>(value);
}

template <class Container>
int device_of(Container& container) {
  return gc::detail::backend::device_of_memory(test::address_of(container));
}

int current_device() { return gc::detail::backend::current_device(); }

std::size_t bytes_on(int device) { return gc::device_pool::of(device).statistics().in_use; }

}  // namespace

TEST_CASE_TEMPLATE("a container stays on its device while another is current", C,
                   DEVICE_CONTAINERS) {
  const gc::stream stream = stream_on(1);
  for (const bool is_ordered : {false, true}) {
    auto container = is_ordered ? filled<C>(1, stream) : made_on<C>(1, 1);
    test::grow(container);
    CHECK(device_of(container) == 1);
    CHECK(starts_with(container, 1));
    CHECK(bytes_on(0) == 0);
  }
  CHECK(current_device() == 0);
  CHECK(bytes_on(1) == 0);
}

TEST_CASE_TEMPLATE("copies cross between devices, ordered both ways", C, DEVICE_CONTAINERS) {
  const gc::stream here = stream_on(0);
  const gc::stream there = stream_on(1);
  auto copy = filled<C>(0, here);
  {
    auto source = filled<C>(0, there);
    int* const address = test::address_of(source);
    (device_guard(1), test::fill_late(there, address, test::width, 1));
    test::hold(here);
    copy = source;
  }
  CHECK(copy.stream() == here.get());
  CHECK(device_of(copy) == 0);
  CHECK(starts_with(copy, 1));

  const auto far = made_on<C>(1, 2);
  C near = far;
  CHECK(device_of(near) == 0);
  CHECK(starts_with(near, 2));
  C sent(there, near);
  CHECK(device_of(sent) == 1);
  CHECK(starts_with(sent, 2));
  auto stays = made_on<C>(1, 3);
  stays = copy;
  CHECK(device_of(stays) == 1);
  CHECK(starts_with(stays, 1));
  CHECK(current_device() == 0);
}

TEST_CASE_TEMPLATE("a move keeps the elements where they are", C, DEVICE_CONTAINERS) {
  const gc::stream here = stream_on(0);
  const gc::stream there = stream_on(1);
  auto container = filled<C>(1, there);
  CHECK_THROWS_AS(container.set_stream(here), std::invalid_argument);
  C taker(here);
  taker = std::move(container);
  CHECK(taker.stream() == there.get());
  CHECK(starts_with(taker, 1));
}

TEST_CASE("views and elements are copied between devices") {
  test::matrix near{{1, 2, 3}, {4, 5, 6}};
  auto far = (device_guard(1), test::matrix(3, 3));
  gc::copy(near.block(0, 1, 2, 2), far.block(1, 0, 2, 2));
  far(0, 0) = near(1, 0);
  CHECK(gc::to_host(far) == test::ints{4, 0, 0, 2, 3, 0, 5, 6, 0});
  CHECK(far.block(1, 0, 2, 2) == near.block(0, 1, 2, 2));
}

TEST_CASE("pinned memory is freed only once every device is done with it") {
  const gc::stream there = stream_on(1);
  gc::device_vector<int> result(there, test::width);
  {
    auto source = filled<gc::pinned_vector<int>>(4);
    (device_guard(1), test::copy_late(there, result.data().get(), source.data(), test::width));
  }
  CHECK(starts_with(filled<gc::pinned_vector<int>>(5), 5));
  CHECK(starts_with(result, 4));
}

// Last, since a grant is for good.
TEST_CASE("work that would fault on another GPU's memory is refused until access is granted") {
  const gc::stream here = stream_on(0);
  auto far = made_on<gc::device_vector<int>>(1, 1);
  CHECK(test::contains(test::message_of<std::invalid_argument>([&] { gc::fill(here, far, 2); }),
                       "call device_pool::of(1).grant_access(0)"));
  CHECK(starts_with(far, 1));
  CHECK_THROWS_AS(gc::device_pool::of(1).grant_access(1000), std::out_of_range);
  if (!gc::detail::backend::can_access_peer(0, 1)) {
    CHECK_THROWS_AS(gc::device_pool::of(1).grant_access(0), std::invalid_argument);
    return;
  }
  auto mapped = made_on<test::virtual_vector>(1, 1);
  gc::device_pool::of(1).grant_access(0);
  gc::device_pool::of(1).grant_access(0);
  mapped.resize(std::size_t{1} << 20U);
  gc::fill(here, mapped.view().first(1), 2);
  gc::fill(here, mapped.view().last(1), 3);
  CHECK(mapped.front() + mapped.back() == 5);
  CHECK(gc::device_pool::of(1).is_accessible_from(0));
  CHECK_FALSE(gc::device_pool::of(0).is_accessible_from(1));
  gc::fill(here, far, 2);
  CHECK(starts_with(far, 2));
  test::fill_late(here, far.data().get(), far.size(), 3);
  here.synchronize();
  CHECK(starts_with(far, 3));
}

TEST_CASE("our policies name their stream's device, and a bare default stream none") {
  const gc::stream stream = stream_on(1);
  CHECK(gpucontainers_selected_stream_of(gc::par_nosync(stream)).device == 1);
  CHECK(gpucontainers_selected_stream_of(gc::par(stream.get())).device == 1);
  CHECK(gpucontainers_selected_stream_of(made_on<gc::device_vector<int>>(1, 0).policy()).device ==
        1);
  CHECK(gpucontainers_selected_stream_of(gc::par()).device == gc::detail::unknown_device);
}
