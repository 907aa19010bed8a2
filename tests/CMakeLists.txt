find_package(doctest CONFIG QUIET)
if(NOT doctest_FOUND)
  include(FetchContent)
  FetchContent_Declare(doctest GIT_REPOSITORY https://github.com/doctest/doctest.git
                       GIT_TAG v2.4.12 GIT_SHALLOW ON SYSTEM)
  FetchContent_MakeAvailable(doctest)
endif()

add_library(test_support STATIC support/main.cpp support/slow_work.cu)
gpucontainers_adapt_sources(support/slow_work.cu)
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(test_support PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
target_link_libraries(test_support PUBLIC doctest::doctest gpucontainers_strict)

function(add_doctest_program name)
  gpucontainers_add_program(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE test_support)
  gpucontainers_register_test(${name})
endfunction()

# One program a file. GPU_ONLY files need the CUDA back end. ALSO_NVCC files are built a second time
# by nvcc, because the library takes other routes where it has kernels.
function(add_tests)
  cmake_parse_arguments(PARSE_ARGV 0 arg "GPU_ONLY;ALSO_NVCC" "STANDARD" "")
  foreach(file IN LISTS arg_UNPARSED_ARGUMENTS)
    string(REGEX REPLACE "_test\\.[a-z]+$" "" name ${file})
    string(REPLACE "/" "." name ${name})
    set(programs ${name})
    if(arg_GPU_ONLY AND NOT GPUCONTAINERS_BACKEND STREQUAL "CUDA")
      gpucontainers_skip_test(${name})
      continue()
    endif()
    add_doctest_program(${name} ${file})
    if(arg_ALSO_NVCC AND GPUCONTAINERS_BACKEND STREQUAL "CUDA")
      file(CONFIGURE OUTPUT ${name}.cu CONTENT "#include \"${file}\"\n")
      add_doctest_program(${name}.nvcc ${CMAKE_CURRENT_BINARY_DIR}/${name}.cu)
      list(APPEND programs ${name}.nvcc)
    endif()
    if(arg_STANDARD)
      set_target_properties(${programs} PROPERTIES
        CXX_STANDARD ${arg_STANDARD} CUDA_STANDARD ${arg_STANDARD})
    endif()
  endforeach()
endfunction()

add_tests(
  runtime/stream_test.cpp
  memory/allocation_test.cpp
  memory/block_pool_test.cpp
  memory/staging_test.cpp
  memory/device_ptr_test.cpp
  memory/device_reference_test.cpp
  iterator/adaptors_test.cu
  view/grid_view_test.cpp
  view/span_test.cu
  interop/mdspan_test.cpp
  algorithm/copy_test.cpp
  algorithm/grid_transform_test.cu
  algorithm/policy_test.cu
  algorithm/transform_test.cu
  algorithm/thrust_elementwise_test.cu
  algorithm/thrust_reordering_test.cu
  container/allocator_test.cpp
  container/append_test.cu
  container/errors_test.cpp
  container/grid_test.cpp
  container/growth_test.cpp
  container/host_ordering_test.cpp
  container/host_vectors_test.cpp
  container/interface_test.cpp
  container/mirror_test.cpp
  container/nontrivial_test.cu
  container/ordering_test.cpp
  container/thrust_vectors_test.cu)
add_tests(ALSO_NVCC algorithm/grid_copy_test.cpp container/element_types_test.cpp container/model_test.cpp)
add_tests(GPU_ONLY container/grid_on_gpu_test.cu runtime/capture_test.cu runtime/per_thread_stream_test.cpp)
add_tests(STANDARD 20 container/ranges_test.cpp)

gpucontainers_add_program(container.static_storage container/static_storage_test.cpp)
gpucontainers_register_test(container.static_storage)

add_doctest_program(linking.host_first linking/host_side_test.cpp linking/device_side.cu)
add_doctest_program(linking.device_first linking/device_side.cu linking/host_side_test.cpp)

add_subdirectory(compile_errors)

foreach(route find_package add_subdirectory fetch_content)
  add_test(NAME package.${route} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/check.sh ${route}
    -DGPUCONTAINERS_BACKEND=${GPUCONTAINERS_BACKEND} -DCCCL_DIR=${CCCL_DIR}
    -DCMAKE_CUDA_ARCHITECTURES=${CMAKE_CUDA_ARCHITECTURES})
  set_tests_properties(package.${route} PROPERTIES LABELS compiles
    SKIP_REGULAR_EXPRESSION "gpucontainers needs a GPU")
endforeach()
