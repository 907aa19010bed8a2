cmake_minimum_required(VERSION 3.25)

file(STRINGS include/gpucontainers/version.hpp gpucontainers_version REGEX "^#define.* [0-9]+$")
list(TRANSFORM gpucontainers_version REPLACE ".* " "")
list(JOIN gpucontainers_version . gpucontainers_version)
project(gpucontainers VERSION ${gpucontainers_version} LANGUAGES CXX
        DESCRIPTION "GPU containers in the style of Thrust: faster, and safe on streams")

option(GPUCONTAINERS_DEVELOP "Build the tests, examples and benchmarks" OFF)
option(GPUCONTAINERS_INSTALL "Generate the install rules" ${PROJECT_IS_TOP_LEVEL})

include(GNUInstallDirs)
if(GPUCONTAINERS_DETAIL_ONLY_PACKAGING)
  # The installed package finds its back end where it is used.
  add_library(gpucontainers::detail_backend INTERFACE IMPORTED)
else()
  include(cmake/gpucontainers-backend.cmake)
  include(cmake/gpucontainers-compiled.cmake)
  include(cmake/gpucontainers-every-thrust-call.cmake)
  _gpucontainers_add_compiled("${PROJECT_SOURCE_DIR}/include")
  _gpucontainers_add_every_thrust_call("${PROJECT_SOURCE_DIR}/include")
endif()

add_library(gpucontainers INTERFACE)
add_library(gpucontainers::gpucontainers ALIAS gpucontainers)
target_include_directories(gpucontainers INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(gpucontainers INTERFACE gpucontainers::detail_backend)

if(GPUCONTAINERS_INSTALL)
  include(cmake/install.cmake)
endif()

if(GPUCONTAINERS_DEVELOP)
  include(cmake/develop.cmake)
  enable_testing()
  add_subdirectory(tests)
  if(NOT GPUCONTAINERS_STAND_IN)
    add_subdirectory(examples)
    if(GPUCONTAINERS_BACKEND STREQUAL "CUDA")
      add_subdirectory(benchmarks)
      add_subdirectory(tests/docs)
    endif()
  endif()
endif()
