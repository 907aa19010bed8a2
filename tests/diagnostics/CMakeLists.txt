# Programs that run under the profile.
function(add_profile_test way source)
  gpucontainers_add_program(profiled_${way} ${source})
  if(GPUCONTAINERS_BACKEND STREQUAL "CUDA")
    set(needs_gpu ${PROJECT_SOURCE_DIR}/tools/with_gpu)
  endif()
  gpucontainers_register_test(diagnostics.profile.${way} ${needs_gpu} ${Python3_EXECUTABLE}
    ${CMAKE_CURRENT_SOURCE_DIR}/check_profile.py ${way} $<TARGET_FILE:profiled_${way}>)
endfunction()

if(NOT Python3_FOUND OR CMAKE_CROSSCOMPILING OR WIN32)
  gpucontainers_skip_test(diagnostics.profile "Python on Linux")
  return()
endif()

add_profile_test(own profiled.cpp)
if(GPUCONTAINERS_BACKEND STREQUAL "CUDA")
  add_profile_test(unedited thrust_alone.cu)
  target_link_libraries(profiled_unedited PRIVATE gpucontainers::every_thrust_call)
else()
  gpucontainers_skip_test(diagnostics.profile.unedited "the CUDA back end")
endif()
