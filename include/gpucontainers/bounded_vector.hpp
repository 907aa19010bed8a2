// A vector with a fixed capacity, whose size lives on the device.
#pragma once

#include <gpucontainers/detail/algorithms/copy_fill_transform.hpp>
#include <gpucontainers/detail/core/vector/basic_vector.hpp>
#include <gpucontainers/detail/core/vector/printing.hpp>
#include <gpucontainers/detail/kernels/mismatch.hpp>
#include <gpucontainers/detail/structures/results/bounded_kernels.hpp>
#include <gpucontainers/detail/structures/results/bounded_view.hpp>
#include <gpucontainers/detail/thrust/policy.hpp>
#include <gpucontainers/memory/device_allocator.hpp>
#include <gpucontainers/stream.hpp>

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <utility>

GPUCONTAINERS_RUNTIME_BEGIN
template <>
inline default_label elements_label<detail::bounded_state>{"(sizes of bounded vectors)"};
GPUCONTAINERS_RUNTIME_END

GPUCONTAINERS_NAMESPACE_BEGIN

/// Trivially copyable elements that kernels count and append to, with no wait for the host. Nothing
/// is ever written beyond the capacity: the next **host read** of the size waits for the stream and
/// throws `append_overflow`, once, even if the vector was cleared in between. So does that of each
/// bounded vector and scalar computed from it. It also throws `cuda_error`.
///
/// Its modes, copies and moves, and the terms "ordered" and "growth errors", are those of
/// `device_vector`. The size is kept in pooled memory whatever the allocator.
///
///     bounded_vector<int> kept(stream, v.size());
///     copy_if_into(v, kept, is_odd);
///     reduce_into(kept, sum);
template <class T, class A = device_allocator<T>>
class bounded_vector
    : public detail::stream_owner<bounded_vector<T, A>,
                                  allocator_traits<A, memory_space::device>::space> {
  using storage = detail::basic_vector<T, A, memory_space::device>;
  using state_storage =
      detail::basic_vector<detail::bounded_state, device_allocator<detail::bounded_state>,
                           memory_space::device>;
  static_assert(detail::is_bytewise<T> && storage::space != memory_space::pageable,
                "gpucontainers: a bounded_vector holds trivially copyable elements, in memory that "
                "a kernel can reach");

 public:
  using value_type = T;
  using allocator_type = A;
  using size_type = std::size_t;
  using pointer = typename storage::pointer;
  using const_pointer = typename storage::const_pointer;
  using view_type = bounded_view<T>;
  using const_view_type = bounded_view<const T>;
  using iterator = typename view_type::iterator;
  using const_iterator = typename const_view_type::iterator;

  /// Blocking, with no capacity. Makes no CUDA call, and throws only what `A()` does.
  bounded_vector() = default;
  /// Blocking and empty. Waits. Growth errors.
  explicit bounded_vector(size_type capacity, const A& allocator = A()) : elements_(allocator) {
    reserve(capacity);
  }
  /// Stream-ordered, with no capacity. Never throws or waits.
  explicit bounded_vector(stream_ref stream, const A& allocator = A()) noexcept
      : elements_(stream, allocator), state_(stream) {}

  /// Empty. Ordered. Growth errors.
  bounded_vector(stream_ref stream, size_type capacity, const A& allocator = A())
      : elements_(stream, allocator), state_(stream) {
    reserve(capacity);
  }
  /// A copy on another stream. Ordered. Growth errors.
  bounded_vector(stream_ref stream, const bounded_vector& other)
      : elements_(stream, other.elements_), state_(stream, other.state_) {}
  /// Takes the elements and orders their old stream before `stream`. Throws as `set_stream` does,
  /// and then `other` keeps them. Never waits.
  bounded_vector(stream_ref stream, bounded_vector&& other)
      : bounded_vector((other.set_stream(stream), std::move(other))) {}

  GPUCONTAINERS_DETAIL_NO_LATE_STREAM(bounded_vector, std::size_t, A);
  GPUCONTAINERS_DETAIL_NO_LATE_STREAM(void resize, T, T);
  GPUCONTAINERS_DETAIL_NO_STREAM(void push_back, T);

  /// Ordered. Growth errors.
  bounded_vector(const bounded_vector&) = default;
  /// Leaves `other` with no capacity. Never throws or waits.
  bounded_vector(bounded_vector&&) noexcept = default;
  /// Takes the capacity of `other` too. Ordered. Growth errors, after which it is unchanged or
  /// empty.
  bounded_vector& operator=(const bounded_vector& other) {
    if (this == &other) return *this;
    detail::named_call call("assigning a bounded_vector",
                            detail::reason_to_wait_on(own_stream().in_scope()));
    call.begin_changes();
    detail::rollback give_up([this] { clear(); });
    elements_ = other.elements_;
    if (other.state_.empty()) {
      clear();
    } else {
      if (state_.empty()) state_.push_back({});
      contents() = other.contents();
    }
    give_up.dismiss();
    return *this;
  }
  /// As a vector's. An overflow of this one that was not read is dropped.
  // NOLINTNEXTLINE(performance-noexcept-move-constructor)
  bounded_vector& operator=(bounded_vector&&) = default;
  /// Ordered. Never throws.
  ~bounded_vector() = default;

  /// A host read.
  [[nodiscard]] size_type size() const {
    if (state_.empty()) return 0;
    const detail::named_call call("reading the size of a bounded_vector",
                                  detail::wait_reason::result);
    const detail::bounded_state now = state_[0];
    const size_type count = std::min<size_type>(now.size, capacity());
    const detail::overflow found = detail::overflow{now.needed, capacity()}
                                       .or_else(now.loss(capacity()))
                                       .or_else(now.unread.get());
    if (found) state_[0] = {{count, {}}, 0, {}};
    found.throw_if_any(this->label());
    return count;
  }

  /// A host read.
  [[nodiscard]] bool empty() const { return size() == 0; }
  /// Never throws or waits.
  [[nodiscard]] size_type capacity() const noexcept { return elements_.size(); }

  /// Grows the capacity to exactly `count`, keeps the elements, and invalidates views. It is a host
  /// read first. Ordered. Growth errors.
  void reserve(size_type count) {
    if (count > capacity()) static_cast<void>(size());
    if (state_.empty()) state_.push_back({});
    if (count <= capacity()) return;
    elements_.reserve(count);
    detail::vector_access::resize_as_is(elements_, count);
  }

  /// Keeps the first `count` elements and appends copies of `value`, after growing the capacity to
  /// `count` if that is more. It is a host read first. Ordered. Growth errors.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  void resize(size_type count, const T& value = T()) {
    const size_type kept = size();
    reserve(count);
    if (count > kept) fill(view().storage().subspan(kept, count - kept), value);
    contents() = detail::bounded_contents{count, {}};
  }

  /// Never throws or waits.
  [[nodiscard]] pointer data() noexcept { return elements_.data(); }
  /// Never throws or waits.
  [[nodiscard]] const_pointer data() const noexcept { return elements_.data(); }

  /// A view that can be passed to a kernel. Never waits. Throws `std::logic_error` for a vector
  /// that was default-constructed or moved from, and has not been given a capacity since.
  [[nodiscard]] view_type view() { return {elements_.view(), state()}; }
  /// The same, to read.
  [[nodiscard]] const_view_type view() const { return {elements_.view(), state()}; }

  /// Never throws or waits.
  [[nodiscard]] iterator begin() noexcept { return device_span<T>(elements_.view()).begin(); }
  /// Never throws or waits.
  [[nodiscard]] const_iterator begin() const noexcept {
    return device_span<const T>(elements_.view()).begin();
  }
  /// A host read.
  [[nodiscard]] iterator end() { return detail::advanced(begin(), size()); }
  /// A host read.
  [[nodiscard]] const_iterator end() const { return detail::advanced(begin(), size()); }

  /// Ordered. Throws `cuda_error`.
  void clear() {
    if (!state_.empty()) contents() = detail::bounded_contents{};
  }

  /// Replaces the elements with the values of any other range. Ordered, but for a host read of a
  /// bounded source. Throws `append_overflow`, with nothing changed, and as `copy` does.
  template <class Range, detail::if_ranges<Range> = nullptr>
  void assign_range(Range&& range) {
    const size_type count = detail::length_of(range);
    if (count > capacity()) detail::fail_for_overflow(count, capacity(), this->label());
    detail::bounded_contents next{count, {}};
    if constexpr (detail::is_detected<detail::fetched_overflow, Range>) {
      next.inherited.note(gpucontainers_fetch_overflow(range));
    }
    if (count != 0)
      copy(iterator_range(detail::first_of(range), count), view().storage().first(count));
    if (!state_.empty()) contents() = next;
  }
  /// The same for a list.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  void assign(std::initializer_list<T> values) { assign_range(values); }

  /// Appends by a kernel, so a full vector shows at the next host read. Ordered. Throws
  /// `cuda_error`, and as `view` does.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  void push_back(const T& value) {
    const detail::bound_stream on = own_stream().in_scope();
    const auto work = [&] { detail::for_each_index(on, 1, detail::append_one<T>{view(), value}); };
    detail::run_call(on, work, view().begin(), detail::device_operand(state(), own_stream()));
  }

  /// As a vector's. In a capture it exchanges the contents on the device instead, so that each
  /// launch does, and each vector keeps its capacity and its views. It is then ordered, needs nvcc,
  /// and throws `cuda_error` and `out_of_memory`.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  void swap(bounded_vector& other) {
    if (this == &other) return;
    if (detail::is_replayed(own_stream())) {
      return detail::swap_contents(view(), other.view());
    }
    elements_.swap(other.elements_);
    state_.swap(other.state_);
  }

  /// Never throws or waits.
  [[nodiscard]] A get_allocator() const noexcept { return elements_.get_allocator(); }
  /// Compares the elements. It is a host read of both.
  template <class B, class = detail::this_build>
  bool operator==(const bounded_vector<T, B>& other) const {
    const size_type count = size();
    return count == other.size() &&
           detail::first_mismatch<detail::are_equal>(begin(), other.begin(), count) == count;
  }

  /// Waits and throws as `==` does.
  template <class B, class = detail::this_build>
  bool operator!=(const bounded_vector<T, B>& other) const {
    return !(*this == other);
  }

 private:
  friend detail::stream_owner<bounded_vector, storage::space>;

  [[nodiscard]] detail::bound_stream own_stream() const noexcept {
    return gpucontainers_stream_of_owner(state_);
  }
  [[nodiscard]] detail::label_ref own_label() const noexcept {
    return gpucontainers_label_of(elements_);
  }
  void relabel(const detail::label_ref& label) {
    gpucontainers_relabel(elements_, label);
    gpucontainers_relabel(state_, label);
  }
  void rebind_stream(const detail::bound_stream& to) {
    gpucontainers_move_to_stream(state_, elements_, to);
  }

  [[nodiscard]] detail::bounded_state* state() const {
    if (state_.empty()) {
      detail::throw_error<std::logic_error>("this bounded_vector has not been given a capacity");
    }
    return state_.data().get();
  }

  [[nodiscard]] device_reference<detail::bounded_contents> contents() const {
    return {state(), own_stream()};
  }

  storage elements_;
  /// One element, or none before the first capacity. A host read takes an overflow off it.
  mutable state_storage state_;
};

/// As the member `swap`.
template <class T, class A, class = detail::this_build>
void swap(bounded_vector<T, A>& a, bounded_vector<T, A>& b) {
  a.swap(b);
}

GPUCONTAINERS_NAMESPACE_END
