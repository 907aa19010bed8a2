// Handing containers and views out as DLPack tensors.
#pragma once

#include <gpucontainers/detail/core/iterators/inspection.hpp>
#include <gpucontainers/detail/core/iterators/range_access.hpp>
#include <gpucontainers/detail/runtime/streams/run_call.hpp>
#include <gpucontainers/interop/dlpack_tensor.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <utility>

GPUCONTAINERS_NAMESPACE_BEGIN
namespace detail {

/// A tensor with all that it points to. `Kept` is a container, or a shared owner.
template <class Managed, class Kept>
struct exported_tensor {
  /// A consumer calls this with its own work still queued, on streams that nobody can name.
  static void finish(Managed* tensor) noexcept {
    auto* const self = static_cast<exported_tensor*>(tensor->manager_ctx);
    if (!self->kept || self->device == unknown_device || backend::is_exiting()) return delete self;
    detail::retire(self->device, [self] { delete self; });
  }

  template <class Grid>
  void describe(const Grid& grid) {
    constexpr memory_space space = iterator_space<typename Grid::iterator>;
    for (int axis = 0; axis < Grid::rank; ++axis) {
      shape[axis] = static_cast<std::int64_t>(grid.extent(axis));
      strides[axis] = static_cast<std::int64_t>(detail::stride_in_elements(grid, axis));
    }
    void* const first = const_cast<typename Grid::value_type*>(detail::raw_address(grid.data()));
    if (space != memory_space::pageable) {
      device = space == memory_space::device && !grid.empty() ? backend::device_of_memory(first)
                                                              : grid.stream().device();
    }
    managed.dl_tensor = {grid.empty() ? nullptr : first,
                         {dlpack_device_type(space), space == memory_space::device ? device : 0},
                         Grid::rank,
                         dlpack_type<typename Grid::value_type>,
                         shape,
                         strides,
                         0};
    managed.manager_ctx = this;
    managed.deleter = finish;
    constexpr bool is_read_only = std::is_const_v<typename Grid::element_type>;
    if constexpr (is_versioned<Managed>) {
      managed.version = {dlpack_major_version, 0};
      managed.flags = is_read_only ? dlpack_read_only : 0;
    } else {
      static_assert(!is_read_only, "gpucontainers: only DLManagedTensorVersioned can be read-only");
    }
  }

  Managed managed{};  // NOLINT(bugprone-invalid-enum-default-initialization): see describe()
  std::int64_t shape[3] = {};
  std::int64_t strides[3] = {};
  int device = unknown_device;
  std::optional<Kept> kept;
};

template <class Container>
using set_stream_call = decltype(std::declval<Container&>().set_stream(stream_ref()));

template <class Managed, class Source>
unique_dlpack<Managed> export_tensor(const std::optional<bound_stream>& consumer, Source&& source,
                                     std::shared_ptr<const void> owner) {
  constexpr bool takes_source = !std::is_reference_v<Source> && is_detected<view_of, Source>;
  static_assert(!takes_source || !std::is_const_v<Source>,
                "gpucontainers: a const container cannot be moved into a tensor");
  using kept = std::conditional_t<takes_source, Source, std::shared_ptr<const void>>;
  auto result = std::make_unique<exported_tensor<Managed, kept>>();
  const auto grid = detail::as_grid(detail::as_view(source));
  result->describe(grid);
  if (result->device != unknown_device) {
    const device_guard guard(result->device);
    const bound_stream producer = gpucontainers_stream_of(grid.begin().base()).bound();
    consumer ? order_streams(producer, *consumer) : producer.wait();
  }
  if constexpr (takes_source) {
    Source& kept_source = result->kept.emplace(std::forward<Source>(source));
    if constexpr (is_detected<set_stream_call, Source>) {
      // It may stay with its consumer for longer than a stream that it does not own lives.
      if (result->device != unknown_device && kept_source.is_stream_ordered()) {
        // NOLINTNEXTLINE(bugprone-use-after-move): it gets its elements back
        rollback give_back([&] { source.swap(kept_source); });
        const device_guard guard(result->device);
        const stream own(non_blocking);
        kept_source.set_stream(own);
        give_back.dismiss();
      }
    }
  } else if (owner) {
    result->kept = std::move(owner);
  }
  return unique_dlpack<Managed>(&result.release()->managed);
}

template <class Source>
using if_range = std::enable_if_t<is_range<Source>>;

}  // namespace detail

/// A tensor over a vector, a matrix, a volume or a view, which `consumer` may use from now on.
///
/// It takes over a container passed as an rvalue. Anything else stays the caller's, and `owner`, if
/// given, is kept until the tensor is deleted. A tensor that keeps either waits for the device when
/// it is deleted.
///
/// Never waits. Throws `std::invalid_argument` for a pitch that is not a whole number of elements,
/// and `cuda_error`; a container is then not moved from.
template <class Managed = DLManagedTensorVersioned, class Source, class = detail::if_range<Source>>
[[nodiscard]] unique_dlpack<Managed> to_dlpack(stream_ref consumer, Source&& source,
                                               std::shared_ptr<const void> owner = nullptr) {
  return detail::export_tensor<Managed>(detail::bound_stream::ordered_on(consumer),
                                        std::forward<Source>(source), std::move(owner));
}

/// The same for the CPU or any stream: it waits for the source's stream.
template <class Managed = DLManagedTensorVersioned, class Source, class = detail::if_range<Source>>
[[nodiscard]] unique_dlpack<Managed> to_dlpack(Source&& source,
                                               std::shared_ptr<const void> owner = nullptr) {
  return detail::export_tensor<Managed>({}, std::forward<Source>(source), std::move(owner));
}

GPUCONTAINERS_NAMESPACE_END
