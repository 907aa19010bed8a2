// Checking the offsets, lengths or row numbers that ragged rows are built from, where they are.
#pragma once

#include <gpucontainers/detail/grid/transform_range.hpp>
#include <gpucontainers/detail/kernels/reduce_kernel.hpp>

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <type_traits>

GPUCONTAINERS_DETAIL_BEGIN
inline namespace GPUCONTAINERS_DETAIL_BUILD {

/// Whether a kernel reads `It`, or else the CPU.
template <class It>
inline constexpr bool is_read_by_kernel = has_kernels&& is_kernel_readable<It>;

template <class It>
constexpr void check_row_number_type() {
  static_assert(std::is_integral_v<value_type_of<It>> && sizeof(value_type_of<It>) <= 8,
                "gpucontainers: offsets, lengths and row numbers are integers");
}

struct number_survey {
  static constexpr std::size_t no_fault = ~std::size_t{0};

  std::size_t first_fault;
  /// It stops at the highest `std::size_t`.
  std::size_t total;
  std::size_t first_number;

  GPUCONTAINERS_HOST_DEVICE static number_survey combine(const number_survey& a,
                                                         const number_survey& b) {
    const std::size_t sum = a.total + b.total;
    return {b.first_fault < a.first_fault ? b.first_fault : a.first_fault,
            sum < a.total ? ~std::size_t{0} : sum, a.first_number | b.first_number};
  }
};

/// What `count` numbers must be: from zero and below `limit`. As offsets they must also rise, and
/// their total is the last of them. A negative number is taken for a huge one.
struct number_rule {
  std::size_t count;
  std::size_t limit;
  bool is_offsets;

  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE number_survey judge(std::size_t i, std::size_t previous,
                                                              std::size_t number) const {
    const bool is_good = number < limit && (!is_offsets || i == 0 || number >= previous);
    return {is_good ? number_survey::no_fault : i, !is_offsets || i + 1 == count ? number : 0,
            i == 0 ? number : 0};
  }
};

/// The reduction that judges each number.
template <class It>
struct judge_numbers {
  using result_type = number_survey;
  using storage_type = partial_storage<result_type>;
  static constexpr std::size_t read_bytes = sizeof(value_type_of<It>);

  It first;
  number_rule rule;

  [[nodiscard]] GPUCONTAINERS_DETAIL_KERNEL_CODE result_type read(std::size_t i) const {
    return rule.judge(i, rule.is_offsets && i != 0 ? at(i - 1) : 0, at(i));
  }
  GPUCONTAINERS_DETAIL_KERNEL_CODE static result_type combine(const result_type& a,
                                                              const result_type& b) {
    return number_survey::combine(a, b);
  }
  GPUCONTAINERS_DETAIL_KERNEL_CODE static result_type finish(const result_type& all) { return all; }
  GPUCONTAINERS_DETAIL_KERNEL_CODE static result_type of_nothing() {
    return {number_survey::no_fault, 0, 0};
  }

 private:
  [[nodiscard]] GPUCONTAINERS_DETAIL_KERNEL_CODE std::size_t at(std::size_t i) const {
    return static_cast<std::size_t>(detail::value_at(first, i));
  }
};

/// Calls `use(index, number)` for each, on the host. Waits for the range's streams.
template <class It, class Use>
void for_each_number(const It& first, std::size_t count, const Use& use) {
  detail::for_each_on_host(first, count, [&](std::size_t i, const auto& number) {
    use(i, static_cast<std::size_t>(number));
  });
}

/// Waits for the range's streams, and for `on` if a kernel reads the range.
template <class It>
number_survey survey_numbers(const bound_stream& on, const It& first, const number_rule& rule) {
  check_row_number_type<It>();
  number_survey all{number_survey::no_fault, 0, 0};
  if (rule.count == 0) return all;
  if constexpr (is_read_by_kernel<It>) {
    const auto work = [&] {
      detail::check_reach_of(first);
      using judge = judge_numbers<decltype(detail::for_kernel(first))>;
      all = detail::reduce_to_host(on, rule.count, judge{detail::for_kernel(first), rule});
    };
    detail::run_call(on, work, detail::only_read(first));
  } else {
    std::size_t previous = 0;
    detail::for_each_number(first, rule.count, [&](std::size_t i, std::size_t number) {
      all = number_survey::combine(all, rule.judge(i, std::exchange(previous, number), number));
    });
  }
  return all;
}

template <class It>
std::string number_text(const It& first, std::size_t index) {
  std::string text;
  detail::for_each_on_host(
      detail::advanced(first, index), 1,
      [&](std::size_t /*i*/, value_type_of<It> number) { text = std::to_string(number); });
  return text;
}

/// The values that offsets name. If there are just as many as they span, those are the values of a
/// slice alone; otherwise the offsets point into them.
struct named_values {
  std::size_t first_offset;
  std::size_t last_offset;
  std::size_t given;

  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE bool are_there() const noexcept {
    return first_offset <= last_offset && last_offset < max_elements<char> &&
           (count() == given || last_offset <= given);
  }
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE std::size_t count() const noexcept {
    return last_offset - first_offset;
  }
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE std::size_t start() const noexcept {
    return count() == given ? 0 : first_offset;
  }
};

inline void check_has_offsets(std::size_t count, std::size_t values) {
  if (count == 0 && values != 0)
    throw_error<std::invalid_argument>("there are %zu values but no offsets", values);
}

template <class It>
named_values check_offsets(const bound_stream& on, const It& first, std::size_t count,
                           std::size_t values) {
  detail::check_has_offsets(count, values);
  const number_survey all = detail::survey_numbers(on, first, {count, max_elements<char>, true});
  const named_values named{all.first_number, all.total, values};
  if (all.first_fault == number_survey::no_fault && named.are_there()) return named;
  const std::size_t bad = (std::min)(all.first_fault, count - 1);
  detail::throw_error<std::invalid_argument>(
      "offsets[%zu] is %s%s; they must rise, and stay within the %zu values", bad,
      detail::number_text(first, bad).c_str(),
      (bad == 0 ? "" : ", after " + detail::number_text(first, bad - 1)).c_str(), values);
}

/// Returns their sum.
template <class It>
std::size_t check_lengths(const bound_stream& on, const It& first, std::size_t count) {
  const number_survey all = detail::survey_numbers(on, first, {count, max_elements<char>, false});
  if (all.first_fault == number_survey::no_fault) return all.total;
  detail::throw_error<std::invalid_argument>("lengths[%zu] is %s", all.first_fault,
                                             detail::number_text(first, all.first_fault).c_str());
}

template <class It>
void check_row_numbers(const bound_stream& on, const It& first, std::size_t count,
                       std::size_t rows) {
  const std::size_t bad = detail::survey_numbers(on, first, {count, rows, false}).first_fault;
  if (bad == number_survey::no_fault) return;
  detail::throw_error<std::out_of_range>("keys[%zu] is %s, but there are %zu rows", bad,
                                         detail::number_text(first, bad).c_str(), rows);
}

}  // namespace GPUCONTAINERS_DETAIL_BUILD
GPUCONTAINERS_DETAIL_END
