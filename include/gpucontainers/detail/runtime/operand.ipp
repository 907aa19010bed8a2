// The bodies of operand.hpp.
#pragma once

#include <gpucontainers/detail/runtime/block_record.hpp>
#include <gpucontainers/detail/runtime/operand.hpp>
#include <gpucontainers/detail/runtime/recording.hpp>
#include <gpucontainers/detail/runtime/retire.hpp>
#include <gpucontainers/detail/runtime/thread_state.hpp>

#include <cstdint>
#include <memory>
#include <new>

GPUCONTAINERS_RUNTIME_BEGIN

/// `<` for addresses that may lie in different blocks.
inline bool is_before(const void* a, const void* b) noexcept {
  return reinterpret_cast<std::uintptr_t>(a) < reinterpret_cast<std::uintptr_t>(b);
}

GPUCONTAINERS_DETAIL_BODY operand_list::~operand_list() {
  if (first_ != local_) std::allocator<operand>().deallocate(first_, capacity_);
}

GPUCONTAINERS_DETAIL_BODY void operand_list::push_back(const operand& next) {
  if (size_ == capacity_) {
    operand* const more = std::allocator<operand>().allocate(2 * capacity_);
    std::uninitialized_copy(begin(), end(), more);
    if (first_ != local_) std::allocator<operand>().deallocate(first_, capacity_);
    first_ = more;
    capacity_ *= 2;
  }
  ::new (static_cast<void*>(first_ + size_++)) operand(next);
}

GPUCONTAINERS_DETAIL_BODY void operand_list::mark_read_only(std::size_t first) noexcept {
  for (; first < size_; ++first) first_[first].may_be_written = false;
}

GPUCONTAINERS_DETAIL_BODY void operand_list::hide_addresses(std::size_t first) noexcept {
  for (; first < size_; ++first) first_[first].address = nullptr;
}

GPUCONTAINERS_DETAIL_BODY void operand_list::mark_for_thrust(std::size_t first,
                                                             bool is_policy_ours) {
  for (; first < size_; ++first) {
    operand& each = first_[first];
    each.gets_edges =
        each.has_owner() && (is_policy_ours || each.on.is_ordered || each.on.is_taken_by_scope());
    // A mirror's host side and a pinned vector's `data()` look pageable, yet a kernel can use them.
    each.is_used_by_cpu = each.is_used_by_cpu || !each.is_gpu_accessible();
  }
}

GPUCONTAINERS_DETAIL_BODY const operand* operand_list::first_queued() const noexcept {
  for (const operand& each : *this) {
    if (each.is_gpu_accessible()) return &each;
  }
  return nullptr;
}

GPUCONTAINERS_DETAIL_BODY bool operand_list::are_taken_by_scope() const {
  for (const operand& each : *this) {
    if (each.space != memory_space::device || each.on.device != backend::current_device() ||
        !each.on.is_taken_by_scope())
      return false;
  }
  return true;
}

GPUCONTAINERS_DETAIL_BODY bool operand_list::any_starts_among(const void* first,
                                                              const void* last) const noexcept {
  for (const operand& each : *this) {
    if (!is_before(each.inside(), first) && is_before(each.inside(), last)) return true;
  }
  return false;
}

GPUCONTAINERS_DETAIL_BODY bool operand_list::any_may_touch(const void* first,
                                                           const void* last) const noexcept {
  for (const operand& each : *this) {
    if (each.address == nullptr ||
        !(is_before(each.address, first) || is_before(last, each.address)))
      return true;
  }
  return false;
}

GPUCONTAINERS_DETAIL_BODY bool operand_list::shares_a_start_with(
    const operand_list& others) const noexcept {
  for (const operand& other : others) {
    if (other.address != nullptr && any_starts_among(other.inside(), other.inside() + 1))
      return true;
  }
  return false;
}

GPUCONTAINERS_DETAIL_BODY bool operand_list::shares_a_block_with(
    const operand_list& others) const noexcept {
  for (const operand& other : others) {
    const block_record* const block = find_block(other.inside(), false);
    if (block != nullptr &&
        any_starts_among(block->address, static_cast<char*>(block->address) + block->bytes_asked))
      return true;
  }
  return false;
}

GPUCONTAINERS_DETAIL_BODY bool operand_list::may_share_allocation_with(const operand_list& others,
                                                                       bool on_device) const {
  for (const operand& one : *this) {
    for (const operand& other : others) {
      if (one.address == nullptr || other.address == nullptr) continue;
      // Asking about pageable memory would start CUDA, which knows nothing of it.
      if (!on_device && !one.is_gpu_accessible() && !other.is_gpu_accessible()) return true;
      if (backend::may_share_allocation(one.inside(), other.inside())) return true;
    }
  }
  return false;
}

GPUCONTAINERS_DETAIL_BODY void operand_list::note_size_use() const {
  for (operand each : *this) {
    each.may_be_written = false;
    if (each.is_gpu_accessible()) this_thread().capture->refer_to(each, true);
  }
}

GPUCONTAINERS_DETAIL_BODY void operand_list::check_reach() const {
  for (const operand& each : *this) {
    if (each.is_gpu_accessible()) detail::check_reach(each.address);
  }
}

GPUCONTAINERS_DETAIL_BODY void operand_list::wait_for_cpu_access() const {
  for (const operand& each : *this) {
    if (!each.is_gpu_accessible()) continue;
    each.on.wait();
    const block_record* const block =
        each.is_used_by_cpu ? find_block(each.inside(), true) : nullptr;
    if (block != nullptr) block->wait(each.may_be_written);
    if (each.space != memory_space::managed) continue;
    note_managed_memory_on(each.on.find_device());
    wait_for_managed_access();
  }
}

GPUCONTAINERS_RUNTIME_END
