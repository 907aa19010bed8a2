// What a graph refers to and does not own. Only the runtime's bodies include this.
#pragma once

#include <gpucontainers/detail/runtime/block_record.hpp>
#include <gpucontainers/detail/runtime/recording.hpp>
#include <gpucontainers/detail/runtime/stream_record.hpp>

#include <array>
#include <cstdint>
#include <iterator>
#include <map>
#include <memory>
#include <stdexcept>
#include <tuple>
#include <vector>

GPUCONTAINERS_RUNTIME_BEGIN

/// The containers that the calls in a graph's body were given.
class graph_references {
 public:
  void add(const operand& used, bool uses_size) {
    if (used.address == nullptr || !used.has_owner()) return;
    const block_record* const block = find_block(used.inside(), false);
    const std::uint32_t generation = block != nullptr ? block->generation.load() : 0;
    const key name{block != nullptr ? static_cast<const void*>(block) : used.address, generation,
                   used.on.handle};
    auto known = references_.find(name);
    if (known == references_.end()) {
      const bool follows_block = block != nullptr && block->stream.handle == used.on.handle;
      reference fresh{used,
                      block,
                      generation,
                      follows_block,
                      follows_block ? stream_share() : stream_share(used.on),
                      used.on.is_ordered && recording::of(used.on) != nullptr};
      fresh.used.gets_edges = true;
      known = references_.emplace(name, std::move(fresh)).first;
    }
    known->second.used.may_be_written |= used.may_be_written;
    known->second.uses_size |= uses_size;
  }

  void before_each_launch(unique_function* function) {
    std::unique_ptr<unique_function> held(function);
    preparations_.push_back(std::move(held));
  }

  /// Forgets the body's temporaries, and notes the sizes of the rest.
  void end_capture() noexcept {
    for (auto next = references_.begin(); next != references_.end();) {
      reference& each = next->second;
      if (each.block != nullptr && !each.is_freed()) {
        each.size = each.block->size;
        each.shape_change = each.block->shape_change;
      }
      next =
          each.is_freed() && each.is_on_captured_stream ? references_.erase(next) : std::next(next);
    }
  }

  /// Throws unless a launch may go ahead. Bringing a mirror up to date can itself take a new block.
  void prepare_launch() const {
    check();
    for (const auto& each : preparations_) each->run(nullptr);
    if (!preparations_.empty()) check();
  }

  /// The operands of a launch, with the streams that their containers have now.
  void list_in(operand_list& operands) const {
    for (const auto& [name, each] : references_) {
      operand now = each.used;
      if (each.follows_block) now.on = each.block->stream;
      operands.push_back(now);
    }
  }

 private:
  /// A block in one generation, or an address in no container, and the stream that it came with.
  using key = std::tuple<const void*, std::uint32_t, backend::native_stream>;

  struct reference {
    [[nodiscard]] bool is_freed() const noexcept {
      return block != nullptr && block->generation != generation;
    }

    operand used;
    const block_record* block;
    std::uint32_t generation;
    /// False for a span that was given a stream of its own, which `share` then keeps alive.
    bool follows_block;
    stream_share share;
    /// Such a container's block stays with the graph if it is freed during the capture.
    bool is_on_captured_stream;
    bool uses_size = false;
    std::size_t size = 0;
    std::array<std::size_t, 3> shape_change{};
  };

  void check() const {
    for (const auto& [name, each] : references_) {
      if (each.is_freed()) fail_for_freed_block();
      if (!each.uses_size || each.block == nullptr) continue;
      if (each.block->size == each.size && each.block->shape_change == each.shape_change) continue;
      throw_error<std::logic_error>(
          "a container that this graph uses has changed its size or shape since the capture; "
          "capture "
          "the graph again, or pass view() to keep the old size");
    }
  }

  std::map<key, reference> references_;
  std::vector<std::unique_ptr<unique_function>> preparations_;
};

GPUCONTAINERS_RUNTIME_END
