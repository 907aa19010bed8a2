// Each runs kernels of the library's in a shared object of its own, and checks their results.
#pragma once

bool run_signed_kernels();
bool run_unsigned_kernels();
