gpucontainers_add_program(benchmarks
  main.cpp
  algorithms.cu
  editing.cu
  fill.cu
  fill_host_compiled.cpp
  first_allocation.cpp
  lifetime.cu)
