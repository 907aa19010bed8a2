// CCCL names these two functions, which MinGW's C library lacks. Nothing calls them.
#pragma once

#include <cstddef>

extern "C" void* aligned_alloc(std::size_t, std::size_t);
extern "C" int timespec_get(struct timespec*, int);
