# Turning test files into programs and CTest entries.

function(add_doctest_program name)
  gpucontainers_add_program(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE test_main slow_work)
endfunction()

# Sets `name`: folder/topic_test.cpp is the test folder.topic.
function(name_test file)
  string(REGEX REPLACE "^([a-z_]+)/([a-z_]+)_test\\.[a-z]+$" "\\1.\\2" name ${file})
  set(name ${name} PARENT_SCOPE)
endfunction()

# A file that needs macros, flags or libraries of its own.
function(add_lone_test file)
  name_test(${file})
  add_doctest_program(${name} ${file})
  target_link_libraries(${name} PRIVATE ${ARGN})
  gpucontainers_register_test(${name} ${name})
endfunction()

# One program, which CTest runs once for each of its files. With NVCC, .cpp files are built by nvcc
# too, because the library takes other routes where it has kernels.
function(add_suite program)
  cmake_parse_arguments(PARSE_ARGV 1 arg "NVCC" "" "")
  set(sources "")
  foreach(file IN LISTS arg_UNPARSED_ARGUMENTS)
    name_test(${file})
    set(source ${file})
    if(arg_NVCC AND file MATCHES "cpp$")
      string(APPEND name .nvcc)
      if(NOT GPUCONTAINERS_BUNDLE)
        set(source ${CMAKE_CURRENT_BINARY_DIR}/${name}.cu)
        file(CONFIGURE OUTPUT ${source} CONTENT "#include \"${file}\"\n")
      endif()
    endif()
    list(APPEND sources ${source})
    gpucontainers_register_test(${name} ${program} --source-file=*/${file} ${${name}.arguments})
    set_tests_properties(${name} PROPERTIES LABELS ${program})
  endforeach()
  if(arg_NVCC)
    gpucontainers_bundle(sources ${program}.cu ${sources})
  else()
    gpucontainers_bundle(sources ${program}.cpp ${sources})
  endif()
  add_doctest_program(${program} ${sources})
endfunction()

# NVRTC gets the include folders of the program itself. The other arguments are macros.
function(add_nvrtc_test name)
  add_doctest_program(${name} interop/nvrtc_test.cpp)
  target_link_libraries(${name} PRIVATE CUDA::nvrtc)
  # That target brings the driver's library, without which the program would not start.
  target_link_options(${name} PRIVATE LINKER:--as-needed)
  set(folders "$<TARGET_PROPERTY:${name},INCLUDE_DIRECTORIES>")
  target_compile_definitions(${name} PRIVATE ${ARGN}
    "NVRTC_INCLUDE_OPTIONS=\"-I$<JOIN:${folders},\"$<COMMA>\"-I>\"")
  gpucontainers_register_test(${name} ${name})
  gpucontainers_register_test(${name}.compiles ${name} "--test-suite=no GPU")
endfunction()

# A check of the sources or of what was built from them.
function(add_python_test name script)
  if(Python3_FOUND)
    add_test(NAME ${name} COMMAND_EXPAND_LISTS
      COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${ARGN})
  else()
    gpucontainers_skip_test(${name} "Python")
  endif()
endfunction()

function(skip_files reason)
  foreach(file IN LISTS ARGN)
    name_test(${file})
    gpucontainers_skip_test(${name} "${reason}")
  endforeach()
endfunction()
