# The library beside other people's names, macros, systems and flags.
function(add_neighbour_test topic)
  add_doctest_program(neighbours.${topic} ${ARGN})
  gpucontainers_register_test(neighbours.${topic} neighbours.${topic})
endfunction()

if(Python3_FOUND)
  file(GLOB_RECURSE headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/*.[hi]pp)
  add_custom_command(OUTPUT poisoned_names.hpp DEPENDS write_poison.py ${headers}
    COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/write_poison.py
      ${PROJECT_SOURCE_DIR}/include poisoned_names.hpp)
  add_neighbour_test(names names_test.cu)
  target_sources(neighbours.names PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/poisoned_names.hpp)
  target_include_directories(neighbours.names PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
else()
  gpucontainers_skip_test(neighbours.names "Python")
endif()

add_neighbour_test(macros macros_test.cu)
set_target_properties(neighbours.macros PROPERTIES HEADER_ONLY ON)

if(NOT GPUCONTAINERS_BACKEND STREQUAL "CUDA")
  foreach(topic architectures environments relocatable systems wrapped_cub)
    gpucontainers_skip_test(neighbours.${topic} "the CUDA back end")
  endforeach()
  return()
endif()

add_neighbour_test(wrapped_cub wrapped_cub_test.cu)
add_neighbour_test(systems systems_test.cu)

add_neighbour_test(relocatable relocatable_test.cu many_registers.cu)
set_target_properties(neighbours.relocatable PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
# Only code for a real GPU has its registers counted when it is linked.
if(CMAKE_CUDA_ARCHITECTURES STREQUAL "90-virtual")
  set_target_properties(neighbours.relocatable PROPERTIES CUDA_ARCHITECTURES 90-real)
endif()

# The other build comes first, and nothing is inlined, so that its functions would win.
foreach(build other own)
  add_library(${build}_architecture OBJECT architectures.cu)
  target_compile_definitions(${build}_architecture PRIVATE OBJECT=${build}_architecture)
  target_compile_options(${build}_architecture PRIVATE -Xcompiler=-O0)
  target_link_libraries(${build}_architecture PRIVATE slow_work)
  set_target_properties(${build}_architecture PROPERTIES CUDA_SEPARABLE_COMPILATION OFF)
endforeach()
set_target_properties(other_architecture PROPERTIES CUDA_ARCHITECTURES 75-real)
add_library(architectures_test OBJECT architectures_test.cpp)
target_link_libraries(architectures_test PRIVATE test_main slow_work)
add_neighbour_test(architectures $<TARGET_OBJECTS:other_architecture>
  $<TARGET_OBJECTS:own_architecture> $<TARGET_OBJECTS:architectures_test>)

if(Thrust_VERSION VERSION_GREATER_EQUAL 3.5)
  add_neighbour_test(environments environments_test.cu)
else()
  gpucontainers_skip_test(neighbours.environments "CCCL 3.5")
endif()
