// One object in device memory, built and destroyed there.
#pragma once

#include <gpucontainers/detail/core/copies/gather.hpp>
#include <gpucontainers/detail/core/iterators/range_access.hpp>
#include <gpucontainers/detail/core/vector/buffer.hpp>
#include <gpucontainers/detail/runtime/streams/run_call.hpp>
#include <gpucontainers/detail/structures/view_operand.hpp>

#include <cstddef>
#include <cuda/std/tuple>
#include <new>
#include <type_traits>
#include <utility>

GPUCONTAINERS_DETAIL_BEGIN

/// An object without its type and allocator, so that any file can own it as any of its bases.
class device_object {
 public:
  device_object() = default;
  device_object(const device_object&) = delete;
  device_object& operator=(const device_object&) = delete;
  virtual ~device_object() = default;

  [[nodiscard]] virtual bound_stream on() const noexcept = 0;
  virtual void rebind_stream(const bound_stream& to) = 0;
  [[nodiscard]] virtual label_ref label() const noexcept = 0;
  virtual void set_label(const label_ref& label) = 0;
};

template <class T, class... Args>
struct construct_object {
  T* place;
  cuda::std::tuple<Args...> arguments;

  GPUCONTAINERS_DETAIL_KERNEL_CODE void operator()(std::size_t /*index*/) const {
    build(std::index_sequence_for<Args...>());
  }

 private:
  template <std::size_t... Index>
  GPUCONTAINERS_DETAIL_KERNEL_CODE void build(std::index_sequence<Index...> /*indices*/) const {
    if constexpr (std::is_constructible_v<T, const Args&...>) {
      ::new (static_cast<void*>(place)) T(cuda::std::get<Index>(arguments)...);
    } else {
      ::new (static_cast<void*>(place)) T{cuda::std::get<Index>(arguments)...};
    }
  }
};

template <class T>
struct destroy_object {
  T* object;

  GPUCONTAINERS_DETAIL_KERNEL_CODE void operator()(std::size_t /*index*/) const { object->T::~T(); }
};

inline namespace GPUCONTAINERS_DETAIL_BUILD {

template <class A>
class typed_device_object final : public device_object {
  using T = typename A::value_type;
  static_assert(allocator_traits<A, memory_space::device>::space == memory_space::device,
                "gpucontainers: a device object needs an allocator of device memory");

 public:
  template <class... Args>
  typed_device_object(const bound_stream& own, const A& allocator, const Args&... arguments)
      : owned_(own, allocator) {
    const bound_stream bound = own.bound();
    const bound_stream at = detail::stays_in_scope(detail::operand_of(arguments)...)
                                ? bound.in_scope()
                                : bound.waiting_in_scope();
    const auto work = [&] {
      owned_.replace(owned_.allocate(1), 0);
      construct(at, construct_object<T, Args...>{get(), {arguments...}});
      owned_.set_size(1);
    };
    detail::run_call(at, work, detail::operand_of(arguments)...);
  }

  [[nodiscard]] T* get() const noexcept { return owned_.memory().get(); }
  [[nodiscard]] bound_stream on() const noexcept override { return owned_.stamped_stream(); }
  void rebind_stream(const bound_stream& to) override { owned_.rebind_stream(to); }
  [[nodiscard]] label_ref label() const noexcept override { return owned_.label(); }
  void set_label(const label_ref& label) override { owned_.set_label(label); }

 private:
  struct ending {
    static constexpr bool need_ending() { return !std::is_trivially_destructible_v<T>; }
    static void end(A& /*allocator*/, const bound_stream& own, T* object, std::size_t /*count*/) {
      const bound_stream at = own.in_scope();
      detail::run_call(at, [&] { detail::for_each_index(at, 1, destroy_object<T>{object}); });
    }
  };

  template <class Body>
  void construct([[maybe_unused]] const bound_stream& at, Body body) {
    if constexpr (backend::device_is_host) {
      body(0);  // Here a constructor may throw.
    } else if constexpr (has_kernels || !is_bytewise<T>) {
      detail::for_each_index(at, 1, body);
    } else {
      host_scratch<T> image(1);
      body.place = image.get();
      body(0);
      detail::upload_value(at, get(), image.get(), sizeof(T));
    }
  }

  buffer<A, memory_space::device, ending> owned_;
};

}  // namespace GPUCONTAINERS_DETAIL_BUILD
GPUCONTAINERS_DETAIL_END
