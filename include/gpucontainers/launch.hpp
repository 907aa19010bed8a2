// Launching your own kernels over containers, ordered as the library's calls are.
#pragma once

#include <gpucontainers/detail/runtime/config.hpp>

#if GPUCONTAINERS_CUDA_BACKEND

#include <gpucontainers/detail/core/checked_arguments.hpp>
#include <gpucontainers/detail/structures/kernel_arguments.hpp>
#include <gpucontainers/stream.hpp>
#include <gpucontainers/views.hpp>

#include <cuda_runtime_api.h>

#include <cstddef>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

GPUCONTAINERS_NAMESPACE_BEGIN

/// What goes between `<<<` and `>>>`, but for the stream.
struct launch_config {
  /// Never throws or waits.
  launch_config(dim3 blocks, dim3 threads, std::size_t dynamic_shared_bytes = 0) noexcept
      : grid(blocks), block(threads), shared_bytes(dynamic_shared_bytes) {}
  /// The same in one dimension, from any integers.
  template <class Blocks, class Threads,
            detail::require<std::is_integral_v<Blocks> && std::is_integral_v<Threads>> = 0>
  launch_config(Blocks blocks, Threads threads, std::size_t dynamic_shared_bytes = 0) noexcept
      : launch_config(extent_of(blocks), extent_of(threads), dynamic_shared_bytes) {}

  dim3 grid;
  dim3 block;
  std::size_t shared_bytes;

 private:
  /// A count that does not fit becomes one that CUDA refuses.
  template <class Count>
  static dim3 extent_of(Count count) noexcept {
    return {static_cast<unsigned long long>(count) <= ~0U ? static_cast<unsigned>(count) : 0};
  }
};

namespace detail {

/// The compiler's note on this error shows all three.
template <std::size_t ArgumentNumber, class Argument, class Parameter>
struct kernel_argument_check {
  static_assert(fits_parameter<Parameter, Argument>,
                "gpucontainers: an argument of launch does not fit the kernel's parameter. A "
                "container that a kernel can reach becomes its view, a raw view, a cuda::std::span "
                "or a pointer, and a const one stays const.");
};

template <class... Parameters>
struct kernel_signature {
  /// Names only the first argument that does not fit.
  template <class... Arguments, std::size_t... Index>
  static constexpr bool accepts(std::index_sequence<Index...> /*indices*/) {
    return std::conjunction_v<fits<Index + 1, Arguments, Parameters>...>;
  }

