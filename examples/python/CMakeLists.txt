if(CMAKE_CROSSCOMPILING)
  gpucontainers_skip_test(example_python "the Python of the machine that it runs on")
  return()
endif()

if(GPUCONTAINERS_BACKEND STREQUAL "CUDA")
  set(libraries torch cupy)
else()
  set(libraries numpy)
endif()

find_package(Python QUIET COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -c "import pybind11; print(pybind11.get_include(), end='')"
                OUTPUT_VARIABLE installed_by_pip ERROR_QUIET)
find_path(PYBIND11_INCLUDE_DIR pybind11/pybind11.h HINTS ${installed_by_pip})
if(DLPACK_INCLUDE_DIR)
  file(STRINGS ${DLPACK_INCLUDE_DIR}/dlpack/dlpack.h dlpack_has_versions REGEX DLPACK_MAJOR_VERSION)
endif()

if(NOT (Python_FOUND AND PYBIND11_INCLUDE_DIR AND dlpack_has_versions))
  gpucontainers_skip_test(example_python "Python's headers, pybind11 and DLPack 1.0")
  return()
endif()

Python_add_library(pitched MODULE WITH_SOABI pitched.cpp)
set_target_properties(pitched PROPERTIES CXX_VISIBILITY_PRESET hidden)
target_include_directories(pitched SYSTEM PRIVATE ${PYBIND11_INCLUDE_DIR} ${DLPACK_INCLUDE_DIR})
target_link_libraries(pitched PRIVATE gpucontainers_strict)

function(add_script_test name script)
  gpucontainers_register_test(example_python_${name}
    ${Python_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${ARGN})
  set_tests_properties(example_python_${name} PROPERTIES LABELS compiles
    ENVIRONMENT PYTHONPATH=${CMAKE_CURRENT_BINARY_DIR})
endfunction()

foreach(library IN LISTS libraries)
  add_script_test(${library} round_trip.py ${library})
endforeach()

if(GPUCONTAINERS_BACKEND STREQUAL "CUDA")
  add_script_test(raw_kernel raw_kernel.py)
else()
  gpucontainers_skip_test(example_python_raw_kernel "the CUDA back end")
endif()
