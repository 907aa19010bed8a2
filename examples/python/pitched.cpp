// A Python module whose matrix goes to PyTorch, CuPy or NumPy and back without a copy.
#include <gpucontainers/algorithm.hpp>
#include <gpucontainers/interop/dlpack.hpp>
#include <gpucontainers/pitched_matrix.hpp>

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <optional>

namespace gc = gpucontainers;
namespace py = pybind11;

namespace {

using namespace py::literals;

/// Never destroyed, since Python may keep a matrix until the process ends.
gc::stream_ref module_stream() {
  static const auto* const stream = new gc::stream(gc::non_blocking);
  return *stream;
}

/// Cells of ours or of another library, and whatever keeps them alive.
struct matrix {
  template <class Owner>
  explicit matrix(std::shared_ptr<Owner> held) : cells(held->view()), owner(std::move(held)) {}

  gc::matrix_view<float> cells;
  std::shared_ptr<const void> owner;
};

template <class Managed>
constexpr const char* capsule_name =
    std::is_same_v<Managed, DLManagedTensor> ? "dltensor" : "dltensor_versioned";

template <class Managed>
constexpr const char* used_capsule_name =
    std::is_same_v<Managed, DLManagedTensor> ? "used_dltensor" : "used_dltensor_versioned";

/// A consumer takes the tensor by renaming the capsule. If none did, the capsule deletes it.
template <class Managed>
py::capsule to_capsule(const matrix& self, gc::stream_ref consumer) {
  auto tensor = gc::to_dlpack<Managed>(consumer, self.cells, self.owner);
  py::capsule result(tensor.get(), capsule_name<Managed>, [](PyObject* capsule) {
    if (PyCapsule_IsValid(capsule, capsule_name<Managed>) == 0) return;
    const gc::unique_dlpack<Managed> unused(
        static_cast<Managed*>(PyCapsule_GetPointer(capsule, capsule_name<Managed>)));
  });
  static_cast<void>(tensor.release());
  return result;
}

py::tuple device_of(const matrix& self) {
  const DLDevice device = gc::to_dlpack(module_stream(), self.cells)->dl_tensor.device;
  return py::make_tuple(static_cast<int>(device.device_type), device.device_id);
}

/// The protocol numbers streams as CUDA does; None is the legacy stream, and -1 asks for no order.
py::capsule to_python(const matrix& self, std::optional<std::intptr_t> stream,
                      std::optional<std::pair<int, int>> max_version, const py::object& dl_device,
                      std::optional<bool> copy) {
  if (copy.value_or(false) || !(dl_device.is_none() || dl_device.equal(device_of(self)))) {
    throw py::buffer_error("a Matrix is shared in place only");
  }
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  const auto handle = reinterpret_cast<gc::stream_ref::native_handle_type>(stream.value_or(1));
  const gc::stream_ref consumer = stream == -1 ? module_stream() : gc::stream_ref(handle);
  return max_version && max_version->first >= 1
             ? to_capsule<DLManagedTensorVersioned>(self, consumer)
             : to_capsule<DLManagedTensor>(self, consumer);
}

template <class Managed>
matrix from_capsule(const py::object& capsule) {
  gc::unique_dlpack<Managed> tensor(
      static_cast<Managed*>(PyCapsule_GetPointer(capsule.ptr(), capsule_name<Managed>)));
  if (!tensor) throw py::error_already_set();
  PyCapsule_SetName(capsule.ptr(), used_capsule_name<Managed>);
  using view = gc::matrix_view<float>;
  return matrix(std::make_shared<gc::imported_tensor<view>>(
      gc::from_dlpack<view>(module_stream(), std::move(tensor))));
}

/// A producer from before DLPack 1.0 does not know `max_version`.
py::object capsule_of(const py::object& source, std::optional<std::intptr_t> stream) {
  try {
    return source.attr("__dlpack__")("stream"_a = stream, "max_version"_a = py::make_tuple(1, 0));
  } catch (const py::error_already_set& error) {
    if (!error.matches(PyExc_TypeError)) throw;
    return source.attr("__dlpack__")("stream"_a = stream);
  }
}

matrix from_python(const py::object& source) {
  const bool is_on_cpu =
      py::int_(source.attr("__dlpack_device__")()[py::int_(0)]).cast<int>() == kDLCPU;
  std::optional<std::intptr_t> stream;
  if (!is_on_cpu) stream = reinterpret_cast<std::intptr_t>(module_stream().get());
  const py::object capsule = capsule_of(source, stream);
  return PyCapsule_IsValid(capsule.ptr(), capsule_name<DLManagedTensor>) != 0
             ? from_capsule<DLManagedTensor>(capsule)
             : from_capsule<DLManagedTensorVersioned>(capsule);
}

/// The argument for a kernel that takes a `matrix_view<float>`.
py::bytes view_bytes(const matrix& self) {
  return {reinterpret_cast<const char*>(&self.cells), sizeof self.cells};
}

std::intptr_t stream_number(const matrix& self) {
  return reinterpret_cast<std::intptr_t>(self.cells.stream().get());
}

}  // namespace

PYBIND11_MODULE(pitched, module) {
  py::class_<matrix>(module, "Matrix")
      .def(py::init([](std::size_t rows, std::size_t cols) {
        return matrix(std::make_shared<gc::pitched_matrix<float>>(module_stream(), rows, cols));
      }))
      .def_property_readonly("pitch", [](const matrix& self) { return self.cells.pitch(); })
      .def("fill", [](const matrix& self, float value) { gc::fill(self.cells, value); })
      .def("values", [](const matrix& self) { return gc::to_host(self.cells); })
      .def_property_readonly("view", view_bytes)
      .def_property_readonly("stream", stream_number)
      .def("__dlpack_device__", device_of)
      .def("__dlpack__", to_python, py::kw_only(), "stream"_a = py::none(),
           "max_version"_a = py::none(), "dl_device"_a = py::none(), "copy"_a = py::none());
  module.def("from_dlpack", from_python);
  module.def("bytes_in_use", [] { return gc::device_pool::current().statistics().in_use; });
  module.attr("on_gpu") = GPUCONTAINERS_CUDA_BACKEND != 0;
}
