// How the same code behaves in two files of one program that were built with different settings.
#pragma once

#include <string>

struct behaviour {
  bool poisons_unwritten_elements;
  bool uses_legacy_stream;
  /// As the linker sees it.
  std::string vector_type;
};

behaviour with_settings();
behaviour without_settings();
