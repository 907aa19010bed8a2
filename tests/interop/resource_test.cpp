#include <gpucontainers/interop/pool_resource.hpp>
#include <gpucontainers/interop/resource_allocator.hpp>

#include <memory_resource>

#if GPUCONTAINERS_CUDA_BACKEND && THRUST_VERSION >= 300200
#include <cuda/buffer>
#endif

#include "support/slow_work.hpp"
#include "support/test.hpp"

namespace {

/// Notes each call, in capitals for the stream forms. Like RMM's, it cannot be copied.
template <class Pool>
struct logged {
  logged() = default;
  logged(const logged&) = delete;
  Pool& note(char call) {
    calls += call;
    return pool;
  }
  Pool pool;
  std::string calls;
};

template <class Pool>
struct blocking_resource : logged<Pool> {
  void* allocate(std::size_t bytes, std::size_t alignment) {
    return this->note('a').allocate_sync(bytes, alignment);
  }
  void deallocate(void* block, std::size_t bytes, std::size_t alignment) {
    this->note('f').deallocate_sync(block, bytes, alignment);
  }
};

template <class Pool>
struct old_resource : blocking_resource<Pool> {
  void* allocate_async(std::size_t bytes, std::size_t alignment, gc::stream_ref stream) {
    return this->note('A').allocate(stream, bytes, alignment);
  }
  void deallocate_async(void* block, std::size_t bytes, std::size_t alignment,
                        gc::stream_ref stream) {
    this->note('F').deallocate(stream, block, bytes, alignment);
  }
};

template <class Pool>
struct new_resource : logged<Pool> {
  void* allocate_sync(std::size_t bytes, std::size_t alignment) {
    return this->note('a').allocate_sync(bytes, alignment);
  }
  void deallocate_sync(void* block, std::size_t bytes, std::size_t alignment) {
    this->note('f').deallocate_sync(block, bytes, alignment);
  }
  void* allocate(gc::stream_ref stream, std::size_t bytes, std::size_t alignment) {
    return this->note('A').allocate(stream, bytes, alignment);
  }
  void deallocate(gc::stream_ref stream, void* block, std::size_t bytes, std::size_t alignment) {
    this->note('F').deallocate(stream, block, bytes, alignment);
  }
};

template <template <class, class> class Vector, class Resource>
std::string calls_of_one_vector() {
  const gc::stream stream(gc::non_blocking);
  Resource resource;
  {
    const Vector<int, gc::resource_allocator<int, Resource*>> v(stream, 3, 7, &resource);
    CHECK(test::values(v) == test::ints{7, 7, 7});
  }
  return resource.calls;
}

}  // namespace

TEST_CASE("resources of both generations are used in stream order") {
  using pool = gc::device_pool_resource;
  CHECK(calls_of_one_vector<gc::device_vector, old_resource<pool>>() == "AF");
  CHECK(calls_of_one_vector<gc::device_vector, new_resource<pool>>() == "AF");
  CHECK(calls_of_one_vector<gc::device_vector, blocking_resource<pool>>() == "af");
  CHECK(test::pool_bytes_in_use() == 0);
}

TEST_CASE("memory that the CPU writes is not allocated in stream order") {
  CHECK(calls_of_one_vector<gc::pinned_vector, old_resource<gc::pinned_pool_resource>>() == "aF");
  CHECK(calls_of_one_vector<gc::universal_vector, new_resource<gc::managed_pool_resource>>() ==
        "aF");
}

