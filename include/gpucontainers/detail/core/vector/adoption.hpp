// Which memory a container may take over from its caller.
#pragma once

#include <gpucontainers/memory/allocator_traits.hpp>

#include <stdexcept>

GPUCONTAINERS_DETAIL_BEGIN

/// Memory of the wrong kind would only fault later, on the CPU or in some kernel.
template <class A, memory_space Space>
void check_adoptable(const void* address) {
  memory_space found = memory_space::pageable;
  const auto look_up = [&] { found = backend::space_of_address(address); };
  if constexpr (Space == memory_space::pageable) {
    // A host vector needs no GPU, and starts none.
    detail::quietly([&] { backend::has_started() ? look_up() : void(); });
  } else {
    look_up();
  }
  // Kernels and the CPU take all that they can reach. Thrust has universal vectors over pinned
  // memory.
  const bool fits = found == Space ||
                    (Space == memory_space::device && found != memory_space::pageable) ||
                    (Space == memory_space::pageable && found != memory_space::device) ||
                    (Space == memory_space::managed && found == memory_space::pinned &&
                     !is_detected<declared_space, A>);
  if (fits || backend::device_is_host) return;
  throw_error<std::invalid_argument>("a vector in %s memory cannot adopt %s memory at %p",
                                     detail::space_name(Space), detail::space_name(found), address);
}

GPUCONTAINERS_DETAIL_END
