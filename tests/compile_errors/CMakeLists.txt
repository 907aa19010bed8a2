# Each case must fail to compile with exactly one error, which says what to do.
function(expect_compile_error case message)
  set(name compile_errors.${case})
  if(ARGN STREQUAL "CUDA_ONLY" AND NOT GPUCONTAINERS_BACKEND STREQUAL "CUDA")
    gpucontainers_skip_test(${name})
    return()
  endif()
  add_library(${name} OBJECT EXCLUDE_FROM_ALL ${case}.cpp)
  target_link_libraries(${name} PRIVATE gpucontainers::gpucontainers)
  set_target_properties(${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target ${name})
  set_tests_properties(${name} PROPERTIES RESOURCE_LOCK build_tree LABELS compiles
    PASS_REGULAR_EXPRESSION "${message}" FAIL_REGULAR_EXPRESSION "error: .*error: ")
endfunction()

expect_compile_error(needs_kernel "compile this file with nvcc" CUDA_ONLY)
expect_compile_error(no_init_with_constructors "use default_init")
expect_compile_error(write_to_const "cannot write to a const element")
