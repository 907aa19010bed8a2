// The runtime's decisions that are functions of plain facts.
#include <gpucontainers/detail/memory/idle_allowance.hpp>

#include "support/test.hpp"

namespace {

using gc::detail::edge;
using gc::detail::order_method;
using gc::detail::stream_facts;

constexpr stream_facts named{true, false, false};
constexpr stream_facts legacy{false, true, false};
constexpr stream_facts per_thread{false, false, true};

constexpr stream_facts captured(stream_facts stream) {
  stream.is_captured = true;
  return stream;
}

constexpr order_method between(stream_facts earlier, stream_facts later,
                               edge kind = edge::before_call) {
  return gc::detail::choose_order_method({earlier, later, kind});
}

}  // namespace

TEST_CASE("two streams need an event, and one stream or one scope nothing") {
  for (const edge kind : {edge::before_call, edge::after_call}) {
    CHECK(between(named, named, kind) == order_method::event);
    CHECK(between(legacy, named, kind) == order_method::event);
    CHECK(between(named, legacy, kind) == order_method::event);
    CHECK(gc::detail::choose_order_method({named, named, kind, true, false}) ==
          order_method::nothing);
    CHECK(gc::detail::choose_order_method({legacy, named, kind, false, true}) ==
          order_method::nothing);
  }
}

TEST_CASE("a blocking container of a per-thread build is held back by a wait") {
  CHECK(between(named, per_thread, edge::after_call) == order_method::wait);
  CHECK(between(captured(named), per_thread, edge::after_call) == order_method::nothing);
  CHECK(between(per_thread, per_thread, edge::after_call) == order_method::nothing);
  CHECK(between(named, per_thread, edge::before_call) == order_method::event);
}

TEST_CASE("no edge crosses the boundary of a capture") {
  CHECK(between(named, captured(named)) == order_method::wait);
  CHECK(between(captured(named), captured(named)) == order_method::captured_event);
  CHECK(between(captured(named), named) == order_method::refusal);
  CHECK(between(captured(named), captured(legacy)) == order_method::refusal);
  CHECK(between(captured(named), named, edge::after_call) == order_method::nothing);
  CHECK(between(captured(legacy), captured(named)) == order_method::nothing);
}

TEST_CASE("what needs nothing outside a capture needs nothing inside one") {
  for (unsigned bits = 0; bits < 1U << 11U; ++bits) {
    const auto bit = [&](unsigned which) { return (bits >> which & 1U) != 0; };
    gc::detail::order_request wanted{{bit(0), bit(1), bit(2)},
                                     {bit(3), bit(4), bit(5)},
                                     bit(6) ? edge::before_call : edge::after_call,
                                     bit(7),
                                     bit(8)};
    if (gc::detail::choose_order_method(wanted) != order_method::nothing) continue;
    wanted.earlier.is_captured = bit(9);
    wanted.later.is_captured = bit(10);
    REQUIRE(gc::detail::choose_order_method(wanted) == order_method::nothing);
  }
}

TEST_CASE("a pool keeps idle what its limit leaves, or an eighth of what others could have") {
  using gc::detail::idle_allowance;
  using gc::detail::no_limit;
  CHECK(idle_allowance({no_limit, 500, 100, 700}) == 100);
  CHECK(idle_allowance({no_limit, 500, 0, 0}) == 0);
  CHECK(idle_allowance({450, 500, 100, 700}) == 50);
  CHECK(idle_allowance({300, 500, 100, 700}) == 0);
  CHECK(idle_allowance({1000, 500, 100, 0}) == 600);
}
