gpucontainers_bundle(host_compiled host_compiled.cpp
  diagnostics.cpp fill_host_compiled.cpp first_allocation.cpp load.cpp mirror.cpp shapes_host_compiled.cpp
  temporaries.cpp)
gpucontainers_bundle(operations operations.cu
  algorithms.cu downloads.cu editing.cu fill.cu growth.cu host_memory.cu lifetime.cu ordering.cu pitched.cu
  results.cu shapes.cu structures.cu transfers.cu volume_sums.cu)
gpucontainers_bundle(programs programs.cu
  programs/k_means.cu programs/conjugate_gradient.cu programs/group_by.cu
  programs/breadth_first_search.cu programs/k_core.cu programs/log_queries.cu)

gpucontainers_add_program(benchmarks
  main.cpp programs/summary.cpp ${host_compiled} ${operations} ${programs})
set(targets benchmarks)
# Like the differential tests, these build each call both ways over many types, and are slow to compile.
if(GPUCONTAINERS_DIFFERENTIAL)
  set(in_both everyday/summary.cpp no_edit/components.cu no_edit/heat.cu no_edit/malloc_cache.cpp
    no_edit/summary.cpp programs/bounding_volumes.cu programs/sparse_assembly.cu)
  target_sources(benchmarks PRIVATE ${in_both} everyday/calls.cu keyed.cu pipelines.cu searches.cu
    simulation.cu sorts.cu struct_sorts.cu sweep.cu)
  # The twin of that program runs its errands under the target.
  gpucontainers_add_program(benchmarks_every_call
    main.cpp programs/summary.cpp ${programs} ${in_both} everyday/pointers.cu)
  target_link_libraries(benchmarks_every_call PRIVATE gpucontainers::every_thrust_call)
  list(APPEND targets benchmarks_every_call)
  foreach(target IN LISTS targets)
    target_link_options(${target} PRIVATE LINKER:--wrap=cudaMalloc,--wrap=cudaFree)
  endforeach()
else()
  set_target_properties(benchmarks PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

foreach(target IN LISTS targets)
  # The programs are written as Thrust's users write them, with sizes in ints.
  set_target_properties(${target} PROPERTIES MIXES_SIGNS ON)
  target_include_directories(${target} PRIVATE . programs ../examples ../tests)
  target_compile_definitions(${target} PRIVATE
    HOST_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")
  if(TARGET gpucontainers_rmm)
    target_link_libraries(${target} PRIVATE gpucontainers_rmm)
  endif()
endforeach()
