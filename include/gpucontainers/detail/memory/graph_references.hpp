// What a graph refers to and does not own. Only the runtime's bodies include this.
#pragma once

#include <gpucontainers/detail/runtime/block_table.hpp>
#include <gpucontainers/detail/runtime/recording.hpp>
#include <gpucontainers/detail/runtime/stream_record.hpp>

#include <algorithm>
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
    // Containers overlap if one has adopted a part of another, and the operand may be of either.
    std::vector<const block_record*> blocks;
    const auto is_new = [&](const block_record& each) {
      return std::find(blocks.begin(), blocks.end(), &each) == blocks.end();
    };
    while (const auto* block = block_table::instance().find_inside(used.inside(), false, is_new)) {
      add(used, block, uses_size && (blocks.empty() || block->address == used.address));
      blocks.push_back(block);
    }
    if (blocks.empty()) add(used, nullptr, false);
  }

  void add_empty(const block_record& placeholder) {
    placeholders_[&placeholder] = placeholder.generation;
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
    for (auto next = placeholders_.begin(); next != placeholders_.end();)
      next = next->first->generation != next->second ? placeholders_.erase(next) : std::next(next);
  }

  /// Throws unless a launch may go ahead. Bringing a mirror up to date can change its block and
  /// size.
  void prepare_launch() const {
    if (!preparations_.empty()) check(false);
    for (const auto& each : preparations_) each->run(nullptr);
    check(true);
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

  void add(const operand& used, const block_record* block, bool uses_size) {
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
    known->second.used.is_used_by_cpu |= used.is_used_by_cpu;
    known->second.uses_size |= uses_size;
  }

  void check(bool with_sizes) const {
    for (const auto& [placeholder, generation] : placeholders_) {
      if (placeholder->generation != generation) fail_for_freed_block();
    }
    for (const auto& [name, each] : references_) {
      if (each.is_freed()) fail_for_freed_block();
      if (!with_sizes || !each.uses_size) continue;
      if (each.block->size == each.size && each.block->shape_change == each.shape_change) continue;
      throw_error<std::logic_error>(
          "a container that this graph uses has changed its size or shape since the capture; "
          "capture the graph again, or pass view() to keep the old size");
    }
  }

  std::map<key, reference> references_;
  /// Those of the containers that had no block, each with its generation.
  std::map<const block_record*, std::uint32_t> placeholders_;
  std::vector<std::unique_ptr<unique_function>> preparations_;
};

GPUCONTAINERS_RUNTIME_END
