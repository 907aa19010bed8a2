// Letting kernels append to a vector.
#pragma once

#include <gpucontainers/container/detail/basic_vector.hpp>
#include <gpucontainers/view/appender.hpp>

#include <algorithm>
#include <cstddef>
#include <stdexcept>
#include <string>
#include <vector>

namespace gpucontainers {

namespace detail {

/// Stripes end unevenly. This moves the elements beyond the final size into the holes below it.
template <class T>
struct close_holes {
  /// Each stripe's stray elements, or its holes: where they start, and a running total.
  struct runs {
    std::size_t first[stripes::most];
    std::size_t total[stripes::most];
  };

  GPUCONTAINERS_DETAIL_KERNEL_CODE bytes_of<T>& find(const runs& among, std::size_t i) const {
    unsigned stripe = 0;
    for (unsigned step = layout.count / 2; step > 0; step /= 2) {
      if (among.total[stripe + step - 1] <= i) stripe += step;
    }
    return room[layout.place(stripe,
                             among.first[stripe] + i - (stripe > 0 ? among.total[stripe - 1] : 0))];
  }

  GPUCONTAINERS_DETAIL_KERNEL_CODE void operator()(std::size_t i) const {
    find(holes, i) = find(strays, i);
  }

  bytes_of<T>* room;
  stripes layout;
  runs strays;
  runs holes;
};

template <class T>
void make_contiguous(const queue& on, T* room, stripes layout, const std::size_t* filled,
                     std::size_t size) {
  close_holes<T> work{reinterpret_cast<bytes_of<T>*>(room), layout, {}, {}};
  std::size_t strays = 0;
  std::size_t holes = 0;
  for (unsigned stripe = 0; stripe < layout.count; ++stripe) {
    const std::size_t wanted = layout.places_below(stripe, size);
    const std::size_t settled = (std::min)(wanted, filled[stripe]);
    work.strays.first[stripe] = work.holes.first[stripe] = settled;
    work.strays.total[stripe] = strays += filled[stripe] - settled;
    work.holes.total[stripe] = holes += wanted - settled;
  }
  for_each_index(on, strays, work);
}

}  // namespace detail

/// Calls `launch(appender<T>)`, which queues kernels on the vector's stream. Then it waits for
/// them, gives the vector its new size and returns how many elements they appended. They can fill
/// only the capacity reserved beforehand. Throws `append_overflow` if they needed more, and
/// `cuda_error`; the vector is then unchanged. From a host compiler all threads share one counter,
/// which is slower.
template <class Vector, class Launch,
          detail::require_per_compiler<detail::is_own_vector<Vector>> = nullptr>
std::size_t append_on_device(Vector& vector, Launch&& launch) {
  using T = typename Vector::value_type;
  using detail::stripes;
  static_assert(
      detail::is_bytewise<T> && Vector::space != memory_space::pageable,
      "gpucontainers: kernels append trivially copyable elements, to memory that they can reach");
  const detail::queue on = queue_of(vector.begin()).bound();
  const std::size_t capacity = vector.capacity() - vector.size();
  T* const room = vector.begin().kernel_address() + vector.size();
  stripes layout{1};
  // Several stripes leave holes, and closing those takes a kernel.
  static constexpr bool is_striped = detail::this_build::has_kernels;
  while (is_striped && layout.count < stripes::most && layout.count * stripes::run < capacity)
    layout.count *= 2;

  std::size_t appended = 0;
  detail::run_call(on, [&] {
    detail::backend::refuse_capture(on.handle, "learning how much a kernel appended");
    std::vector<unsigned long long> counts(layout.count * stripes::spacing + 1);
    const std::size_t bytes = counts.size() * sizeof(counts[0]);
    const detail::device_scratch<unsigned long long> counters(on, counts.size());
    detail::backend::set_words(counters.get(), 0, 1, bytes, on.handle);
    std::forward<Launch>(launch)(appender<T>(room, capacity, layout, counters.get()));
    detail::download_value(on, counts.data(), counters.get(), bytes);
    if (counts.back() != 0)
      throw append_overflow(vector.capacity() + counts.back(), vector.capacity());

    std::size_t filled[stripes::most];
    for (unsigned stripe = 0; stripe < layout.count; ++stripe) {
      appended += filled[stripe] = std::min<std::size_t>(counts[stripe * stripes::spacing],
                                                         layout.places_below(stripe, capacity));
    }
    if constexpr (is_striped) detail::make_contiguous(on, room, layout, filled, appended);
    if (Vector::space != memory_space::device) on.wait();
  });
  detail::vector_access::resize_as_is(vector, vector.size() + appended);
  return appended;
}

}  // namespace gpucontainers
