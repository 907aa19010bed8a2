# A consumer of the library. check.sh copies it out of the checkout and builds it by each ROUTE.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

if(ROUTE STREQUAL "find_package")
  find_package(gpucontainers 0.1 REQUIRED)
elseif(ROUTE STREQUAL "clone")
  set(CMAKE_PREFIX_PATH ${LIBRARY})
  find_package(gpucontainers REQUIRED)
  find_package(gpucontainers REQUIRED)  # As a second folder of a project would.
elseif(ROUTE STREQUAL "add_subdirectory")
  add_subdirectory(${LIBRARY} gpucontainers)
else()
  include(FetchContent)
  FetchContent_Declare(gpucontainers GIT_REPOSITORY file://${LIBRARY} GIT_TAG main)
  FetchContent_MakeAvailable(gpucontainers)
endif()

if(DEFINED OWN_PACKAGE)
  # A third project, which uses what this one has installed.
  include(${OWN_PACKAGE}/cmake/own.cmake)
  add_executable(downstream_compiled own_program.cpp)
  target_link_libraries(downstream_compiled PRIVATE own::own_STATIC)
  return()
endif()

add_executable(host_compiled custom_allocator.cpp)
target_link_libraries(host_compiled PRIVATE gpucontainers::gpucontainers
  gpucontainers::every_thrust_call)

# The compiled runtime in a shared and in a static library, which the project exports as its own.
if(NOT GPUCONTAINERS_BACKEND STREQUAL "CUDA" OR ROUTE STREQUAL "find_package")
  foreach(kind SHARED STATIC)
    add_library(own_${kind} ${kind} own_library.cpp)
    target_link_libraries(own_${kind} PUBLIC gpucontainers::compiled)
    add_executable(${kind}_compiled own_program.cpp)
    target_link_libraries(${kind}_compiled PRIVATE own_${kind})
  endforeach()
  install(TARGETS own_SHARED own_STATIC EXPORT own)
  install(EXPORT own NAMESPACE own:: DESTINATION cmake)
endif()

if(GPUCONTAINERS_BACKEND STREQUAL "CUDA" AND ROUTE STREQUAL "find_package")
  enable_language(CUDA)
  add_executable(nvcc_compiled quick_start.cu)
  target_link_libraries(nvcc_compiled PRIVATE gpucontainers::gpucontainers)
  add_executable(unedited_compiled unedited.cu)
  target_link_libraries(unedited_compiled PRIVATE gpucontainers::every_thrust_call)
elseif(GPUCONTAINERS_BACKEND STREQUAL "CUDA" AND ROUTE STREQUAL "clone")
  # The other two routes read the same file as this one.
  enable_language(CUDA)
  add_executable(unedited_compiled unedited.cu)
  target_link_libraries(unedited_compiled PRIVATE gpucontainers::every_thrust_call gpucontainers::compiled)
endif()
