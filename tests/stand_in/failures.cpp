#include "stand_in/failures.hpp"

#include <cstdlib>
#include <new>
#include <utility>

namespace stand_in {
namespace {

struct plan {
  call kind = call::heap;
  std::size_t skipped = 0;
  std::size_t count = 0;
  bool has_failed = false;
};

thread_local plan planned;

}  // namespace

void fail(call kind, std::size_t skipped, std::size_t count) { planned = {kind, skipped, count}; }

bool stop_failing() { return std::exchange(planned, {}).has_failed; }

bool is_failing(call kind) {
  if (planned.count == 0 || kind != planned.kind) return false;
  if (planned.skipped != 0) {
    --planned.skipped;
    return false;
  }
  --planned.count;
  return planned.has_failed = true;
}

}  // namespace stand_in

// ThreadSanitizer's own definitions cannot be replaced.
#ifndef STAND_IN_KEEPS_OPERATOR_NEW
void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  const bool fails = !stand_in::is_exempt && stand_in::is_failing(stand_in::call::heap);
  return fails ? nullptr : std::malloc(bytes);
}
void* operator new(std::size_t bytes) {
  if (void* const block = operator new(bytes, std::nothrow)) return block;
  throw std::bad_alloc();
}
void operator delete(void* block) noexcept { std::free(block); }
void operator delete(void* block, std::size_t /*bytes*/) noexcept { std::free(block); }
#endif
