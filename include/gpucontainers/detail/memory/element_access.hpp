// Reading and writing one device element from the host.
#pragma once

#include <gpucontainers/detail/memory/element_traits.hpp>
#include <gpucontainers/detail/memory/scratch.hpp>
#include <gpucontainers/detail/runtime/launch_any_build.hpp>
#include <gpucontainers/detail/runtime/streams/run_call.hpp>

#include <cstring>
#include <cuda/std/utility>
#include <memory>
#include <type_traits>
#include <utility>

GPUCONTAINERS_DETAIL_BEGIN

/// Where a write to one element goes, or to two if `other` is the second one's stream.
GPUCONTAINERS_DETAIL_OUTLINED inline bound_stream element_stream(const bound_stream& own,
                                                                 const bound_stream& other) {
  own.check_stamp();
  other.check_stamp();
  return own.is_taken_by_scope() && other.is_taken_by_scope() && own.device == other.device
             ? own.in_scope()
             : own;
}

/// These two name and count one access.
GPUCONTAINERS_DETAIL_OUTLINED inline named_call reading_element() {
  ++this_thread().counts.element_reads;
  return named_call("reading an element", wait_reason::transfer, call_subject::one_element);
}
GPUCONTAINERS_DETAIL_OUTLINED inline named_call writing_element() {
  ++this_thread().counts.element_writes;
  return named_call("writing an element", wait_reason::none, call_subject::one_element);
}

/// Lends host objects to device code: `use` gets their image in device memory. It waits, because
/// an object that is not plain bytes may own what its image points to. If `Object` is not const the
/// image is brought back, so an object that the device moved from is moved-from on the host too.
template <class Object, class Use>
void with_device_image(const bound_stream& on, Object* objects, std::size_t count, Use&& use) {
  using image_type = std::remove_const_t<Object>;
  const device_scratch<image_type> image(on, count);
  detail::upload_value(on, image.get(), objects, count * sizeof(Object));
  std::forward<Use>(use)(static_cast<Object*>(image.get()));
  if constexpr (!is_bytewise<Object>) {
    if constexpr (std::is_const_v<Object>) {
      on.wait();
    } else {
      detail::download_value(on, objects, image.get(), count * sizeof(Object));
    }
  }
}

template <class T>
T load_element(const bound_stream& on, const T* from) {
  on.check_stamp();
  const named_call call = detail::reading_element();
  if constexpr (backend::device_is_host) {
    return detail::readable(*from);
  } else {
    const device_guard guard(on.device);
    host_scratch<T> image(1);
    detail::download_element(on, image.get(), from, sizeof(T));
    return detail::readable(*image.get());
  }
}

/// Assigns `*from` to `*to`, moving unless `From` is const.
template <class T, class From>
struct assign_element {
  T* to;
  From* from;

  GPUCONTAINERS_DETAIL_KERNEL_CODE void operator()(std::size_t /*index*/) const {
    *to = static_cast<From&&>(*from);
  }
};

/// Assigns a host value, moving from it unless `From` is const.
template <class T, class From>
void store_element(const bound_stream& own, T* to, From& value) {
  [[maybe_unused]] const bound_stream on = element_stream(own, own);
  const named_call call = detail::writing_element();
  if constexpr (backend::device_is_host) {
    *to = std::move(value);
    if (own.hints.has_fault_behind) std::memset(static_cast<void*>(to + 1), 0, sizeof(fault));
  } else if constexpr (is_bytewise<T>) {
    const auto work = [&] {
      upload_value(on, static_cast<void*>(to), static_cast<const void*>(std::addressof(value)),
                   sizeof(T), source_life::until_call_ends);
      if (own.hints.has_fault_behind)
        backend::set_words(static_cast<void*>(to + 1), 0, 1, sizeof(fault), on.handle);
    };
    detail::run_call(on, work, detail::device_operand(to, own));
  } else {
    const auto assign = [&](From* image) {
      detail::launch_any_build(on, 1, assign_element<T, From>{to, image});
    };
    detail::run_call(
        on, [&] { detail::with_device_image(on, std::addressof(value), 1, assign); },
        detail::device_operand(to, own));
  }
}

/// Assigns one device element to another without a trip through the host.
template <class T>
void copy_element(const bound_stream& own, T* to, const bound_stream& from_stream, const T* from) {
  [[maybe_unused]] const bound_stream on = element_stream(own, from_stream);
  const named_call call = detail::writing_element();
  if constexpr (backend::device_is_host) {
    *to = *from;
  } else if (to != from) {
    const auto work = [&] {
      if constexpr (is_bytewise<T>) {
        backend::copy(to, from, sizeof(T), on.handle);
      } else {
        detail::check_reach(from);
        detail::launch_any_build(on, 1, assign_element<T, const T>{to, from});
      }
    };
    detail::run_call(on, work, detail::device_operand(to, own),
                     detail::only_read(detail::device_operand(from, from_stream)));
  }
}

template <class T>
struct swap_element {
  T* a;
  T* b;

  GPUCONTAINERS_DETAIL_KERNEL_CODE void operator()(std::size_t /*index*/) const {
    using cuda::std::swap;
    swap(*a, *b);
  }
};

template <class T>
void swap_elements(const bound_stream& a_stream, T* a, const bound_stream& b_stream, T* b) {
  [[maybe_unused]] const bound_stream on = element_stream(a_stream, b_stream);
  const named_call call("swapping two elements", wait_reason::none, call_subject::one_element);
  if constexpr (backend::device_is_host) {
    using std::swap;
    swap(*a, *b);
  } else if (a != b) {
    const auto work = [&] {
      if constexpr (is_bytewise<T>) {
        const device_scratch<T> spare(on, 1);
        backend::copy(spare.get(), a, sizeof(T), on.handle);
        backend::copy(a, b, sizeof(T), on.handle);
        backend::copy(b, spare.get(), sizeof(T), on.handle);
      } else {
        detail::check_reach(b);
        detail::launch_any_build(on, 1, swap_element<T>{a, b});
      }
    };
    detail::run_call(on, work, detail::device_operand(a, a_stream),
                     detail::device_operand(b, b_stream));
  }
}

GPUCONTAINERS_DETAIL_END
