# A consumer, for Conan and for the wheel.
cmake_minimum_required(VERSION 3.25)
project(quick_start LANGUAGES CXX)

set(GPUCONTAINERS_BACKEND CPP CACHE STRING "")
find_package(gpucontainers 0.1 REQUIRED)

set(source ../../examples/quick_start.cu)
set_source_files_properties(${source} PROPERTIES LANGUAGE CXX)
add_executable(quick_start ${source})
target_link_libraries(quick_start PRIVATE gpucontainers::compiled)
install(TARGETS quick_start DESTINATION .)
