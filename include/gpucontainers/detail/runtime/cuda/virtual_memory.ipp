// CUDA back end: address ranges and the pages behind them. None of this is stream-ordered.
#pragma once

#include <gpucontainers/detail/runtime/cuda/device.ipp>
#include <gpucontainers/detail/runtime/utility.hpp>

#include <cstddef>

GPUCONTAINERS_RUNTIME_BEGIN
namespace backend {

struct mapping_functions {
  GPUCONTAINERS_DETAIL_DRIVER_FUNCTION(attribute, cuDeviceGetAttribute, 2000);
  GPUCONTAINERS_DETAIL_DRIVER_FUNCTION(granularity, cuMemGetAllocationGranularity, 10020);
  GPUCONTAINERS_DETAIL_DRIVER_FUNCTION(reserve, cuMemAddressReserve, 10020);
  GPUCONTAINERS_DETAIL_DRIVER_FUNCTION(unreserve, cuMemAddressFree, 10020);
  GPUCONTAINERS_DETAIL_DRIVER_FUNCTION(create, cuMemCreate, 10020);
  GPUCONTAINERS_DETAIL_DRIVER_FUNCTION(release, cuMemRelease, 10020);
  GPUCONTAINERS_DETAIL_DRIVER_FUNCTION(map, cuMemMap, 10020);
  GPUCONTAINERS_DETAIL_DRIVER_FUNCTION(unmap, cuMemUnmap, 10020);
  GPUCONTAINERS_DETAIL_DRIVER_FUNCTION(set_access, cuMemSetAccess, 10020);
};

inline const mapping_functions& mapper() {
  static const mapping_functions functions;
  return functions;
}

inline CUmemAllocationProp pages_of(int device) noexcept {
  CUmemAllocationProp properties{};
  properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location = {CU_MEM_LOCATION_TYPE_DEVICE, device};
  return properties;
}

GPUCONTAINERS_DETAIL_BODY std::size_t page_bytes(int device) {
  int is_supported = 0;
  backend::check(
      mapper().attribute(&is_supported, CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED,
                         device),
      "cuDeviceGetAttribute");
  if (is_supported == 0) {
    backend::fail(
        cudaErrorNotSupported,
        "gpucontainers: virtual_allocator needs virtual memory management, which this device "
        "lacks");
  }
  const CUmemAllocationProp properties = pages_of(device);
  std::size_t bytes = 0;
  backend::check(mapper().granularity(&bytes, &properties, CU_MEM_ALLOC_GRANULARITY_RECOMMENDED),
                 "cuMemGetAllocationGranularity");
  return bytes;
}

GPUCONTAINERS_DETAIL_BODY char* try_reserve_addresses(std::size_t bytes) {
  const relaxed_capture_mode guard;
  CUdeviceptr first = 0;
  if (!backend::has_allocated(mapper().reserve(&first, bytes, 0, 0, 0), "cuMemAddressReserve"))
    return nullptr;
  return reinterpret_cast<char*>(first);  // NOLINT(performance-no-int-to-ptr)
}

GPUCONTAINERS_DETAIL_BODY void free_addresses(char* first, std::size_t bytes) {
  backend::check(mapper().unreserve(reinterpret_cast<CUdeviceptr>(first), bytes),
                 "cuMemAddressFree");
}

GPUCONTAINERS_DETAIL_BODY void unmap_pages(char* first, std::size_t bytes) {
  const traced range = traced::free();
  const relaxed_capture_mode guard;
  backend::check(mapper().unmap(reinterpret_cast<CUdeviceptr>(first), bytes), "cuMemUnmap");
}

GPUCONTAINERS_DETAIL_BODY bool try_grant_pages(char* first, std::size_t bytes, int device) {
  const relaxed_capture_mode guard;
  const CUmemAccessDesc access{pages_of(device).location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  const CUresult status =
      mapper().set_access(reinterpret_cast<CUdeviceptr>(first), bytes, &access, 1);
  return backend::has_allocated(status, "cuMemSetAccess");
}

GPUCONTAINERS_DETAIL_BODY bool try_map_pages(char* first, std::size_t bytes, int device) {
  const traced range = traced::allocation(bytes);
  const relaxed_capture_mode guard;
  const CUmemAllocationProp properties = pages_of(device);
  CUmemGenericAllocationHandle pages = 0;
  CUresult status = mapper().create(&pages, bytes, &properties, 0);
  if (status == CUDA_SUCCESS) {
    status = mapper().map(reinterpret_cast<CUdeviceptr>(first), bytes, 0, pages, 0);
    mapper().release(pages);  // The mapping keeps them alive.
  }
  return backend::has_allocated(status, "mapping pages with cuMemCreate and cuMemMap");
}

}  // namespace backend
GPUCONTAINERS_RUNTIME_END
