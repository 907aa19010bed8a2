// The life of a vector's elements in device memory. `host_elements` has the same interface.
#pragma once

#include <gpucontainers/detail/core/copies/fill_bytes.hpp>
#include <gpucontainers/detail/core/copies/shift.hpp>
#include <gpucontainers/detail/core/copies/write_on_device.hpp>
#include <gpucontainers/detail/core/vector/allocator_hooks.hpp>
#include <gpucontainers/detail/core/vector/sources.hpp>

#include <cstddef>
#include <cuda/std/tuple>
#include <utility>

GPUCONTAINERS_DETAIL_BEGIN

template <class A, class... Args>
struct construct_each {
  typename A::value_type* to;
  allocator_writer<A> write;
  cuda::std::tuple<Args...> arguments;

  template <std::size_t... Index>
  GPUCONTAINERS_DETAIL_KERNEL_CODE void at(std::size_t i,
                                           std::index_sequence<Index...> /*indices*/) const {
    write(to + i, cuda::std::get<Index>(arguments)...);
  }
  GPUCONTAINERS_DETAIL_KERNEL_CODE void operator()(std::size_t i) const {
    at(i, std::index_sequence_for<Args...>{});
  }
};

template <class A>
struct destroy_each {
  typename A::value_type* first;
  allocator_writer<A> write;

  GPUCONTAINERS_DETAIL_KERNEL_CODE void operator()(std::size_t i) const {
    write.destroy(first + i);
  }
};

/// Queues element operations on the container's stream: as copies of bytes where the type and the
/// allocator allow, else as kernels.
template <class A>
class device_elements {
  using T = typename A::value_type;
  using writer = allocator_writer<A>;

 public:
  /// Whether `shift` exists. Without it, elements are rotated into place by assignment.
  static constexpr bool can_shift = true;

  device_elements(A& allocator, const bound_stream& on)
      : allocator_(allocator), own_(on), on_(on.in_scope()) {}

  /// Brackets one member call.
  template <class Work>
  void call(const char* name, Work&& work) const {
    ordered_call member(on_, call_kind::member, nullptr, name);
    std::forward<Work>(work)();
    member.finish();
  }

  /// The stream already orders each change behind earlier work.
  template <class Source>
  void before_overwrite(const Source& /*source*/) const noexcept {}

  void construct(T* /*to*/, std::size_t /*count*/, from_nothing /*source*/) const noexcept {}

  template <unsigned char Byte>
  void construct(T* to, std::size_t count, from_bytes<Byte> /*source*/) const {
    backend::set_words(to, Byte, 1, count * sizeof(T), on_.handle);
  }

  void construct(T* to, std::size_t count, from_default /*source*/) const {
    if constexpr (is_bytewise<T> && !has_construct<A>) {
      host_scratch<T> prototype(1);
      detail::fill_values(on_, to, *::new (static_cast<void*>(prototype.get())) T(), count);
    } else {
      detail::launch_any_build(on_, count, construct_each<A>{to, writer(allocator_), {}});
    }
  }

  void construct(T* to, std::size_t count, from_copies<T> source) const {
    if constexpr (writer::is_plain) {
      detail::fill_values(on_, to, source.value, count);
    } else {
      construct_from_host(to, count, source.value);
    }
  }

  template <class Value>
  void construct(T* to, std::size_t /*count*/, from_value<Value> source,
                 [[maybe_unused]] source_life life = source_life::until_call_ends) const {
    if constexpr (writer::is_plain) {
      detail::upload_value(on_, to, std::addressof(source.value), sizeof(T), life);
    } else if constexpr (std::is_copy_constructible_v<T>) {
      construct_from_host(to, 1, std::as_const(source.value));
    } else {
      construct_from_host(to, 1, source.value);
    }
  }

