// A vector of bits, packed into words.
#pragma once

#include <gpucontainers/detail/algorithms/copy_fill_transform.hpp>
#include <gpucontainers/detail/algorithms/reductions.hpp>
#include <gpucontainers/detail/algorithms/selections.hpp>
#include <gpucontainers/detail/kernels/scan.hpp>
#include <gpucontainers/detail/structures/bits/bit_kernels.hpp>
#include <gpucontainers/detail/structures/bits/bit_words.hpp>
#include <gpucontainers/detail/structures/columns/column_block.hpp>
#include <gpucontainers/detail/structures/device_call.hpp>
#include <gpucontainers/device_vector.hpp>

#include <cstddef>
#include <cstdint>
#include <cuda/functional>
#include <cuda/std/functional>
#include <initializer_list>
#include <limits>
#include <ostream>
#include <stdexcept>
#include <utility>
#include <vector>

GPUCONTAINERS_NAMESPACE_BEGIN

/// Bits in 32-bit words, the lowest first, as Arrow and cuDF have them. Those past the end are
/// always zero. `detail::column_block` has the other members. The comments use one term:
///
/// - **On the device:** it needs nvcc or the host back end, and throws `cuda_error` and
///   `out_of_memory`.
///
///     auto odd = bit_vector::from_predicate(v, is_odd);
///     odd &= wanted;
///     std::size_t both = odd.count();
template <class A = device_allocator<std::uint32_t>>
class basic_bit_vector : private detail::column_block<A, std::uint32_t> {
  using word = std::uint32_t;
  using base = detail::column_block<A, word>;
  using bound_stream = detail::bound_stream;
  using build = detail::this_build;

 public:
  using value_type = bool;
  using allocator_type = A;
  using size_type = std::size_t;
  using view_type = bit_view;
  using const_view_type = const_bit_view;
  /// It only reads.
  using iterator = detail::bit_iterator;
  using const_iterator = iterator;
  using reference = bit_reference;

  /// Empty and blocking. Makes no CUDA call, and throws only what `A()` does.
  basic_bit_vector() = default;
  /// Empty and blocking. Never throws or waits.
  explicit basic_bit_vector(const A& allocator) noexcept : base(allocator) {}
  /// `count` copies of `value`. Waits. Growth errors.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  explicit basic_bit_vector(size_type count, bool value = false, const A& allocator = A())
      : base(allocator) {
    resize(count, value);
  }
  /// Waits. Growth errors.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  explicit basic_bit_vector(const std::vector<bool>& values, const A& allocator = A())
      : base(allocator) {
    assign_range(values);
  }
  /// Waits. Growth errors.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  basic_bit_vector(std::initializer_list<detail::listed_bool> values, const A& allocator = A())
      : base(allocator) {
    assign_range(values);
  }

  /// Empty and stream-ordered. Never throws or waits.
  explicit basic_bit_vector(stream_ref stream, const A& allocator = A()) noexcept
      : base(stream, allocator) {}
  /// `count` copies of `value`. Ordered. Growth errors.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  basic_bit_vector(stream_ref stream, size_type count, bool value = false, const A& allocator = A())
      : base(stream, allocator) {
    resize(count, value);
  }
  /// Ordered. Growth errors.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  basic_bit_vector(stream_ref stream, const std::vector<bool>& values, const A& allocator = A())
      : base(stream, allocator) {
    assign_range(values);
  }
  /// Ordered. Growth errors.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  basic_bit_vector(stream_ref stream, std::initializer_list<bool> values, const A& allocator = A())
      : base(stream, allocator) {
    assign_range(values);
  }
  GPUCONTAINERS_DETAIL_NO_LATE_STREAM(basic_bit_vector, bool, A);
  GPUCONTAINERS_DETAIL_NO_LATE_STREAM(void resize, bool, bool);
  GPUCONTAINERS_DETAIL_NO_STREAM(void push_back, bool);

