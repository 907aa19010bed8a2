// What the runtime's and the driver's copies and fills share.
#pragma once

#include <cstdint>

#include "stand_in/machine.hpp"

namespace stand_in {

/// Queues `height` rows of `count` words of `width` bytes.
cudaError_t set_words(machine& gpu, void* to, std::size_t pitch, std::uint32_t word,
                      std::size_t width, std::size_t count, std::size_t height,
                      cudaStream_t handle);

}  // namespace stand_in
