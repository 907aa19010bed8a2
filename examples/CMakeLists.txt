# Each example checks its own result, so they double as tests.
if(GPUCONTAINERS_BACKEND STREQUAL "CUDA")
  find_path(NCCL_INCLUDE_DIR nccl.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
  find_library(NCCL_LIBRARY NAMES nccl libnccl.so.2 HINTS ${CUDAToolkit_LIBRARY_DIR}
               ${CUDAToolkit_BIN_DIR}/../lib)
else()
  set(graph_replay_lacks "the CUDA back end")
endif()
if(NOT (GPUCONTAINERS_BACKEND STREQUAL "CUDA" AND TARGET CUDA::cublas))
  set(cublas_block_lacks "the CUDA back end and cuBLAS")
  set(column_major_gemm_lacks ${cublas_block_lacks})
endif()
if(NOT (NCCL_INCLUDE_DIR AND NCCL_LIBRARY))
  set(nccl_halo_lacks "the CUDA back end and NCCL")
endif()

add_custom_target(examples)
file(GLOB sources CONFIGURE_DEPENDS *.cpp *.cu)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  if(${name}_lacks)
    gpucontainers_skip_test(example_${name} "${${name}_lacks}")
  else()
    gpucontainers_add_program(example_${name} ${source})
    gpucontainers_register_gpu_test(example_${name} example_${name})
    add_dependencies(examples example_${name})
  endif()
endforeach()

target_compile_options(example_conjugate_gradient PRIVATE
  $<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda>)

if(TARGET example_cublas_block)
  target_link_libraries(example_cublas_block PRIVATE CUDA::cublas)
  target_link_libraries(example_column_major_gemm PRIVATE CUDA::cublas)
endif()

if(TARGET example_nccl_halo)
  target_include_directories(example_nccl_halo SYSTEM PRIVATE ${NCCL_INCLUDE_DIR})
  target_link_libraries(example_nccl_halo PRIVATE ${NCCL_LIBRARY})
  gpucontainers_register_gpu_test(example_nccl_halo.three_ranks example_nccl_halo 3)
  set_tests_properties(example_nccl_halo example_nccl_halo.three_ranks PROPERTIES
    ENVIRONMENT NCCL_SOCKET_IFNAME=lo TIMEOUT 60)
endif()

add_subdirectory(python)
