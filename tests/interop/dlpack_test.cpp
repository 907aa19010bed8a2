#include <gpucontainers/interop/dlpack.hpp>

#include <optional>

#include "support/slow_work.hpp"
#include "support/test.hpp"

#ifdef DLPACK_MAJOR_VERSION
#define TENSOR_KINDS DLManagedTensor, DLManagedTensorVersioned
#else
#define TENSOR_KINDS DLManagedTensor
#endif

namespace {

using longs = std::vector<std::int64_t>;

longs layout_of(const DLTensor& tensor) {
  longs numbers(tensor.shape, tensor.shape + tensor.ndim);
  numbers.insert(numbers.end(), tensor.strides, tensor.strides + tensor.ndim);
  return numbers;
}

/// Why a 3 x 4 matrix of ints is refused as a `Target` after `spoil`.
template <class Target = gc::matrix_view<int>, class Spoil>
std::string refusal(const Spoil& spoil) {
  auto tensor = gc::to_dlpack<DLManagedTensor>(gc::pitched_matrix<int>(3, 4));
  spoil(tensor->dl_tensor);
  std::string message = test::message_of<std::invalid_argument>(
      [&] { static_cast<void>(gc::from_dlpack<Target>(gc::stream_ref(), std::move(tensor))); });
  CHECK(tensor != nullptr);
  return message;
}

}  // namespace

TEST_CASE_TEMPLATE("tensors describe vectors, matrices, volumes and views in place", M,
                   TENSOR_KINDS) {
  gc::pitched_volume<double> volume(2, 3, 5);
  const auto whole = gc::to_dlpack<M>(volume);
  CHECK(whole->dl_tensor.data == volume.data().get());
  CHECK(layout_of(whole->dl_tensor) == longs{2, 3, 5, 24, 8, 1});
  CHECK(whole->dl_tensor.dtype.code == kDLFloat);
  CHECK(whole->dl_tensor.dtype.bits == 64);
  CHECK(whole->dl_tensor.device.device_type == (test::on_gpu ? kDLCUDA : kDLCPU));
  CHECK(layout_of(gc::to_dlpack<M>(volume.plane(1).transposed())->dl_tensor) == longs{5, 3, 1, 8});
  CHECK(layout_of(gc::to_dlpack<M>(volume.plane(1).col(2))->dl_tensor) == longs{3, 8});
  CHECK(layout_of(gc::to_dlpack<M>(gc::column_major_matrix<double>(5, 3))->dl_tensor) ==
        longs{5, 3, 1, 8});
  CHECK(gc::to_dlpack<M>(gc::device_vector<bool>())->dl_tensor.shape[0] == 0);

  const auto memory_of = [](auto vector) {
    return gc::to_dlpack<M>(vector)->dl_tensor.device.device_type;
  };
  CHECK(memory_of(gc::host_vector<int>(1)) == kDLCPU);
  CHECK(memory_of(gc::pinned_vector<int>(1)) == (test::on_gpu ? kDLCUDAHost : kDLCPU));
  CHECK(memory_of(gc::universal_vector<int>(1)) == (test::on_gpu ? kDLCUDAManaged : kDLCPU));
}

TEST_CASE_TEMPLATE("a round trip copies nothing and frees once", M, TENSOR_KINDS) {
  {
    gc::pitched_matrix<int> matrix{{1, 2, 3}, {4, 5, 6}};
    const auto address = matrix.data();
    const auto back = gc::from_dlpack<gc::matrix_view<int>>(gc::to_dlpack<M>(std::move(matrix)));
    CHECK(back.view().data() == address);
    CHECK(gc::to_host(back) == test::iota(6, 1));
    const auto turned =
        gc::from_dlpack<gc::strided_matrix_view<int>>(gc::to_dlpack<M>(back.view().transposed()));
    CHECK(gc::to_host(turned) == test::ints{1, 4, 2, 5, 3, 6});

    const auto volume = std::make_shared<gc::pitched_volume<int>>(2, 2, 2, 7);
    const auto block = gc::from_dlpack<gc::volume_view<const int>>(
        gc::to_dlpack<M>(volume->block(0, 1, 1, 2, 1, 1), volume));
    CHECK(gc::to_host(block) == test::ints{7, 7});
    CHECK(volume.use_count() == 2);

    auto vector =
        gc::from_dlpack<gc::device_vector<int>>(gc::to_dlpack<M>(gc::device_vector<int>{1, 2}));
    vector.push_back(3);
    CHECK(vector == test::ints{1, 2, 3});
    CHECK(gc::from_dlpack<gc::device_vector<int>>(gc::to_dlpack<M>(gc::device_vector<int>()))
              .empty());
  }
  CHECK(test::pool_bytes_in_use() == 0);
}

TEST_CASE_TEMPLATE("a tensor hands its work over, and outlives the producer's stream" *
                       doctest::test_suite("a busy stream ends"),
                   M, TENSOR_KINDS) {
  const gc::stream consumer(gc::non_blocking);
  gc::device_vector<int> result(consumer, 4);
  std::optional<gc::stream> producer(std::in_place, gc::non_blocking);
  gc::device_vector<int> v(*producer, 4);
  test::fill_late(*producer, v.data().get(), 4, 9);
  auto tensor = gc::to_dlpack<M>(consumer, std::move(v));
  CHECK(test::is_still_held(*producer));
  producer.reset();
  const gc::device_span<int> seen(consumer, static_cast<int*>(tensor->dl_tensor.data), 4);
  CHECK(gc::to_host(seen) == test::ints(4, 9));

  test::copy_late(consumer, result.data().get(), seen.data().get(), 4);
  tensor.reset();
  CHECK(consumer.is_done());
  CHECK(result == test::ints(4, 9));
}

