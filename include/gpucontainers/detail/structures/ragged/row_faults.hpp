// What went wrong in rebuilds of ragged rows that nothing waited for, kept on the device until the
// host looks.
#pragma once

#include <gpucontainers/detail/kernels/overflow.hpp>
#include <gpucontainers/detail/structures/counters.hpp>

#include <cstddef>
#include <stdexcept>

GPUCONTAINERS_DETAIL_BEGIN

/// All zeros is nothing.
struct row_faults {
  /// The complement of the lowest place of a bad number, so that any thread can raise it.
  unsigned long long bad_key;
  unsigned long long bad_length;
  /// These differ if the lengths did not match their values.
  unsigned long long total_length;
  unsigned long long value_count;
  overflow_slot lost;

  GPUCONTAINERS_HOST_DEVICE static void note(unsigned long long& fault,
                                             std::size_t place) noexcept {
    raise_to(&fault, ~static_cast<unsigned long long>(place));
  }

  explicit operator bool() const noexcept {
    return bad_key != 0 || bad_length != 0 || total_length != value_count || lost.get();
  }

  /// Throws the first of them, as the forms that check at once would have.
  void report(std::size_t rows, std::string_view label) const {
    if (bad_key != 0) {
      throw_error<std::out_of_range>(
          "keys[%llu] named none of the %zu rows, and its value was left out", ~bad_key, rows);
    }
    if (bad_length != 0) {
      throw_error<std::invalid_argument>("lengths[%llu] was negative, and its row was left empty",
                                         ~bad_length);
    }
    lost.get().throw_if_any(label);
    if (total_length != value_count) {
      throw_error<std::invalid_argument>("the lengths added up to %llu but there were %llu values",
                                         total_length, value_count);
    }
  }
};

GPUCONTAINERS_DETAIL_END

GPUCONTAINERS_RUNTIME_BEGIN
template <class T, class Offset>
inline default_label elements_label<T, Offset, detail::row_faults>{signature_with<T>,
                                                                   signature_with<double>};
GPUCONTAINERS_RUNTIME_END