  /// Numbers and the like travel with the kernel, so that the constructor runs on the device. A
  /// pointer or a class may refer to host memory, so from those the value is built on the host.
  template <class... Args>
  void construct(T* to, std::size_t /*count*/, const from_arguments<Args...>& source) const {
    if constexpr (!writer::is_plain && ((std::is_arithmetic_v<remove_cvref_t<Args>> ||
                                         std::is_enum_v<remove_cvref_t<Args>>)&&...)) {
      const auto launch_with = [&](const auto&... values) {
        detail::launch_any_build(on_, 1,
                                 construct_each<A, remove_cvref_t<Args>...>{
                                     to, writer(allocator_), cuda::std::make_tuple(values...)});
      };
      source.forward_to(launch_with);
    } else {
      host_scratch<T> spare(1);
      T* const value = source.forward_to([&](auto&&... values) {
        return ::new (static_cast<void*>(spare.get())) T(std::forward<decltype(values)>(values)...);
      });
      const rollback destroy_value([&] { value->~T(); });
      construct(to, 1, from_value<T>{*value}, source_life::until_return);
    }
  }

  template <class It>
  void construct(T* to, std::size_t count, const from_iterator<It>& source) const {
    const bool scope_must_wait =
        on_.is_ordered && !own_.is_ordered && !detail::stays_in_scope(source.first);
    const bound_stream on = scope_must_wait ? own_.waiting_in_scope() : on_;
    ordered_call call(on, scope_must_wait ? call_kind::outermost : call_kind::step);
    if constexpr (needs_destroy<A> && !is_gathered<It, writer>()) {
      // The values come over a chunk at a time, and a later chunk may fail.
      constexpr std::size_t chunk =
          (std::min)(chunk_elements<T>, chunk_elements<value_type_of<It>>);
      std::size_t built = 0;
      rollback undo([&] { destroy(to, built); });
      for (It from = source.first;; from = detail::advanced(from, chunk)) {
        const std::size_t length = (std::min)(chunk, count - built);
        detail::write_on_device(on, to + built, from, length, writer(allocator_));
        built += length;
        if (built == count) break;
      }
      undo.dismiss();
    } else {
      detail::write_on_device(on, to, source.first, count, writer(allocator_));
    }
    call.finish();
  }

  void construct(T* to, std::size_t count, from_moved<T> source) const {
    if (count == 0) return;
    if constexpr (writer::is_plain) {
      backend::copy(to, source.first, count * sizeof(T), on_.handle);
    } else {
      detail::check_reach(source.first);
      detail::launch_any_build(
          on_, count, write_from_pointer<T, T&&, 1, writer>{to, source.first, writer(allocator_)});
    }
  }

  void destroy([[maybe_unused]] T* first, [[maybe_unused]] std::size_t count) const {
    if constexpr (needs_destroy<A>) {
      detail::launch_any_build(on_, count, destroy_each<A>{first, writer(allocator_)});
    }
  }

  /// Moves elements to a place that may overlap them, and ends the old ones. The first `replaced`
  /// elements there are destroyed; the rest of it must be uninitialised.
  void shift(T* to, T* from, std::size_t count, std::size_t replaced = 0) const {
    const auto relocate = [&](T* target, T* source, std::size_t length) {
      construct(target, length, from_moved<T>{source});
      destroy(source, length);
    };
    detail::shift(on_, to, from, count, relocate, [&] { destroy(to, replaced); });
  }

 private:
  template <class Value>
  void construct_from_host(T* to, std::size_t count, Value& value) const {
    detail::with_device_image(on_, std::addressof(value), 1, [&](Value* image) {
      detail::launch_any_build(
          on_, count,
          write_from_pointer<T, copied_or_moved<Value>, 0, writer>{to, image, writer(allocator_)});
    });
  }

  A& allocator_;
  /// The container's stream, and the one that its work goes on. They differ in a `stream_scope`.
  const bound_stream& own_;
  const bound_stream on_;
};

GPUCONTAINERS_DETAIL_END