  // Copies and moves wait and throw as those of `detail::column_block` do.
  basic_bit_vector(const basic_bit_vector&) = default;
  basic_bit_vector(stream_ref stream, const basic_bit_vector& other)
      : base(stream, other), size_(other.size_) {}
  basic_bit_vector(basic_bit_vector&&) noexcept = default;
  basic_bit_vector(stream_ref stream, basic_bit_vector&& other)
      : base(stream, static_cast<base&&>(other)), size_(other.size_) {}
  basic_bit_vector& operator=(const basic_bit_vector&) = default;
  // NOLINTNEXTLINE(performance-noexcept-move-constructor)
  basic_bit_vector& operator=(basic_bit_vector&&) = default;
  ~basic_bit_vector() = default;

  /// Blocking, with `predicate(element)` for each element. Waits. Throws as `assign_if` does.
  template <class Range, class Predicate, detail::if_ranges<Range> = nullptr>
  [[nodiscard]] static basic_bit_vector from_predicate(Range&& range, const Predicate& predicate) {
    basic_bit_vector result;
    result.assign_if(range, predicate);
    return result;
  }
  /// The same on a stream. Ordered.
  template <class Range, class Predicate, detail::if_ranges<Range> = nullptr>
  [[nodiscard]] static basic_bit_vector from_predicate(stream_ref stream, Range&& range,
                                                       const Predicate& predicate) {
    basic_bit_vector result(stream);
    result.assign_if(range, predicate);
    return result;
  }

  /// Replaces the bits with `predicate(element)`, which over a `zip` takes the elements one by one
  /// or as a tuple. On the device. Ordered. Growth errors, after which it is unchanged or empty.
  template <class Range, class Predicate, detail::if_ranges<Range> = nullptr>
  void assign_if(Range&& range, const Predicate& predicate) {
    const size_type count = detail::length_of(range);
    const auto write = [&](const bound_stream& on, word* to) {
      detail::check_reach_of(detail::first_of(range));
      detail::with_kernel_source(on, detail::first_of(range), count, [&](const auto& first) {
        using test = detail::element_test<detail::remove_cvref_t<decltype(first)>,
                                          detail::unpacking<Predicate>>;
        detail::for_each_index(
            on, detail::words_for_bits(count) * detail::pack_tests<test>::threads_per_word,
            detail::pack_tests<test>{to, count, {first, {predicate}}});
      });
    };
    replace(count, write, detail::first_of(range));
  }

  /// Replaces the bits with the truth of each value of a host or device range. Ordered, but from a
  /// host compiler it waits for a device range. Throws as `assign_if` does.
  template <class Range, detail::if_ranges<Range> = nullptr>
  void assign_range(Range&& range) {
    if constexpr (detail::has_kernels && detail::is_kernel_readable<detail::iterator_of<Range>>) {
      assign_if(range, detail::is_true{});
    } else {
      const size_type count = detail::length_of(range);
      const std::vector<word> packed = detail::pack_on_host(detail::first_of(range), count);
      const auto write = [&](const bound_stream& on, word* to) {
        detail::upload(on, to, packed.data(), packed.size() * sizeof(word));
      };
      replace(count, write, packed.data());
    }
  }

  /// Replaces the bits with the first `count` of a range of words. Ordered, but from a host
  /// compiler it waits unless they fill the last word. Throws as `assign_if` does, and
  /// `std::invalid_argument` if there are too few words.
  template <class Range, detail::if_ranges<Range> = nullptr>
  void assign_words(Range&& range, size_type count) {
    static_assert(sizeof(detail::value_type_of<detail::iterator_of<Range>>) == sizeof(word),
                  "gpucontainers: a bit_vector's words have 32 bits");
    const size_type length = detail::words_for_bits(count);
    if (detail::length_of(range) < length) {
      detail::throw_error<std::invalid_argument>("%zu words cannot hold %zu bits",
                                                 detail::length_of(range), count);
    }
    const auto write = [&](const bound_stream& on, word* to) {
      detail::write_on_device(on, to, detail::first_of(range), length,
                              detail::constructing_writer<word>{});
      detail::clear_past_end(on, to, count);
    };
    replace(count, write, detail::first_of(range));
  }

  /// A copy. Waits for the stream. Throws `cuda_error` and `std::bad_alloc`.
  operator std::vector<bool>() const {
    return detail::make_foreign_vector<std::vector<bool>>(begin(), size());
  }