TEST_CASE("resources back matrices, mirrors and host vectors") {
  using on_device = gc::resource_allocator<int, gc::device_pool_resource>;
  using pinned = gc::resource_allocator<int, gc::pinned_pool_resource, gc::memory_space::pinned>;
  static_assert(gc::pinned_vector<int, on_device>::space == gc::memory_space::device);
  const gc::pitched_matrix<int, on_device> matrix{{1, 2}, {3, 4}};
  CHECK(test::pool_bytes_in_use() == 2 * matrix.pitch());
  CHECK(gc::pitched_matrix<int, pinned>(matrix)(1, 0) == 3);
  const gc::mirrored_vector<int, pinned, on_device> mirror{5, 6};
  CHECK(mirror.device_read()[1] == 6);

  alignas(int) char bytes[64];
  std::pmr::monotonic_buffer_resource arena(bytes, sizeof bytes);
  const gc::host_vector<int, gc::resource_allocator<int, std::pmr::memory_resource*>> v(4, 1,
                                                                                        &arena);
  CHECK(static_cast<const void*>(v.data()) == bytes);
}

TEST_CASE("a block goes back to the resource that gave it") {
  using resource = new_resource<gc::device_pool_resource>;
  using vector = gc::device_vector<int, gc::resource_allocator<int, resource*>>;
  resource first;
  resource second;
  {
    vector a(2, 1, &first);
    vector b(2, 2, &second);
    a = std::move(b);
    CHECK(first.calls + '|' + second.calls == "AF|A");
  }
  CHECK(second.calls == "AF");
}

TEST_CASE("a pool's blocking forms wait for other streams, and keep the alignment") {
  gc::device_pool_resource resource;
  const gc::stream other(gc::non_blocking);
  void* const block = resource.allocate_sync(400, 4096);
  CHECK(reinterpret_cast<std::uintptr_t>(block) % 4096 == 0);
  test::fill_late(other, static_cast<int*>(block), 100, 1);
  resource.deallocate_sync(block, 400, 4096);
  CHECK(other.is_done());
  CHECK(test::pool_bytes_in_use() == 0);
  CHECK_THROWS_AS(static_cast<void>(resource.allocate(1, 3)), std::invalid_argument);
}

#if GPUCONTAINERS_CUDA_BACKEND
TEST_CASE("our pools go through libcu++'s own wrappers and back") {
  using cuda::mr::device_accessible;
  using cuda::mr::host_accessible;
#if THRUST_VERSION >= 300100
  static_assert(
      cuda::mr::resource_with<gc::pinned_pool_resource, device_accessible, host_accessible>);
  using reference = cuda::mr::resource_ref<device_accessible>;
#else
  static_assert(
      cuda::mr::async_resource_with<gc::pinned_pool_resource, device_accessible, host_accessible>);
  using reference = cuda::mr::async_resource_ref<device_accessible>;
#endif
  static_assert(!cuda::has_property<gc::device_pool_resource, host_accessible>);
  using allocator = gc::resource_allocator<int, reference>;
  static_assert(gc::allocator_traits<allocator>::is_stream_ordered);
  static_assert(allocator::space == gc::memory_space::device);

  gc::device_pool_resource pool;
  const gc::stream stream;
  gc::device_vector<int, allocator> v(stream, 5, 1, reference(pool));
  CHECK(test::pool_bytes_in_use() == 5 * sizeof(int));
  v.push_back(2);
  CHECK(test::values(v) == test::ints{1, 1, 1, 1, 1, 2});
}
#endif

#if GPUCONTAINERS_CUDA_BACKEND && THRUST_VERSION >= 300200 && !defined(ON_STAND_IN)
TEST_CASE("libcu++'s pools back our containers, and ours back its buffer") {
  const gc::stream stream;
  const auto pool = cuda::device_default_memory_pool(cuda::device_ref(0));
  using allocator = gc::resource_allocator<int, cuda::device_memory_pool_ref>;
  CHECK(test::values(gc::device_vector<int, allocator>(stream, 2, 3, pool)) == test::ints{3, 3});
  const cuda::device_buffer<int> buffer(cuda::stream_ref(stream.get()), gc::device_pool_resource(),
                                        10, cuda::no_init);
  CHECK(test::pool_bytes_in_use() == buffer.size() * sizeof(int));
}
#endif
