# Each example checks its own result, so they double as tests.
file(GLOB sources CONFIGURE_DEPENDS *.cpp *.cu)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  gpucontainers_add_program(example_${name} ${source})
  gpucontainers_register_test(example_${name})
endforeach()
