# Finds what the chosen back end needs. The installed package runs this too, so one installation
# serves every back end.
if(TARGET gpucontainers::detail_backend)
  return()
endif()

set(GPUCONTAINERS_BACKEND CUDA CACHE STRING "Thrust's device system: CUDA, CPP, OMP or TBB")
if(NOT GPUCONTAINERS_BACKEND MATCHES "^(CUDA|CPP|OMP|TBB)$")
  message(FATAL_ERROR
    "GPUCONTAINERS_BACKEND is '${GPUCONTAINERS_BACKEND}'; it must be CUDA, CPP, OMP or TBB")
endif()

function(_gpucontainers_add_backend)
  find_package(Threads REQUIRED GLOBAL)
  set(libraries Threads::Threads)

  if(GPUCONTAINERS_BACKEND STREQUAL "CUDA")
    find_package(CUDAToolkit 12 REQUIRED GLOBAL)
    string(TOUPPER "${CMAKE_CUDA_RUNTIME_LIBRARY}" runtime)
    if(runtime STREQUAL "SHARED")
      list(APPEND libraries CUDA::cudart)
    else()
      list(APPEND libraries CUDA::cudart_static)
    endif()
  else()
    # Only as a place to find CCCL.
    find_package(CUDAToolkit QUIET)
    if(GPUCONTAINERS_BACKEND STREQUAL "OMP")
      find_package(OpenMP REQUIRED GLOBAL COMPONENTS CXX)
      list(APPEND libraries OpenMP::OpenMP_CXX)
    elseif(GPUCONTAINERS_BACKEND STREQUAL "TBB")
      find_package(TBB REQUIRED GLOBAL)
      list(APPEND libraries TBB::tbb)
    endif()
  endif()

  # CCCL's own CCCL::Thrust target would fix the device system, so take the headers without it.
  if(NOT TARGET Thrust::Thrust)
    set(components COMPONENTS libcudacxx CUB Thrust)
    set(CCCL_ENABLE_DEFAULT_THRUST_TARGET OFF)
    # As a hint, the chosen toolkit's own CCCL comes before that of another toolkit on the PATH.
    find_package(CCCL CONFIG QUIET GLOBAL ${components} HINTS "${CUDAToolkit_LIBRARY_DIR}/cmake")
    if(NOT CCCL_FOUND AND GPUCONTAINERS_DEVELOP)
      include(FetchContent)
      FetchContent_Declare(cccl GIT_REPOSITORY https://github.com/NVIDIA/cccl.git GIT_TAG v3.0.1
                           GIT_SHALLOW ON SOURCE_SUBDIR lib)
      FetchContent_MakeAvailable(cccl)
      find_package(CCCL CONFIG GLOBAL ${components} PATHS "${cccl_SOURCE_DIR}/lib/cmake")
    endif()
    if(NOT CCCL_FOUND)
      message(FATAL_ERROR "gpucontainers needs CCCL 2.8 or later: set CCCL_ROOT to its prefix")
    endif()
  endif()

  add_library(gpucontainers::detail_backend INTERFACE IMPORTED GLOBAL)
  target_link_libraries(gpucontainers::detail_backend INTERFACE
    Thrust::Thrust CUB::CUB libcudacxx::libcudacxx ${libraries})
  target_compile_definitions(gpucontainers::detail_backend INTERFACE
    THRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_${GPUCONTAINERS_BACKEND})
  target_compile_features(gpucontainers::detail_backend INTERFACE cxx_std_17)
endfunction()

_gpucontainers_add_backend()
