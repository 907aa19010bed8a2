#include "linking/plug_in.hpp"

namespace gc = gpucontainers;

extern "C" const plug_in* open_plug_in() {
  static const plug_in functions{
      [](gc::stream_ref stream) { return std::make_unique<plug_in::vector>(stream, 3, 7); },
      [](const plug_in::vector& from, gc::pinned_vector<int>& to) {
        to.assign(from.begin(), from.end());
      },
      [](plug_in::vector& values) { values.reserve(2 * values.capacity()); },
      [](plug_in::vector& values) { values[0] = 9; }, &gc::cuda_category()};
  return &functions;
}
