find_package(doctest CONFIG QUIET)
if(NOT doctest_FOUND)
  include(FetchContent)
  FetchContent_Declare(doctest GIT_REPOSITORY https://github.com/doctest/doctest.git
                       GIT_TAG v2.4.12 GIT_SHALLOW ON SYSTEM)
  FetchContent_MakeAvailable(doctest)
endif()

if(GPUCONTAINERS_STAND_IN)
  # Its definitions come first on the link line, so nothing is taken from the real runtime.
  set(stand_in_sources stand_in/copies.cpp stand_in/driver.cpp stand_in/failures.cpp
    stand_in/machine.cpp stand_in/memory.cpp stand_in/slow_work.cpp stand_in/streams.cpp)
  add_library(slow_work OBJECT ${stand_in_sources})
  target_compile_definitions(slow_work PUBLIC ON_STAND_IN)
else()
  add_library(slow_work OBJECT support/slow_work.cu)
  gpucontainers_adapt_sources(support/slow_work.cu)
endif()
target_include_directories(slow_work PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(slow_work PUBLIC gpucontainers_strict)

add_library(test_main OBJECT support/main.cpp)
target_compile_definitions(test_main PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS
  LIBCUDACXX_ENABLE_EXPERIMENTAL_MEMORY_RESOURCE)
target_link_libraries(test_main PUBLIC doctest::doctest gpucontainers_strict)

find_package(Python3 COMPONENTS Interpreter)
include(functions.cmake)
include(files.cmake)
set(reliability.devices.arguments --needs-two-gpus)

if(DLPACK_INCLUDE_DIR)
  target_include_directories(test_main SYSTEM PUBLIC ${DLPACK_INCLUDE_DIR})
  list(APPEND host_compiled_files interop/dlpack_test.cpp)
else()
  skip_files("dlpack/dlpack.h" interop/dlpack_test.cpp)
endif()

if(GPUCONTAINERS_STAND_IN)
  add_suite(thread_tests ${threaded_files})
  add_suite(container_tests ${host_compiled_files} ${both_compilers_files} ${device_memory_files})
  add_suite(stand_in_tests ${stand_in_files} ${structure_files} ${ordering_files} ${random_program_files})
  add_lone_test(runtime/trace_test.cpp)
  add_lone_test(runtime/other_capture_test.cpp)
  # The macro renames the runtime's functions, so the stand-in is built with it as well.
  gpucontainers_add_program(runtime.per_thread_stream runtime/per_thread_stream_test.cpp
    support/main.cpp ${stand_in_sources})
  target_compile_definitions(runtime.per_thread_stream PRIVATE ON_STAND_IN
    CUDA_API_PER_THREAD_DEFAULT_STREAM=1)
  set_target_properties(runtime.per_thread_stream PROPERTIES HEADER_ONLY ON)
  target_include_directories(runtime.per_thread_stream PRIVATE .)
  target_link_libraries(runtime.per_thread_stream PRIVATE doctest::doctest)
  gpucontainers_register_test(runtime.per_thread_stream runtime.per_thread_stream)
  # Each kind of wait must be needed: without it, that test has to fail in just that way.
  function(expect_failure_without wait test_case failure)
    list(JOIN CMAKE_CROSSCOMPILING_EMULATOR " " emulator)
    set(program "${emulator} $<TARGET_FILE:container_tests>")
    gpucontainers_register_test(stand_in.without_${wait}_waits sh -c
      "STAND_IN_IGNORES=${wait} ${program} '-tc=${test_case}*' 2>&1 | cat")
    set_tests_properties(stand_in.without_${wait}_waits PROPERTIES
      PASS_REGULAR_EXPRESSION "${failure}")
  endfunction()
  set(unordered "stand-in violation: memory is used beside work that it does not follow")
  expect_failure_without(stream "a blocking call has finished when it returns<"
    "CHECK\\( blocking.is_done\\(\\) \\) is NOT correct")
  expect_failure_without(device "a blocking free waits for the whole device" "${unordered}")
  expect_failure_without(event "reading and growing follow the stream"
    "CHECK\\( starts_with\\(container, 1\\) \\) is NOT correct|${unordered}")
  expect_failure_without(edge "a copy is ordered both ways" "${unordered}")
elseif(GPUCONTAINERS_BACKEND STREQUAL "CUDA")
  add_suite(container_tests ${threaded_files} ${host_compiled_files} ${both_compilers_files}
    ${device_memory_files} ${graph_files} ${structure_files} ${ordering_files})
  add_suite(structure_tests NVCC ${structure_files} ${structure_kernel_files}
    structures/replay_test.cu)
  add_suite(result_tests NVCC ${result_files} ${graph_files} ${random_program_files}
    ${ordering_kernel_files})
  # With no caches the host tests a loop's flag, as it does for a host compiler.
  gpucontainers_register_test(results.loops_on_host result_tests
    --source-file=*/results/graph_kernels_test.cu,*/results/pipelines_test.cu)
  set_tests_properties(results.loops_on_host PROPERTIES ENVIRONMENT GPUCONTAINERS_NO_CACHE=1)
  add_suite(algorithm_tests NVCC ${algorithm_files})
  add_suite(kernel_tests NVCC ${kernel_files} ${gpu_files} ${both_compilers_files})
  add_suite(thrust_call_tests NVCC ${thrust_call_files})
  # clang warns about each copy of nvcc's own wrapper of a lambda.
  target_compile_options(thrust_call_tests PRIVATE --extended-lambda
    $<$<CXX_COMPILER_ID:Clang>:-Xcompiler=-Wno-error=deprecated-copy>)
  if(GPUCONTAINERS_DIFFERENTIAL)
    foreach(file IN LISTS differential_files)
      add_lone_test(${file})
    endforeach()
    # The scan takes another way on GPUs with less shared memory, whose code any GPU can run.
    add_doctest_program(results.scan_tiles.sm_75 results/scan_tiles_test.cu)
    set_target_properties(results.scan_tiles.sm_75 PROPERTIES CUDA_ARCHITECTURES 75-virtual)
    gpucontainers_register_test(results.scan_tiles.sm_75 results.scan_tiles.sm_75)
  else()
    gpucontainers_skip_test(results.scan_tiles.sm_75 "GPUCONTAINERS_DIFFERENTIAL")
    skip_files("GPUCONTAINERS_DIFFERENTIAL" ${differential_files})
  endif()
  add_test(NAME thrust_calls.without_gpu COMMAND thrust_call_tests --source-file=*/thrust_calls/errors_test.cu
    "--test-suite=no GPU")
  set_tests_properties(thrust_calls.without_gpu PROPERTIES ENVIRONMENT CUDA_VISIBLE_DEVICES=
    FAIL_REGULAR_EXPRESSION "test cases: +0 ")
  add_python_test(thrust_calls.every_algorithm thrust_calls/check_routing.py
    ${PROJECT_SOURCE_DIR}/include/gpucontainers/detail/thrust/routing.hpp
    "$<TARGET_PROPERTY:thrust_call_tests,INCLUDE_DIRECTORIES>")
  if(CMAKE_BUILD_TYPE MATCHES "Rel")
    gpucontainers_skip_test(linking.kernel_names "a build that inlines nothing")
  else()
    foreach(suite structure_tests result_tests kernel_tests algorithm_tests thrust_call_tests)
      target_compile_options(${suite} PRIVATE -Xcompiler=-ffunction-sections)
      list(APPEND kernel_objects $<TARGET_OBJECTS:${suite}>)
    endforeach()
    add_python_test(linking.kernel_names linking/check_kernel_names.py ${kernel_objects})
  endif()
  # These take or measure all of the GPU's memory, or all of the cores.
  set_tests_properties(container.errors container.growth reliability.large reliability.load
    reliability.pressure memory.device_cache PROPERTIES RUN_SERIAL ON)
  add_lone_test(runtime/contexts_test.cu)
  add_lone_test(runtime/other_capture_test.cpp)
  add_lone_test(runtime/per_thread_stream_test.cpp)
  add_lone_test(runtime/trace_test.cpp)
  add_doctest_program(reliability.by_value reliability/by_value_test.cu)
  foreach(left_out vector matrix)
    gpucontainers_register_test(reliability.by_value.without_${left_out} reliability.by_value
      --test-suite-exclude=${left_out})
  endforeach()
  gpucontainers_add_program(interop.ipc interop/ipc_test.cpp)
  gpucontainers_register_gpu_test(interop.ipc interop.ipc)
  if(TARGET CUDA::cublas AND TARGET CUDA::cufft)
    add_lone_test(interop/math_libraries_test.cpp CUDA::cublas CUDA::cufft)
  else()
    skip_files("cuBLAS and cuFFT" interop/math_libraries_test.cpp)
  endif()
  if(TARGET CUDA::nvrtc)
    add_nvrtc_test(interop.nvrtc)
    add_nvrtc_test(interop.nvrtc.checked GPUCONTAINERS_CHECKED)
  else()
    skip_files("NVRTC" interop/nvrtc_test.cpp)
  endif()
  if(TARGET gpucontainers_rmm)
    add_lone_test(interop/rmm_test.cpp gpucontainers_rmm)
  else()
    skip_files("RMM" interop/rmm_test.cpp)
  endif()
else()
  add_suite(container_tests ${threaded_files} ${host_compiled_files} ${both_compilers_files})
  add_suite(kernel_tests ${algorithm_files} ${kernel_files} ${result_files} ${graph_files})
  add_suite(structure_tests ${structure_files} ${structure_kernel_files})
  skip_files("the CUDA back end" ${gpu_files} ${thrust_call_files} ${device_memory_files}
    ${ordering_files} ${random_program_files} ${ordering_kernel_files}
    ${differential_files} reliability/by_value_test.cu structures/replay_test.cu
    runtime/contexts_test.cu runtime/other_capture_test.cpp runtime/per_thread_stream_test.cpp
    runtime/trace_test.cpp interop/ipc_test.cpp interop/math_libraries_test.cpp
    interop/nvrtc_test.cpp interop/rmm_test.cpp)
endif()

set_tests_properties(memory.no_cache PROPERTIES ENVIRONMENT GPUCONTAINERS_NO_CACHE=1)

gpucontainers_add_program(process_test reliability/process_test.cpp)
target_link_libraries(process_test PRIVATE slow_work)
foreach(scenario exit reset reset_and_go_on reset_with_cached_blocks reset_with_mapped_pages
    kernel_fault no_gpu)
  if(NOT (GPUCONTAINERS_BACKEND STREQUAL "CUDA" OR scenario STREQUAL "exit"))
    gpucontainers_skip_test(process.${scenario} "the CUDA back end")
    continue()
  elseif(scenario STREQUAL "no_gpu")
    gpucontainers_register_test(process.${scenario} process_test ${scenario})
  else()
    gpucontainers_register_gpu_test(process.${scenario} process_test ${scenario})
  endif()
  set_tests_properties(process.${scenario} PROPERTIES FAIL_REGULAR_EXPRESSION ".")
endforeach()
set_tests_properties(process.reset_with_mapped_pages PROPERTIES RUN_SERIAL ON)
set_tests_properties(process.no_gpu PROPERTIES ENVIRONMENT CUDA_VISIBLE_DEVICES=)

if(GPUCONTAINERS_STAND_IN)
  return()
endif()

add_python_test(reliability.every_threshold reliability/check_thresholds.py
  ${PROJECT_SOURCE_DIR}/include/gpucontainers/detail/runtime/thresholds.hpp ${CMAKE_CURRENT_SOURCE_DIR})

add_lone_test(container/ranges_test.cpp)
set_target_properties(container.ranges PROPERTIES CXX_STANDARD 20)

add_lone_test(reliability/checked_test.cu)
if(GPUCONTAINERS_BACKEND STREQUAL "CUDA")
  # Nothing runs on the device after a trap, so each has a process of its own.
  function(expect_trap name message)
    gpucontainers_register_test(reliability.checked.${name} reliability.checked --no-skip
      "-tc=trap: ${name}")
    set_tests_properties(reliability.checked.${name} PROPERTIES PASS_REGULAR_EXPRESSION
      "gpucontainers: ${message}, in thread .2, 0, 0. of block .1, 0, 0.")
  endfunction()
  expect_trap(index "index 3 is out of range for size 3")
  expect_trap(axis "column 3 is out of range for size 3")
  expect_trap(bounded "index 3 is out of range for size 1")
  expect_trap(stale "this view or iterator was taken before its container reallocated or was destroyed")
endif()

if(Thrust_VERSION VERSION_GREATER_EQUAL 3.2)
  add_lone_test(iterator/libcudacxx_test.cu)
  if(GPUCONTAINERS_BACKEND STREQUAL "CUDA")
    add_lone_test(ordering/cccl_launch_test.cu)
  endif()
else()
  skip_files("CCCL 3.2" iterator/libcudacxx_test.cu ordering/cccl_launch_test.cu)
endif()

if(WIN32)
  add_lone_test(runtime/windows_test.cpp)
endif()

add_subdirectory(debugger)
add_subdirectory(diagnostics)
add_subdirectory(every_call)
add_subdirectory(linking)
add_subdirectory(neighbours)
add_subdirectory(compile_errors)

if(GPUCONTAINERS_BACKEND STREQUAL "CUDA")
  add_test(NAME package.nvcc_on_cpp COMMAND ${CMAKE_CUDA_COMPILER} -x c++ -c -o nvcc_on_cpp.o
    -I${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR}/package/plain_nvcc.cu)
  set_tests_properties(package.nvcc_on_cpp PROPERTIES LABELS "compiles;package")
endif()

foreach(route find_package clone add_subdirectory fetch_content)
  add_test(NAME package.${route} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/check.sh ${route}
    -DGPUCONTAINERS_BACKEND=${GPUCONTAINERS_BACKEND} -DCCCL_DIR=${CCCL_DIR}
    -DCMAKE_CUDA_ARCHITECTURES=${CMAKE_CUDA_ARCHITECTURES})
  set_tests_properties(package.${route} PROPERTIES LABELS "compiles;package" SKIP_RETURN_CODE 77)
endforeach()
