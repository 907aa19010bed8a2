// CUDA back end: address ranges and the pages behind them. None of this is stream-ordered.
#pragma once

#include <cstddef>
#include <gpucontainers/runtime/cuda/device.hpp>
#include <gpucontainers/runtime/utility.hpp>

namespace gpucontainers::detail::backend {

struct mapping_functions {
  GPUCONTAINERS_DETAIL_COLD mapping_functions() {
    find_in_driver(attribute, "cuDeviceGetAttribute");
    find_in_driver(granularity, "cuMemGetAllocationGranularity");
    find_in_driver(reserve, "cuMemAddressReserve");
    find_in_driver(unreserve, "cuMemAddressFree");
    find_in_driver(create, "cuMemCreate");
    find_in_driver(release, "cuMemRelease");
    find_in_driver(map, "cuMemMap");
    find_in_driver(unmap, "cuMemUnmap");
    find_in_driver(set_access, "cuMemSetAccess");
  }

  decltype(cuDeviceGetAttribute)* attribute = nullptr;
  decltype(cuMemGetAllocationGranularity)* granularity = nullptr;
  decltype(cuMemAddressReserve)* reserve = nullptr;
  decltype(cuMemAddressFree)* unreserve = nullptr;
  decltype(cuMemCreate)* create = nullptr;
  decltype(cuMemRelease)* release = nullptr;
  decltype(cuMemMap)* map = nullptr;
  decltype(cuMemUnmap)* unmap = nullptr;
  decltype(cuMemSetAccess)* set_access = nullptr;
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

/// What mapped sizes and addresses are multiples of. Throws where the device cannot map pages.
inline std::size_t page_bytes(int device) {
  int is_supported = 0;
  check(mapper().attribute(&is_supported, CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED,
                           device),
        "cuDeviceGetAttribute");
  if (is_supported == 0) {
    fail(cudaErrorNotSupported,
         "gpucontainers: virtual_allocator needs virtual memory management, which this device "
         "lacks");
  }
  const CUmemAllocationProp properties = pages_of(device);
  std::size_t bytes = 0;
  check(mapper().granularity(&bytes, &properties, CU_MEM_ALLOC_GRANULARITY_RECOMMENDED),
        "cuMemGetAllocationGranularity");
  return bytes;
}

/// Null when address space has run out.
inline char* try_reserve_addresses(std::size_t bytes) {
  const beside_capture guard;
  CUdeviceptr first = 0;
  const CUresult status = mapper().reserve(&first, bytes, 0, 0, 0);
  if (status != CUDA_ERROR_OUT_OF_MEMORY) check(status, "cuMemAddressReserve");
  return reinterpret_cast<char*>(first);  // NOLINT(performance-no-int-to-ptr)
}

inline void free_addresses(char* first, std::size_t bytes) {
  check(mapper().unreserve(reinterpret_cast<CUdeviceptr>(first), bytes), "cuMemAddressFree");
}

/// Takes exactly what one `try_map_pages` mapped.
inline void unmap_pages(char* first, std::size_t bytes) {
  const traced range("gpucontainers: free");
  const beside_capture guard;
  check(mapper().unmap(reinterpret_cast<CUdeviceptr>(first), bytes), "cuMemUnmap");
}

/// False when memory has run out.
inline bool try_map_pages(char* first, std::size_t bytes, int device) {
  const traced range("gpucontainers: allocate");
  const beside_capture guard;
  const auto address = reinterpret_cast<CUdeviceptr>(first);
  const CUmemAllocationProp properties = pages_of(device);
  const CUmemAccessDesc access{properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  CUmemGenericAllocationHandle pages = 0;
  CUresult status = mapper().create(&pages, bytes, &properties, 0);
  if (status == CUDA_SUCCESS) {
    status = mapper().map(address, bytes, 0, pages, 0);
    mapper().release(pages);  // The mapping keeps them alive.
    if (status == CUDA_SUCCESS) {
      status = mapper().set_access(address, bytes, &access, 1);
      if (status != CUDA_SUCCESS) mapper().unmap(address, bytes);
    }
  }
  if (status != CUDA_ERROR_OUT_OF_MEMORY)
    check(status, "mapping pages with cuMemCreate and cuMemMap");
  return status == CUDA_SUCCESS;
}

}  // namespace gpucontainers::detail::backend
