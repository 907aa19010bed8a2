# Defines gpucontainers::compiled, whose runtime is built from source with the project that uses it.
# That target is an imported one, so a project that exports its own targets need not export ours.
function(_gpucontainers_add_compiled include_dir)
  if(TARGET gpucontainers::compiled OR NOT CMAKE_CXX_COMPILER_LOADED)
    return()
  endif()
  add_library(gpucontainers_runtime STATIC EXCLUDE_FROM_ALL "${include_dir}/gpucontainers/compiled.cpp")
  target_include_directories(gpucontainers_runtime PRIVATE "${include_dir}")
  target_link_libraries(gpucontainers_runtime PRIVATE gpucontainers::detail_backend)
  # Each shared object gets a copy, which calls that object's CUDA runtime. All share one state.
  set_target_properties(gpucontainers_runtime PROPERTIES POSITION_INDEPENDENT_CODE ON
    CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

  add_library(gpucontainers::compiled INTERFACE IMPORTED GLOBAL)
  target_include_directories(gpucontainers::compiled INTERFACE "${include_dir}")
  target_compile_definitions(gpucontainers::compiled INTERFACE GPUCONTAINERS_COMPILED)
  target_link_libraries(gpucontainers::compiled INTERFACE gpucontainers_runtime
    gpucontainers::detail_backend)
endfunction()
