// What a graph refers to and does not own.
#pragma once

#include <gpucontainers/detail/runtime/graph_operands.hpp>
#include <gpucontainers/detail/runtime/owned_call.hpp>
#include <gpucontainers/detail/runtime/recording.hpp>

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <vector>

GPUCONTAINERS_DETAIL_BEGIN

/// The containers that the calls in a graph's body were given. It is an operand of each launch.
class graph_references {
 public:
  graph_references() = default;
  graph_references(const graph_references&) = delete;
  graph_references& operator=(const graph_references&) = delete;
  ~graph_references() {
    const std::scoped_lock lock(table_.mutex);
    for (const entry& each : entries_) table_.by_address.erase(each);
    table_.size -= entries_.size();
  }

  void add(const origin& found) {
    if (found.address == nullptr || !found.has_owner()) return;
    const bool is_captured = found.on.is_ordered && recording::of(found.on.stream()) != nullptr;
    const auto address = reinterpret_cast<std::uintptr_t>(found.inside());
    const std::scoped_lock lock(table_.mutex);
    for (auto [each, last] = table_.by_address.equal_range(address); each != last; ++each) {
      graph_operand& known = each->second;
      if (known.graph != this || known.is_freed) continue;
      known.found.may_be_written = known.found.may_be_written || found.may_be_written;
      return;
    }
    entries_.emplace_back();
    rollback undo([this] { entries_.pop_back(); });
    entries_.back() = table_.by_address.emplace(
        address, graph_operand{this, found, stream_share(found.on), is_captured});
    undo.dismiss();
    entries_.back()->second.found.gets_edges = true;
    ++table_.size;
  }

  void before_each_launch(owned_call* call) {
    std::unique_ptr<owned_call> held(call);
    preparations_.push_back(std::move(held));
  }

  /// Forgets the body's temporaries.
  void end_capture() noexcept {
    const std::scoped_lock lock(table_.mutex);
    auto kept = entries_.begin();
    for (const entry& each : entries_) {
      if (each->second.is_freed && each->second.is_on_captured_stream) {
        table_.by_address.erase(each);
        --table_.size;
      } else {
        *kept++ = each;
      }
    }
    entries_.erase(kept, entries_.end());
  }

  /// Throws unless a launch may go ahead. Bringing a mirror up to date can itself take a new block.
  void prepare_launch() const {
    check_blocks();
    for (const auto& each : preparations_) each->run(nullptr);
    if (!preparations_.empty()) check_blocks();
  }

  [[noreturn]] static void fail_for_freed_block() {
    throw_error<std::logic_error>(
        "a container that this graph uses has been destroyed or has taken a new block since the "
        "capture; capture the graph again");
  }

 private:
  using entry = std::multimap<std::uintptr_t, graph_operand>::iterator;

  void check_blocks() const {
    for (const entry& each : entries_) {
      if (each->second.is_freed) fail_for_freed_block();
    }
  }

  template <class Visit>
  friend void gpucontainers_for_each_operand(const graph_references& self, const Visit& visit) {
    for (const entry& each : self.entries_) visit(each->second.found);
  }

  graph_operand_table& table_ =
      *this_process().graph_operands.get([] { return new graph_operand_table; });
  std::vector<entry> entries_;
  std::vector<std::unique_ptr<owned_call>> preparations_;
};

GPUCONTAINERS_DETAIL_END
