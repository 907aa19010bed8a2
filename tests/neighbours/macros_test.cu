// Our headers behind other libraries' macros and using-directives, with Thrust and CUB in a
// namespace of the program's.
#define THRUST_CUB_WRAPPED_NAMESPACE wrapped

#include <doctest/doctest.h>
#include <thrust/execution_policy.h>

#if __has_include(<termios.h>)
#include <termios.h>
#endif

// Qt's.
#define emit
#define slots
#define signals public
#define foreach(variable, container) \
  for (variable : container)  // NOLINT(bugprone-macro-parentheses)
#define forever for (;;)

// Some of X11's.
#define Above 0
#define Always 2
#define Below 1
#define Bool int
#define Complex 0
#define None 0L
#define Status int

#ifndef __CUDACC__
using namespace wrapped::thrust;
#endif

#include "neighbours/every_call.hpp"
#include "neighbours/samples.hpp"

// Neither CUB's headers nor the launch code that nvcc writes for the host survive this directive.
#ifdef __CUDA_ARCH__
using namespace wrapped::thrust;
#endif

TEST_CASE("every kind of call compiles there, and is right") {
  CHECK(test::first_wrong_step<sample, is_odd, doubled>() == 0);
}
