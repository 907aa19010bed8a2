// Injected failures.
#pragma once

#include "stand_in/control.hpp"

namespace stand_in {

/// Set while the stand-in itself runs, whose use of the heap never fails.
inline thread_local bool is_exempt = false;

/// Whether this call is one that `fail` asked for.
bool is_failing(call kind);

}  // namespace stand_in
