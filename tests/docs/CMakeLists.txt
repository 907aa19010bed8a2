# Every C++ snippet of the manual has to compile.
find_package(Python3 COMPONENTS Interpreter)
if(NOT (Python3_FOUND AND DLPACK_INCLUDE_DIR))
  gpucontainers_skip_test(docs.snippets "Python and dlpack/dlpack.h")
  return()
endif()

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
add_custom_command(OUTPUT snippets.cu DEPENDS extract_snippets.py ${pages}
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/extract_snippets.py snippets.cu ${pages})
add_library(snippets OBJECT snippets.cu)
target_include_directories(snippets PRIVATE . ${DLPACK_INCLUDE_DIR})
target_link_libraries(snippets PRIVATE gpucontainers::compiled)
# A snippet declares things in order to show them, not to use them.
target_compile_options(snippets PRIVATE -w --extended-lambda)

add_test(NAME docs.tutorial COMMAND Python3::Interpreter
  ${CMAKE_CURRENT_SOURCE_DIR}/check_excerpts.py ${PROJECT_SOURCE_DIR}/docs/tutorial.md
  ${PROJECT_SOURCE_DIR}/examples/tutorial.cu)

add_custom_command(OUTPUT waits.inc DEPENDS extract_waits.py ${PROJECT_SOURCE_DIR}/docs/streams.md
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/extract_waits.py waits.inc
    ${PROJECT_SOURCE_DIR}/docs/streams.md)
add_doctest_program(docs.waits waits_test.cu waits.inc)
target_include_directories(docs.waits PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
# An example drops its result.
target_compile_options(docs.waits PRIVATE -w)
gpucontainers_register_test(docs.waits docs.waits)
