// Here any work is still pending until something waits for it.
#include "support/slow_work.hpp"

#include <algorithm>

#include "stand_in/control.hpp"

namespace test {

void fill_late(native_stream stream, int* to, std::size_t count, int value) {
  stand_in::launch(stream, {{to, count * sizeof(int), true}}, [=] {
    std::fill_n(static_cast<int*>(stand_in::host_address(to)), count, value);
  });
}

void copy_late(native_stream stream, int* to, const int* from, std::size_t count) {
  stand_in::launch(stream, {{to, count * sizeof(int), true}, {from, count * sizeof(int), false}},
                   [=] { std::copy_n(from, count, to); });
}

void hold(native_stream stream) { fill_late(stream, nullptr, 0, 0); }

held_stream::held_stream(native_stream stream, bool /*will_be_awaited*/) { hold(stream); }
void held_stream::let_go() {}

}  // namespace test
