cmake_minimum_required(VERSION 3.25)
project(gpucontainers VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "GPU containers in the style of Thrust: faster, and safe on streams")

option(GPUCONTAINERS_DEVELOP "Build the tests, examples and benchmarks" OFF)
option(GPUCONTAINERS_INSTALL "Generate the install rules" ${PROJECT_IS_TOP_LEVEL})

include(GNUInstallDirs)
include(cmake/gpucontainers-backend.cmake)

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