 private:
  template <std::size_t Number, class Argument, class Parameter>
  struct fits : kernel_argument_check<Number, Argument, Parameter>,
                std::bool_constant<fits_parameter<Parameter, Argument>> {};
};

/// That of the first argument that the kernel may write, or else of the first that has one.
template <class... Arguments>
bound_stream stream_for_kernel(const operand_list& operands,
                               const accessed<Arguments>&... arguments) {
  const operand* chosen = nullptr;
  for (const operand& each : operands) {
    if (!each.is_gpu_accessible() || !each.has_owner()) continue;
    if (chosen == nullptr || (each.may_be_written && !chosen->may_be_written)) chosen = &each;
  }
  const bound_stream on = chosen != nullptr ? bound_stream(chosen->on) : bound_stream();
  if (this_thread().scope == nullptr) return on;
  const device_guard guard(on.device);
  return detail::stays_in_scope(arguments.argument...) ? on.in_scope() : on.waiting_in_scope();
}

// Each function that is handed a kernel is static: see detail/runtime/launch.hpp.

template <class... Ready>
static void launch_ready(const std::optional<bound_stream>& named, const launch_config& config,
                         const void* kernel, Ready&&... ready) {
  const operands_of operands(ready.access...);
  const bound_stream on = named ? *named : detail::stream_for_kernel(operands, ready.access...);
  ordered_call call(on, call_kind::outermost, &operands);
  operands.check_reach();
  void* addresses[] = {static_cast<void*>(std::addressof(ready.parameter))..., nullptr};
  backend::check(::cudaLaunchKernel(kernel, config.grid, config.block, addresses,
                                    config.shared_bytes, on.handle),
                 "cudaLaunchKernel");
  call.finish();
}

template <class... Parameters, class... Arguments>
static void launch_on([[maybe_unused]] const std::optional<bound_stream>& named,
                      [[maybe_unused]] const launch_config& config,
                      [[maybe_unused]] void (*kernel)(Parameters...),
                      [[maybe_unused]] Arguments&... arguments) {
  static_assert(sizeof...(Arguments) == sizeof...(Parameters),
                "gpucontainers: launch needs one argument for each of the kernel's parameters, "
                "those with default values too");
  if constexpr (sizeof...(Arguments) == sizeof...(Parameters)) {
    if constexpr (kernel_signature<Parameters...>::template accepts<Arguments...>(
                      std::index_sequence_for<Arguments...>())) {
      const named_call call("gc::launch");
      [[maybe_unused]] const checked_arguments views(arguments...);
      detail::launch_ready(named, config, reinterpret_cast<const void*>(kernel),
                           detail::prepare_argument<Parameters>(arguments)...);
    }
  }
}

/// One argument of a `cuda::launch`, which keeps it until the kernel is queued.
template <class View>
class cccl_launch_argument {
 public:
  cccl_launch_argument(stream_ref stream, const View& view)
      : view_(view),
        operands_(detail::operand_of(view)),
        call_(bound_stream::ordered_on(stream).bound(), call_kind::step, &operands_,
              "cuda::launch") {}
  // nvcc would take an implicit destructor for a device function too, as `cuda::launch` is one.
  ~cccl_launch_argument() {
    detail::quietly([this] { call_.finish(); });
  }

  [[nodiscard]] View transformed_argument() const { return view_; }

 private:
  View view_;
  operands_of operands_;
  ordered_call call_;
};

template <class Argument>
using own_policy =
    require<std::is_same_v<decltype(std::declval<const Argument&>().policy()), view_policy>>;

}  // namespace detail

/// Launches `kernel` as a library call, ordered like `copy` with every container that it is given.
/// It runs in the mode and on the stream of the first argument that it may write, or else of the
/// first that has one. With none it blocks, on the default stream.
///
/// A container, a view or an iterator becomes the parameter's type: one of our views, a raw view, a
/// `cuda::std::span`, or for contiguous elements a pointer. It is read or written as the parameter
/// is const or not, which for a mirror picks the access.
///
/// Throws `cuda_error` for a launch that CUDA refuses, `std::invalid_argument` for padded rows as a
/// pointer and for memory that the device cannot reach, and a mirror's access errors.
///
///     __global__ void scale(float* values, const float* by, int count);
///     launch({blocks, threads}, scale, v, factor, n);
template <class... Parameters, class... Arguments>
static void launch(const launch_config& config, void (*kernel)(Parameters...),
                   Arguments&&... arguments) {
  detail::launch_on({}, config, kernel, arguments...);
}

/// The same, queued on `stream`.
template <class... Parameters, class... Arguments>
static void launch(stream_ref stream, const launch_config& config, void (*kernel)(Parameters...),
                   Arguments&&... arguments) {
  detail::launch_on(detail::bound_stream::ordered_on(stream), config, kernel, arguments...);
}

/// The hook by which `cuda::launch`, from CCCL 3.2, turns a container into its view and orders the
/// kernel with it. One that is not const counts as written. Throws `cuda_error`, and a mirror's
/// access errors. Waits only as a mirror's access does.
template <
    class Stream, class Argument,
    detail::require<detail::is_detected<detail::own_policy, detail::remove_cvref_t<Argument>>> = 0,
    class = detail::this_build>
auto transform_launch_argument(const Stream& stream, Argument&& argument) {
  const auto& view = detail::viewed<true>(argument);
  detail::note_size_use(argument, detail::operand_of(view));
  return detail::cccl_launch_argument<detail::remove_cvref_t<decltype(view)>>(stream.get(), view);
}

GPUCONTAINERS_NAMESPACE_END

#endif
