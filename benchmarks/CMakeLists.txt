gpucontainers_add_program(benchmarks
  main.cpp
  algorithms.cu
  editing.cu
  fill.cu
  fill_host_compiled.cpp
  first_allocation.cpp
  growth.cu
  host_memory.cu
  lifetime.cu
  mirror.cpp
  pitched.cu
  transfers.cu)
target_include_directories(benchmarks PRIVATE ../examples)