  // None of these waits or throws, except as `bit_reference` does and in checked mode.

  [[nodiscard]] size_type size() const noexcept { return this->sizes()[0] != 0 ? size_ : 0; }
  [[nodiscard]] bool empty() const noexcept { return size() == 0; }
  [[nodiscard]] size_type capacity() const noexcept {
    return this->capacities()[0] * detail::bits_per_word;
  }
  /// A view that can be passed to a kernel.
  [[nodiscard]] view_type view() noexcept { return {own_words().begin(), size()}; }
  [[nodiscard]] const_view_type view() const noexcept { return {words().begin(), size()}; }
  /// On a 256-byte boundary. Read-only, so that the bits past the end stay zero.
  [[nodiscard]] device_span<const word> words() const noexcept { return own_words(); }
  [[nodiscard]] iterator begin() const noexcept { return view().begin(); }
  [[nodiscard]] iterator end() const noexcept { return view().end(); }
  /// On the host, using the result waits, and throws `cuda_error`.
  reference operator[](size_type index) { return view()[index]; }
  bool operator[](size_type index) const { return view()[index]; }
  /// As `[]`, and throws `std::out_of_range` too.
  [[nodiscard]] reference at(size_type index) {
    return detail::check_index(index, size()), (*this)[index];
  }
  /// As `[]`, and throws `std::out_of_range` too.
  [[nodiscard]] bool at(size_type index) const {
    return detail::check_index(index, size()), (*this)[index];
  }

  /// Ordered. Growth errors.
  void reserve(size_type count) { this->reserve_columns({detail::words_for_bits(count)}); }
  /// Ordered, but from a host compiler it waits where it changes part of a word. Growth errors.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  void resize(size_type count, bool value = false) {
    const size_type length = detail::words_for_bits(detail::checked_bytes<char>(count));
    if (count == size()) return;
    this->refuse_resize();
    if (count > size()) {
      this->extend({length}, [&](const bound_stream& on, word* to) {
        detail::append_bits(on, to, size(), count, value);
      });
    } else {
      if (count % detail::bits_per_word != 0) {
        this->call([&](const bound_stream& on) {
          detail::clear_past_end(on, own_words().data().get(), count);
        });
      }
      this->set_sizes({length});
    }
    set_bit_count(count);
  }
  /// Waits and throws as `resize` does.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  void push_back(bool value) { resize(size() + 1, value); }
  /// Sets or resets every bit. Ordered. Throws `cuda_error`.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  void fill(bool value) {
    if (empty()) return;
    this->call([&](const bound_stream& on) {
      detail::append_bits(on, own_words().data().get(), 0, size(), value);
    });
  }

  // Each of these is on the device, and waits for the stream.

  /// How many bits are set.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  [[nodiscard]] size_type count() const {
    return reduce(detail::ones_in_group{groups()}, 0, cuda::std::plus<size_type>());
  }
  /// The index of the first set bit, or `size()`.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  [[nodiscard]] size_type find_first() const {
    return reduce(detail::first_one_in_group{groups(), size()}, size(), cuda::minimum<size_type>());
  }
  GPUCONTAINERS_DETAIL_PER_COMPILER
  [[nodiscard]] bool any() const { return count() != 0; }
  GPUCONTAINERS_DETAIL_PER_COMPILER
  [[nodiscard]] bool none() const { return count() == 0; }
  GPUCONTAINERS_DETAIL_PER_COMPILER
  [[nodiscard]] bool all() const { return count() == size(); }
  /// The indices of the set bits, rising, with this vector's mode and stream. Throws
  /// `std::length_error` too, if an `Index` cannot hold that of the last bit.
  template <class Index = size_type, class = build>
  [[nodiscard]] device_vector<Index> indices() const {
    check_index_type<Index>();
    const detail::device_guard guard(this->own_stream().device);
    device_vector<Index> result;
    if (is_stream_ordered()) result.set_stream(stream());
    result.resize(count(), no_init);
    if (result.empty()) return result;
    this->call([&](const bound_stream& on) {
      const detail::device_scratch<detail::bounded_state> unread(on, 1);
      detail::backend::set_words(unread.get(), 0, 1, sizeof(detail::bounded_state), on.handle);
      list_set_bits(on, bounded_view<Index>(result.view(), {unread.get(), nullptr}));
    });
    return result;
  }

  // Each of these is on the device, and ordered like `copy`.

  /// Writes `count()` to a `device_scalar` or its view.
  template <class To, class T = detail::scalar_value<detail::remove_cvref_t<To>>, class = build>
  void count_into(To&& to) const {
    const scalar_view<T> total = to;
    const auto work = [&](const bound_stream& on, const auto& /*words*/) {
      using add = detail::accumulator<T, cuda::std::plus<T>>;
      detail::reduce_on_device(
          on, {groups().size()}, detail::fold<detail::ones_in_group, T, add>{{groups()}, T(), {}},
          detail::scalar_output<T>{total.data().get(), gpucontainers_fault_of(total)});
    };
    detail::run_over_sources({}, total.begin(), {}, work, words().begin());
  }
  /// Writes `indices()` to a `bounded_vector` or its view, and throws as that does.
  template <class To, class Index = detail::bounded_value<detail::remove_cvref_t<To>>,
            class = build>
  void indices_into(To&& to) const {
    check_index_type<Index>();
    const bounded_view<Index> kept = to;
    const auto work = [&](const bound_stream& on, const auto& /*words*/) {
      list_set_bits(on, kept);
    };
    detail::run_over_sources({}, kept.begin(), {}, work, words().begin());
  }

  /// Inverts every bit.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  void flip() { invert_into(*this); }
  /// With this vector's mode, stream and allocator.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  basic_bit_vector operator~() const {
    basic_bit_vector result = unwritten_copy();
    invert_into(result);
    return result;
  }

  // The same holds for these, which also throw `std::invalid_argument` for sizes that differ.
