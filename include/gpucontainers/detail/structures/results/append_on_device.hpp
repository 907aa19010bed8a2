// Letting kernels append to a vector.
#pragma once

#include <gpucontainers/detail/core/vector/basic_vector.hpp>
#include <gpucontainers/detail/structures/results/bounded_view.hpp>

#include <cstddef>
#include <utility>

GPUCONTAINERS_NAMESPACE_BEGIN

/// Calls `launch(appender<T>)`, which queues kernels on the vector's stream. Then it waits for
/// them, gives the vector its new size and returns how many elements they appended. They can fill
/// only the capacity reserved beforehand. Throws `append_overflow` if they needed more, and
/// `cuda_error`; the vector is then unchanged.
template <class Vector, class Launch, detail::require<detail::is_own_vector<Vector>> = 0>
std::size_t append_on_device(Vector& vector, Launch&& launch) {
  using T = typename Vector::value_type;
  static_assert(
      detail::is_bytewise<T> && Vector::space != memory_space::pageable,
      "gpucontainers: kernels append trivially copyable elements, to memory that they can reach");
  const detail::bound_stream on = gpucontainers_stream_of(vector.view().begin()).bound();
  const device_span<T> spare(
      detail::advanced(detail::viewed_in<memory_space::device>(vector.view().begin()),
                       vector.size()),
      vector.capacity() - vector.size());
  const detail::named_call call("gc::append_on_device", detail::wait_reason::result);
  unsigned long long appended = 0;
  detail::run_call(on, [&] {
    detail::backend::refuse_capture(on.handle, "learning how much a kernel appended");
    const detail::device_scratch<detail::bounded_state> state(on, 1);
    detail::backend::set_words(state.get(), 0, 1, sizeof(detail::bounded_state), on.handle);
    std::forward<Launch>(launch)(appender<T>(spare, {state.get(), nullptr}));
    detail::download_value(on, &appended, &state.get()->size, sizeof appended);
  });
  detail::check_fault(detail::fault::beyond(vector.size() + appended, vector.capacity()),
                      vector.label());
  detail::vector_access::resize_as_is(vector, vector.size() + appended);
  return appended;
}

GPUCONTAINERS_NAMESPACE_END
