// Taking DLPack tensors over, as views or as vectors.
#pragma once

#include <gpucontainers/detail/core/vector/other_vectors.hpp>
#include <gpucontainers/detail/runtime/streams/run_call.hpp>
#include <gpucontainers/interop/detail/dlpack_checks.hpp>

#include <cstdint>
#include <utility>

GPUCONTAINERS_NAMESPACE_BEGIN
namespace detail {

template <class T, int Rank, memory_space Space, bool DenseRows, class Managed>
grid_view<T, Rank, Space, DenseRows> view_of_tensor(
    const grid_view<T, Rank, Space, DenseRows>* /*type*/, bound_stream on, const Managed& managed) {
  detail::check_elements<T>(managed);
  const DLTensor& tensor = managed.dl_tensor;
  detail::check_memory(tensor.device, Space);
  const box shape = detail::checked_shape(tensor, Rank, sizeof(T), DenseRows);
  char* const first =
      shape.size() == 0 ? nullptr : static_cast<char*>(tensor.data) + tensor.byte_offset;
  if (reinterpret_cast<std::uintptr_t>(first) % alignof(T) != 0) {
    throw_error<std::invalid_argument>("the tensor's data at %p is not aligned to %zu bytes",
                                       static_cast<void*>(first), alignof(T));
  }
  if (tensor.device.device_type == kDLCUDA) {
    if (on.is_ordered && on.stream().device() != tensor.device.device_id) {
      throw_error<std::invalid_argument>(
          "the tensor is on device %d but the stream is on device %d", tensor.device.device_id,
          on.stream().device());
    }
    on = on.on_device(tensor.device.device_id);
  }
  return {{reinterpret_cast<T*>(first), on}, shape};
}

template <class T, memory_space Space, class Managed>
basic_span<T, Space> view_of_tensor(const basic_span<T, Space>* /*type*/, const bound_stream& on,
                                    const Managed& managed) {
  const auto line =
      detail::view_of_tensor(static_cast<grid_view<T, 1, Space, true>*>(nullptr), on, managed);
  return {line.begin().base(), line.size()};
}

template <class Managed>
struct held_tensor final : unique_function {
  stream_share stream;
  unique_dlpack<Managed> tensor;
};

struct release_after_work {
  void operator()(unique_function* held) const noexcept {
    const auto release = [held] { delete held; };
    if (!on || backend::is_exiting()) return release();
    quietly([&] {
      const device_guard guard(on->device);
      const int device = backend::current_device();
      if (backend::is_capturing(on->handle))
        return detail::retire_later(device, release, on->handle);
      if (!on->is_ordered) return retire(device, release);
      on->wait();
      release();
    });
  }

  /// Empty for pageable memory.
  std::optional<bound_stream> on;
};

}  // namespace detail

/// Owns a DLPack tensor, and gives a `View` of it. It waits for the view's stream, or with none for
/// the device, before it calls the tensor's deleter. No other member waits, and none throws.
///
///     auto imported = from_dlpack<matrix_view<float>>(stream, std::move(tensor));
///     fill(imported.view(), 0.f);
template <class View>
class imported_tensor {
 public:
  /// For `from_dlpack`. Takes `tensor` unless it throws. Never waits.
  template <class Managed>
  imported_tensor(const View& view, unique_dlpack<Managed>& tensor) : view_(view) {
    detail::release_after_work release;
    const detail::operands_of operands(view.begin());
    if (const detail::operand* const found = operands.first_queued()) release.on.emplace(found->on);
    auto* const held = new detail::held_tensor<Managed>;
    held->stream = detail::stream_share(release.on.value_or(detail::bound_stream{}));
    held->tensor = std::move(tensor);
    held_ = {held, release};
  }

  /// Empty once moved from.
  [[nodiscard]] View view() const noexcept { return held_ ? view_ : View(); }
  [[nodiscard]] auto begin() const noexcept { return view().begin(); }
  [[nodiscard]] auto end() const noexcept { return view().end(); }

 private:
  View view_;
  std::unique_ptr<detail::unique_function, detail::release_after_work> held_;
};

namespace detail {

template <class Target, class Managed>
auto import_tensor(const bound_stream& on, unique_dlpack<Managed>& tensor) {
  if (!tensor) throw std::invalid_argument("gpucontainers: the tensor is null");
  if constexpr (is_own_vector<Target>) {
    const auto span =
        detail::view_of_tensor(static_cast<typename Target::view_type*>(nullptr), on, *tensor);
    Target result = on.is_ordered ? Target(on.stream()) : Target();
    if (span.empty()) {
      tensor.reset();
    } else {
      result.adopt(span.raw().data(), span.size(),
                   [held = tensor.get()](auto* /*first*/) { dlpack_deleter{}(held); });
      static_cast<void>(tensor.release());
    }
    return result;
  } else {
    return imported_tensor<Target>(
        detail::view_of_tensor(static_cast<Target*>(nullptr), on, *tensor), tensor);
  }
}

}  // namespace detail

/// Takes over a tensor that its producer has made ready for `stream`. If `Target` is one of our
/// vectors, the result is such a vector; if it is a span or a view, an `imported_tensor<Target>`.
///
/// Never waits. Throws `std::invalid_argument` that names the type, device or layout that does not
/// fit, `std::length_error` and `cuda_error`; `tensor` is then left as it was.
template <class Target, class Managed>
[[nodiscard]] auto from_dlpack(stream_ref stream, unique_dlpack<Managed>&& tensor) {
  return detail::import_tensor<Target>(detail::bound_stream::ordered_on(stream), tensor);
}

/// The same in blocking mode, for a tensor that is ready for the default stream.
template <class Target, class Managed>
[[nodiscard]] auto from_dlpack(unique_dlpack<Managed>&& tensor) {
  return detail::import_tensor<Target>({}, tensor);
}

GPUCONTAINERS_NAMESPACE_END