#define GPUCONTAINERS_DETAIL_BITWISE(op, function)                       \
  template <class B, class = build>                                      \
  basic_bit_vector& operator op##=(const basic_bit_vector<B>& other) {   \
    check_same_size(other.size());                                       \
    combine_into(*this, other.words(), cuda::std::function<word>());     \
    return *this;                                                        \
  }                                                                      \
  template <class B, class = build>                                      \
  basic_bit_vector operator op(const basic_bit_vector<B>& other) const { \
    check_same_size(other.size());                                       \
    basic_bit_vector result = unwritten_copy();                          \
    combine_into(result, other.words(), cuda::std::function<word>());    \
    return result;                                                       \
  }
  GPUCONTAINERS_DETAIL_BITWISE(&, bit_and)
  GPUCONTAINERS_DETAIL_BITWISE(|, bit_or)
  GPUCONTAINERS_DETAIL_BITWISE(^, bit_xor)
#undef GPUCONTAINERS_DETAIL_BITWISE

  /// Waits for both streams. Throws `cuda_error`.
  template <class B, class = build>
  bool operator==(const basic_bit_vector<B>& other) const {
    return size() == other.size() && this->has_same_columns(other.block());
  }
  /// Waits and throws as `==` does.
  template <class B, class = build>
  bool operator!=(const basic_bit_vector<B>& other) const {
    return !(*this == other);
  }

  /// Exchanges the bits, the modes and the streams. Throws as a vector's does. Never waits.
  void swap(basic_bit_vector& other) {
    this->swap_block(other);
    std::swap(size_, other.size_);
  }
  /// As the member.
  friend void swap(basic_bit_vector& a, basic_bit_vector& b) { a.swap(b); }

  /// Never throws or waits.
  [[nodiscard]] stream_ref stream() const noexcept { return base::stream(); }
  // These wait and throw as a vector's do.
  using base::clear;
  using base::get_allocator;
  using base::is_stream_ordered;
  using base::label;
  using base::policy;
  using base::query;
  using base::set_blocking;
  using base::set_label;
  using base::set_stream;
  using base::shrink_to_fit;
  using base::synchronize;

 private:
  template <class>
  friend class basic_bit_vector;
  friend void gpucontainers_note_use_if_empty(const basic_bit_vector& self) {
    gpucontainers_note_use_if_empty(self.block());
  }

  [[nodiscard]] const base& block() const noexcept { return *this; }
  [[nodiscard]] device_span<word> own_words() const noexcept {
    return this->template column_span<0>();
  }
  [[nodiscard]] detail::word_groups groups() const noexcept {
    return {words().data().get(), words().size()};
  }

  void set_bit_count(size_type count) noexcept {
    if (count != size_) this->note_resize();
    this->note_shape_change(2, size_, count);
    size_ = count;
  }

  template <class Write, class It>
  void replace(size_type count, const Write& write, const It& source) {
    const typename base::extents length{detail::words_for_bits(count)};
    if (count != size()) this->refuse_resize();
    const bool reads_itself =
        detail::starts_among(source, words().data().get(), words().data().get() + words().size());
    reads_itself ? this->rebuild(length, write, source) : this->overwrite(length, write, source);
    set_bit_count(count);
  }

  [[nodiscard]] basic_bit_vector unwritten_copy() const {
    basic_bit_vector fresh(get_allocator());
    if (is_stream_ordered()) fresh.set_stream(stream());
    const detail::device_guard guard(this->own_stream().device);
    fresh.rebuild(this->sizes(), [](const bound_stream& /*on*/, word* /*to*/) {});
    fresh.size_ = size_;
    return fresh;
  }

  void check_same_size(size_type other) const {
    if (size() == other) return;
    detail::throw_error<std::invalid_argument>("%zu bits cannot be combined with %zu", size(),
                                               other);
  }

  template <class Index>
  void check_index_type() const {
    static_assert(std::is_integral_v<Index>, "gpucontainers: an index is an integer");
    constexpr auto highest = static_cast<size_type>((std::numeric_limits<Index>::max)());
    if (empty() || size() - 1 <= highest) return;
    detail::throw_error<std::length_error>("an index of up to %zu cannot number %zu bits", highest,
                                           size());
  }

  template <class Terms, class Op, class = detail::this_build>
  size_type reduce(const Terms& terms, size_type init, const Op& op) const {
    if (empty()) return init;
    size_type result = init;
    this->call([&](const bound_stream& on) {
      result = detail::reduce_to_host(on, groups().size(),
                                      detail::fold<Terms, size_type, Op>{terms, init, op});
    });
    return result;
  }

  template <class Index, class = detail::this_build>
  void list_set_bits(const bound_stream& on, const bounded_view<Index>& to) const {
    detail::run_scan(
        on, {words().size()},
        detail::set_bits_scan<Index>{words().data().get(), detail::bounded_output(to)});
  }

  template <class Op, class = build>
  void combine_into(basic_bit_vector& to, device_span<const word> other, const Op& op) const {
    const device_span<const word> own = words();
    const device_span<word> target = to.own_words();
    detail::transform_on({}, op, target, own, other);
  }

  GPUCONTAINERS_DETAIL_PER_COMPILER
  void invert_into(basic_bit_vector& to) const {
    if (empty()) return;
    const auto work = [&](const bound_stream& on) {
      word* const target = to.own_words().data().get();
      detail::launch_transform(on, words().size(), cuda::std::bit_not<word>(), target,
                               words().data().get());
      detail::clear_past_end(on, target, size());
    };
    to.call(work, words().begin());
  }

  /// Counts only while there are words.
  size_type size_ = 0;
};

/// A `basic_bit_vector` in pooled device memory.
using bit_vector = basic_bit_vector<>;

/// Prints as a vector of `bool` does. Waits for the stream. Throws `cuda_error`.
template <class Word>
std::ostream& operator<<(std::ostream& out, const basic_bit_view<Word>& bits) {
  const auto numbers =
      detail::make_foreign_vector<std::vector<unsigned char>>(bits.begin(), bits.size());
  return out << host_span<const unsigned char>(numbers.data(), numbers.size());
}

/// Prints its view.
template <class A>
std::ostream& operator<<(std::ostream& out, const basic_bit_vector<A>& bits) {
  return out << bits.view();
}

GPUCONTAINERS_NAMESPACE_END
