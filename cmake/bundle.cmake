# Most of a file's compile time goes into headers and instantiations that the others need too, so
# with few cores it is several times quicker to compile many files as one.
option(GPUCONTAINERS_BUNDLE "Compile the files of each program as one" OFF)

# Writes `name` in the build folder: the includes of all the files, then each file in a namespace of
# its own. Stores that path in `result`, or the files as they are if bundling is off.
function(gpucontainers_bundle result name)
  if(NOT GPUCONTAINERS_BUNDLE)
    set(${result} ${ARGN} PARENT_SCOPE)
    return()
  endif()
  set(includes "")
  set(bodies "")
  foreach(file IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH file)
    cmake_path(GET file STEM stem)
    file(READ ${file} text)
    string(REGEX MATCH "^(.*\n)?#include [^\n]*\n(#endif\n)*" head "${text}")
    string(APPEND includes "${head}")
    string(APPEND bodies "namespace bundled_${stem} {\n#include \"${file}\"\n}\n")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  endforeach()
  set(path ${CMAKE_CURRENT_BINARY_DIR}/${name})
  file(CONFIGURE OUTPUT ${path} CONTENT "@includes@@bodies@" @ONLY)
  set(${result} ${path} PARENT_SCOPE)
endfunction()
