# The test files, by what they need.

# A host compiler, and ThreadSanitizer has something to see.
set(threaded_files
  container/mirror_test.cpp
  diagnostics/report_test.cpp
  memory/allocation_test.cpp
  memory/block_pool_test.cpp
  memory/device_cache_test.cpp
  memory/staging_test.cpp
  reliability/load_test.cpp)

# A host compiler.
set(host_compiled_files
  algorithm/copy_test.cpp
  algorithm/host_sort_test.cpp
  container/allocator_test.cpp
  container/errors_test.cpp
  container/grid_shrink_test.cpp
  container/grid_test.cpp
  container/growth_test.cpp
  container/host_ordering_test.cpp
  container/host_vectors_test.cpp
  container/interface_test.cpp
  container/mirror_statement_test.cpp
  container/ordering_test.cpp
  container/printing_test.cpp
  container/scalar_test.cpp
  container/shortcuts_test.cpp
  container/stream_owner_test.cpp
  diagnostics/no_wait_test.cpp
  interop/mdspan_test.cpp
  interop/resource_test.cpp
  memory/device_ptr_test.cpp
  memory/device_reference_test.cpp
  memory/no_cache_test.cpp
  reliability/devices_test.cpp
  reliability/element_faults_test.cpp
  reliability/every_container_test.cpp
  reliability/sizes_test.cpp
  runtime/activity_test.cpp
  runtime/decisions_test.cpp
  runtime/stream_lifetime_test.cpp
  runtime/stream_scope_test.cpp
  runtime/stream_test.cpp
  view/grid_view_test.cpp)

# A host compiler, and a device whose memory can be used up.
set(device_memory_files
  reliability/pressure_test.cpp)

# Built by a host compiler and by nvcc.
set(both_compilers_files
  algorithm/conversion_test.cpp
  algorithm/grid_copy_test.cpp
  algorithm/copy_table_test.cpp
  container/element_types_test.cpp
  container/model_test.cpp)

# Thrust's kernels, or the host back end.
set(algorithm_files
  algorithm/policy_test.cu
  algorithm/thrust_elementwise_test.cu
  algorithm/thrust_reordering_test.cu
  algorithm/thrust_spellings_test.cu
  container/aliasing_test.cu
  container/thrust_vectors_test.cu
  iterator/adaptors_test.cu
  iterator/arrow_test.cu)

# Our own kernels, or the host back end.
set(kernel_files
  algorithm/grid_transform_test.cu
  algorithm/overlap_test.cu
  algorithm/transform_test.cu
  container/append_test.cu
  container/nontrivial_test.cu
  view/span_test.cu)

# The same, for results that stay on the device.
set(result_files
  results/bounded_columns_test.cu
  results/branches_test.cu
  results/graph_kernels_test.cu
  results/overflow_test.cu
  results/pipelines_test.cu
  results/reduce_into_test.cu
  results/reduce_lines_test.cu
  results/scan_tiles_test.cu
  results/select_into_test.cu
  results/total_types_test.cu)

# Built by both compilers. The stand-in cannot launch a graph.
set(graph_files
  results/graph_test.cpp)

# Columns, ragged rows, bits, column-major matrices and objects: built by both compilers.
set(structure_files
  structures/bits_test.cpp
  structures/column_major_test.cpp
  structures/device_object_test.cpp
  structures/ragged_test.cpp
  structures/soa_test.cpp)

# Their kernels, or the host back end.
set(structure_kernel_files
  structures/bit_kernels_test.cu
  structures/column_major_kernels_test.cu
  structures/object_kernels_test.cu
  structures/ragged_async_test.cu
  structures/ragged_kernels_test.cu
  structures/soa_kernels_test.cu)

# The ordering rule on the CUDA back end: from a host compiler, by the compiler that has most to
# order, and with kernels.
set(ordering_files
  ordering/calls_test.cpp
  ordering/cpu_test.cpp
  ordering/graphs_test.cpp)
set(random_program_files
  ordering/random_programs_test.cpp)
set(ordering_kernel_files
  ordering/kernels_test.cu
  ordering/thrust_test.cu)

# A real GPU.
set(gpu_files
  container/grid_on_gpu_test.cu
  reliability/large_test.cu
  runtime/capture_test.cu
  view/proxies_test.cu)

# The Thrust calls that the library takes, on a real GPU.
set(thrust_call_files
  diagnostics/thrust_waits_test.cu
  thrust_calls/accuracy_test.cu
  thrust_calls/classes_test.cu
  thrust_calls/elementwise_test.cu
  thrust_calls/errors_test.cu
  thrust_calls/huge_test.cu
  thrust_calls/reductions_test.cu
  thrust_calls/routing_test.cu
  thrust_calls/searches_test.cu
  thrust_calls/selections_test.cu
  thrust_calls/sizes_test.cu
  thrust_calls/sorts_test.cu)

# Those calls beside Thrust's own. Each file is a program, and slow to compile.
set(differential_files
  differential/floats_test.cu
  differential/halves_test.cu
  differential/integers_test.cu
  differential/keyed_test.cu
  differential/sorted_test.cu
  differential/sorts_test.cu
  differential/struct_sorts_test.cu
  differential/structs_test.cu
  differential/tuples_test.cu
  differential/values_test.cu)

# The stand-in for the CUDA runtime.
set(stand_in_files
  stand_in/context_test.cpp
  stand_in/detection_test.cpp
  stand_in/faults_test.cpp
  stand_in/plain_device_test.cpp)
