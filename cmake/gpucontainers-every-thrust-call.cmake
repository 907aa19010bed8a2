# Defines gpucontainers::every_thrust_call, which puts that header ahead of each CUDA source. It is an
# imported target, as gpucontainers::compiled is.
function(_gpucontainers_add_every_thrust_call include_dir)
  if(TARGET gpucontainers::every_thrust_call)
    return()
  endif()
  add_library(gpucontainers::every_thrust_call INTERFACE IMPORTED GLOBAL)
  target_include_directories(gpucontainers::every_thrust_call INTERFACE "${include_dir}")
  target_link_libraries(gpucontainers::every_thrust_call INTERFACE gpucontainers::detail_backend)
  target_compile_options(gpucontainers::every_thrust_call INTERFACE
    "$<$<COMPILE_LANGUAGE:CUDA>:SHELL:-include gpucontainers/every_thrust_call.hpp>")
endfunction()
