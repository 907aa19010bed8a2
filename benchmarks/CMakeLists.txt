gpucontainers_bundle(host_compiled host_compiled.cpp
  fill_host_compiled.cpp first_allocation.cpp load.cpp mirror.cpp shapes_host_compiled.cpp
  temporaries.cpp)
gpucontainers_bundle(operations operations.cu
  algorithms.cu downloads.cu editing.cu fill.cu growth.cu host_memory.cu lifetime.cu ordering.cu pitched.cu
  results.cu shapes.cu structures.cu transfers.cu)
gpucontainers_bundle(programs programs.cu
  programs/k_means.cu programs/conjugate_gradient.cu programs/group_by.cu
  programs/breadth_first_search.cu programs/k_core.cu programs/log_queries.cu)

gpucontainers_add_program(benchmarks
  main.cpp programs/summary.cpp ${host_compiled} ${operations} ${programs})
# Like the differential tests, these build each call both ways over many types, and are slow to compile.
if(GPUCONTAINERS_DIFFERENTIAL)
  target_sources(benchmarks PRIVATE everyday/calls.cu everyday/summary.cpp pipelines.cu searches.cu
    sorts.cu sweep.cu programs/bounding_volumes.cu programs/sparse_assembly.cu)
else()
  set_target_properties(benchmarks PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
# Its programs are written as Thrust's users write them, with sizes in ints.
set_target_properties(benchmarks PROPERTIES MIXES_SIGNS ON)
target_include_directories(benchmarks PRIVATE . programs ../examples ../tests)
target_compile_definitions(benchmarks PRIVATE
  HOST_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")
if(TARGET gpucontainers_rmm)
  target_link_libraries(benchmarks PRIVATE gpucontainers_rmm)
endif()
