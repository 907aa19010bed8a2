// Heat on a ring with short cuts, solved with a sparse library.
#pragma once

/// The system has about `entry_count` entries. Returns the square of the solution's length.
double solve_heat(int entry_count);
