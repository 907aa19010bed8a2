# Settings for the project's own programs. None of this reaches a consumer.
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CXX_STANDARD 17 CACHE STRING "C++ standard of the tests")
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

option(GPUCONTAINERS_STAND_IN "Build only the tests that run on the stand-in for the CUDA runtime" OFF)
option(GPUCONTAINERS_DIFFERENTIAL "Build the slow tests and benchmarks that compare our calls with Thrust's" ON)
option(GPUCONTAINERS_LINK_RUNTIME "Link the programs with the compiled runtime" ON)
include(${CMAKE_CURRENT_LIST_DIR}/bundle.cmake)

if(GPUCONTAINERS_BACKEND STREQUAL "CUDA" AND NOT GPUCONTAINERS_STAND_IN)
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
    execute_process(COMMAND nvidia-smi -L RESULT_VARIABLE no_gpu OUTPUT_QUIET ERROR_QUIET)
    if(no_gpu)
      set(CMAKE_CUDA_ARCHITECTURES 90-real)
    else()
      set(CMAKE_CUDA_ARCHITECTURES native)
    endif()
  endif()
  set(CMAKE_CUDA_STANDARD ${CMAKE_CXX_STANDARD})
  enable_language(CUDA)
endif()

find_path(DLPACK_INCLUDE_DIR dlpack/dlpack.h)

# An optional peer. Its own package file is passed over, since that would bring a second CCCL.
find_path(RMM_INCLUDE_DIR rmm/device_uvector.hpp)
find_library(RMM_LIBRARY rmm PATH_SUFFIXES lib64)
find_path(RAPIDS_LOGGER_INCLUDE_DIR rapids_logger/logger.hpp)
find_library(RAPIDS_LOGGER_LIBRARY rapids_logger PATH_SUFFIXES lib64)
if(RMM_INCLUDE_DIR AND RMM_LIBRARY AND RAPIDS_LOGGER_INCLUDE_DIR AND RAPIDS_LOGGER_LIBRARY)
  add_library(gpucontainers_rmm INTERFACE)
  target_include_directories(gpucontainers_rmm SYSTEM INTERFACE
    ${RMM_INCLUDE_DIR} ${RAPIDS_LOGGER_INCLUDE_DIR})
  target_compile_definitions(gpucontainers_rmm INTERFACE
    WITH_RMM LIBCUDACXX_ENABLE_EXPERIMENTAL_MEMORY_RESOURCE)
  # librmm looks for the logger only beside itself, so the program must name it.
  target_link_libraries(gpucontainers_rmm INTERFACE -Wl,--push-state,--no-as-needed
    ${RAPIDS_LOGGER_LIBRARY} -Wl,--pop-state ${RMM_LIBRARY})
endif()

add_library(gpucontainers_strict INTERFACE)
target_link_libraries(gpucontainers_strict INTERFACE gpucontainers::gpucontainers)
target_compile_options(gpucontainers_strict INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic;-Wshadow;-Wconversion;-Wsign-conversion;-Werror>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings;-Xcompiler=-Wall,-Wextra,-Werror>"
  "$<$<AND:$<COMPILE_LANGUAGE:CUDA>,$<NOT:$<BOOL:$<TARGET_PROPERTY:MIXES_SIGNS>>>>:-Xcompiler=-Wsign-conversion>")
target_compile_options(gpucontainers_runtime PRIVATE
  $<TARGET_PROPERTY:gpucontainers_strict,INTERFACE_COMPILE_OPTIONS>)
# A target with the property HEADER_ONLY compiles the runtime's bodies itself all the same.
if(GPUCONTAINERS_LINK_RUNTIME)
  target_link_libraries(gpucontainers_strict INTERFACE gpucontainers_runtime)
  target_compile_definitions(gpucontainers_strict INTERFACE
    "$<$<NOT:$<BOOL:$<TARGET_PROPERTY:HEADER_ONLY>>>:GPUCONTAINERS_COMPILED>")
endif()

# Adds a program. On the host back end its .cu files are compiled as C++.
function(gpucontainers_add_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE gpucontainers_strict)
  gpucontainers_adapt_sources(${ARGN})
endfunction()

function(gpucontainers_adapt_sources)
  if(NOT GPUCONTAINERS_BACKEND STREQUAL "CUDA")
    set_source_files_properties(${ARGN} PROPERTIES LANGUAGE CXX)
  endif()
endfunction()

# Registers a test. One that exits with 77 is reported as skipped, and no output can make it so.
function(gpucontainers_register_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES TIMEOUT 300 SKIP_RETURN_CODE 77
    FAIL_REGULAR_EXPRESSION "test cases: +0 ")
endfunction()

# The same for a program that does not look for a GPU itself.
function(gpucontainers_register_gpu_test name program)
  if(GPUCONTAINERS_BACKEND STREQUAL "CUDA" AND NOT GPUCONTAINERS_STAND_IN)
    gpucontainers_register_test(${name} ${PROJECT_SOURCE_DIR}/tools/with_gpu
      $<TARGET_FILE:${program}> ${ARGN})
  else()
    gpucontainers_register_test(${name} ${program} ${ARGN})
  endif()
endfunction()

# Reports a test that this build cannot have as skipped.
function(gpucontainers_skip_test name need)
  gpucontainers_register_test(${name} sh -c "echo \"skipped: needs ${need}\" && exit 77")
endfunction()