TEST_CASE("an imported tensor is given back only after its stream's work") {
  const gc::stream stream(gc::non_blocking);
  gc::device_vector<int> lent(4);
  {
    const auto held =
        gc::from_dlpack<gc::device_span<int>>(stream, gc::to_dlpack<DLManagedTensor>(stream, lent));
    CHECK(held.view().stream() == stream.get());
    test::fill_late(stream, held.view().data().get(), 4, 5);
  }
  CHECK(lent == test::ints(4, 5));
}

TEST_CASE("missing strides and a byte offset are honoured") {
  int cells[] = {0, 1, 2, 3, 4, 5, 6};
  std::int64_t shape[] = {2, 3};
  DLManagedTensor tensor{
      {cells, {kDLCPU, 0}, 2, gc::dlpack_type<int>, shape, nullptr, sizeof(int)}, nullptr, nullptr};
  const auto held = gc::from_dlpack<gc::matrix_view<int, gc::memory_space::pageable>>(
      gc::unique_dlpack<DLManagedTensor>(&tensor));
  CHECK(held.view()(1, 0) == 4);
}

TEST_CASE("a tensor that does not fit is refused by name, and stays with the caller") {
  using test::contains;
  const auto as_it_is = [](DLTensor&) {};
  CHECK(contains(refusal<gc::matrix_view<float>>(as_it_is), "holds int32, not float32"));
  CHECK(contains(refusal<gc::device_vector<int>>(as_it_is), "has 2 axes, not 1"));
  CHECK(contains(refusal([](DLTensor& t) { t.dtype.lanes = 4; }), "holds int32x4"));
  CHECK(contains(refusal([](DLTensor& t) { t.device.device_type = kDLROCM; }), "device type 10"));
  CHECK(contains(refusal([](DLTensor& t) { t.strides[1] = 2; }),
                 "axis 1 of the tensor has extent 4 and stride 2"));
  CHECK(contains(refusal([](DLTensor& t) { t.strides[0] = -8; }), "stride -8"));
  CHECK(contains(refusal([](DLTensor& t) { t.shape[0] = -1; }), "extent -1"));
  CHECK(contains(refusal([](DLTensor& t) { t.strides[0] = 0; }), "cells overlap"));
  CHECK(contains(refusal([](DLTensor& t) { t.strides[0] = 3; }), "a stride of 3 is under 4"));
  CHECK(contains(refusal([](DLTensor& t) { t.byte_offset = 1; }), "not aligned to 4 bytes"));
  if (test::on_gpu) {
    CHECK(contains(refusal([](DLTensor& t) { t.device.device_type = kDLCPU; }),
                   "in CPU memory, not CUDA device memory"));
    CHECK(contains(refusal([](DLTensor& t) { t.device.device_id = 5; }), "on device 5"));
  }
  using pair = std::complex<float>;
  pair cells[5];
  const gc::matrix_view<pair, gc::memory_space::pageable> odd_pitch(cells, 2, 2, 20);
  CHECK_THROWS_AS(static_cast<void>(gc::to_dlpack<DLManagedTensor>(odd_pitch)),
                  std::invalid_argument);
}

#ifdef DLPACK_MAJOR_VERSION
TEST_CASE("const elements travel as read-only, and a later major version is refused") {
  const gc::device_vector<int> v{1, 2};
  auto tensor = gc::to_dlpack(v);
  CHECK(tensor->flags == DLPACK_FLAG_BITMASK_READ_ONLY);
  const auto as_writable = [&] {
    static_cast<void>(gc::from_dlpack<gc::device_span<int>>(std::move(tensor)));
  };
  CHECK(test::contains(test::message_of<std::invalid_argument>(as_writable), "read-only"));
  tensor->version.major = 2;
  CHECK(test::contains(test::message_of<std::invalid_argument>(as_writable), "version 2"));
  tensor->version.major = 1;
  CHECK(gc::from_dlpack<gc::device_span<const int>>(std::move(tensor)).view()[1] == 2);
}
#endif

TEST_CASE("a container that moved into a tensor keeps its own stream") {
  const gc::stream stream;
  gc::device_vector<int> v(stream, 3);
  gc::to_dlpack<DLManagedTensor>(stream, std::move(v)).reset();
  // NOLINTBEGIN(bugprone-use-after-move)
  CHECK(v.stream() == stream.get());
  v.assign(2, 5);
  CHECK(v[1] == 5);
  // NOLINTEND(bugprone-use-after-move)
}

TEST_CASE("an imported tensor keeps a local stream alive") {
  const auto imported = [] {
    const gc::stream local;
    return gc::from_dlpack<gc::device_span<int>>(
        local, gc::to_dlpack<DLManagedTensor>(local, gc::device_vector<int>(2, 5)));
  }();
  CHECK(imported.view()[1] == 5);
}
