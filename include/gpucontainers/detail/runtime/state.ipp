// Finding the state that the modules of a process share.
#pragma once

#include <gpucontainers/detail/runtime/os.hpp>
#include <gpucontainers/detail/runtime/process_state.hpp>
#include <gpucontainers/detail/runtime/profile/profile.ipp>

#include <atomic>
#include <cstdint>
#include <string>
#include <vector>

GPUCONTAINERS_RUNTIME_BEGIN

/// Modules share their state only if they lay it out alike: with one version of the library, one
/// back end, and one standard library, for which the sizes of a string and a vector stand.
inline constexpr auto layout_key =
    static_cast<std::uint32_t>((GPUCONTAINERS_VERSION * 2 + GPUCONTAINERS_CUDA_BACKEND) *
                                   std::size_t{128} +
                               sizeof(std::string) + sizeof(std::vector<int>)) &
    INT32_MAX;

GPUCONTAINERS_DETAIL_UNSHARED GPUCONTAINERS_DETAIL_COLD inline process_state* find_shared_state(
    const void* own_address) noexcept {
  // NOLINTNEXTLINE(bugprone-unhandled-exception-at-new): a program cannot start without it
  auto* const offer = new process_state;
  process_profile* const profile = process_profile::from_environment();
  offer->profile = profile;
  auto* const first = static_cast<process_state*>(os::first_offer<layout_key>(offer, own_address));
  if (first != offer) {
    delete profile;
    delete offer;
  } else if (profile != nullptr) {
    profile->start();
  }
  return first;
}

GPUCONTAINERS_DETAIL_BODY process_state& this_process() noexcept {
  // No static's guard may be held here, since the loader's lock is taken.
  static std::atomic<process_state*> known{nullptr};
  process_state* state = known.load(std::memory_order_acquire);
  if (state == nullptr) known = state = find_shared_state(&known);
  return *state;
}

GPUCONTAINERS_DETAIL_BODY thread_state& this_thread() noexcept {
  thread_local thread_state* known = nullptr;
  if (known == nullptr) known = &this_process().state_of_thread();
  return *known;
}

GPUCONTAINERS_DETAIL_BODY const std::error_category& shared_error_category() noexcept {
  return this_process().errors;
}

GPUCONTAINERS_DETAIL_BODY unsigned& unfinished_steps() noexcept {
  return this_thread().unfinished_steps;
}

GPUCONTAINERS_RUNTIME_END
