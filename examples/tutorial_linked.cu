// The tutorial with every Thrust call handed to the library, as the target every_thrust_call does.
// Its first row is then the program with no edit.
#include <gpucontainers/every_thrust_call.hpp>

#include "tutorial.cu"  // NOLINT(bugprone-suspicious-include): the point is that it is unchanged
