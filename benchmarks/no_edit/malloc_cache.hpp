// A simple cache under `cudaMalloc`, as some programs put under Thrust.
#pragma once

namespace bench {

/// From now on `cudaFree` keeps a block for a later `cudaMalloc` of about its size, with no wait.
/// Only for one thread.
void start_malloc_cache();

}  // namespace bench
