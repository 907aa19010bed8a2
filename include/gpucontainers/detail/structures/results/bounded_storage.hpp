// What `bounded_vector` and `bounded_soa_vector` have in common.
#pragma once

#include <gpucontainers/detail/core/vector/basic_vector.hpp>
#include <gpucontainers/detail/grid/range_calls.hpp>
#include <gpucontainers/detail/kernels/mismatch.hpp>
#include <gpucontainers/detail/structures/results/bounded_kernels.hpp>
#include <gpucontainers/memory/device_allocator.hpp>

#include <algorithm>
#include <cstddef>
#include <utility>

GPUCONTAINERS_RUNTIME_BEGIN
template <>
inline default_label elements_label<detail::bounded_state>{"(sizes of bounded vectors)"};
GPUCONTAINERS_RUNTIME_END

GPUCONTAINERS_DETAIL_BEGIN

/// A fixed number of places, in a vector or in columns, and a size that lives on the device.
/// Kernels count and append with no wait for the host, and nothing is ever written beyond the
/// capacity.
///
/// What does not fit is an overflow, which is a fault of the container's stream: the first call of
/// the library's that waits for that stream throws `append_overflow`, once. From then on, until it
/// has new contents, a **host read** throws it too. That is a member which fetches the size, and so
/// waits for the stream and throws `cuda_error`.
///
/// Its modes, copies and moves, and the terms "ordered" and "growth errors", are those of
/// `device_vector`. The size is kept in pooled memory whatever the allocator.
template <class Places, class View, class ConstView>
class bounded_storage
    : public stream_owner<
          bounded_storage<Places, View, ConstView>,
          allocator_traits<typename Places::allocator_type, memory_space::device>::space> {
  using A = typename Places::allocator_type;
  using state_storage =
      basic_vector<bounded_state, device_allocator<bounded_state>, memory_space::device>;

 public:
  using value_type = typename View::value_type;
  using allocator_type = A;
  using size_type = std::size_t;
  using view_type = View;
  using const_view_type = ConstView;
  using iterator = typename View::iterator;
  using const_iterator = typename ConstView::iterator;

  /// Blocking, with no capacity. Makes no CUDA call, and throws only what `A()` does.
  bounded_storage() = default;
  /// Blocking and empty. Waits. Growth errors.
  explicit bounded_storage(size_type capacity, const A& allocator = A()) : places_(allocator) {
    grow_to(capacity);
  }
  /// Stream-ordered, with no capacity. Never throws or waits.
  explicit bounded_storage(stream_ref stream, const A& allocator = A()) noexcept
      : places_(stream, allocator), state_(stream) {}
  /// Empty. Ordered. Growth errors.
  bounded_storage(stream_ref stream, size_type capacity, const A& allocator = A())
      : bounded_storage(stream, allocator) {
    grow_to(capacity);
  }
  /// Ordered. Growth errors.
  bounded_storage(const bounded_storage& other) : places_(other.places_), state_(other.state_) {
    take_own_slot(other);
  }
  /// A copy on another stream. Ordered. Growth errors.
  bounded_storage(stream_ref stream, const bounded_storage& other)
      : places_(stream, other.places_), state_(stream, other.state_) {
    take_own_slot(other);
  }
  /// Leaves `other` with no capacity. Never throws or waits.
  bounded_storage(bounded_storage&&) noexcept = default;
  /// Takes the elements and orders their old stream before `stream`. Throws as `set_stream` does,
  /// and then `other` keeps them. Never waits.
  bounded_storage(stream_ref stream, bounded_storage&& other)
      : bounded_storage((other.set_stream(stream), std::move(other))) {}
  /// Ordered. Never throws. A fault that nobody has heard stays with the stream.
  ~bounded_storage() = default;

  /// Takes the capacity of `other` too. Ordered. Growth errors, after which it is unchanged or
  /// empty.
  bounded_storage& operator=(const bounded_storage& other) {
    if (this == &other) return *this;
    named_call call("assigning a bounded container",
                    detail::reason_to_wait_on(own_stream().in_scope()));
    call.begin_changes();
    rollback give_up([this] { set_contents({}); });
    places_ = other.places_;
    if (other.state_.empty()) {
      set_contents({});
    } else {
      create_state();
      contents() = other.contents();
      other.faults_.note_copy();
    }
    give_up.dismiss();
    return *this;
  }
  /// As a vector's.
  // NOLINTNEXTLINE(performance-noexcept-move-constructor)
  bounded_storage& operator=(bounded_storage&& other) noexcept(
      std::is_nothrow_move_assignable_v<Places>) {
    places_ = std::move(other.places_);
    state_ = std::move(other.state_);
    faults_ = std::move(other.faults_);
    faults_.follow(own_stream(), own_label());
    return *this;
  }

  /// A host read.
  [[nodiscard]] size_type size() const {
    if (state_.empty()) return 0;
    const bounded_state now = fetch_state("reading a bounded size", true);
    detail::check_fault(now.loss(capacity()), this->label());
    return std::min<size_type>(now.size, capacity());
  }
  /// A host read.
  [[nodiscard]] bool empty() const { return size() == 0; }
  /// Never throws or waits.
  [[nodiscard]] size_type capacity() const noexcept { return places_.size(); }

  // The next four, and `resize`, never throw `append_overflow`, and withdraw the container's fault
  // from its stream.

  /// Whether a host read would throw for a fault, had none been allowed. Waits for the stream.
  /// Throws `cuda_error`.
  [[nodiscard]] bool overflowed() const {
    if (state_.empty()) return false;
    const bounded_state now = fetch_state("overflowed", false);
    return faults_.withdraw() || now.damage(capacity());
  }

  /// From now on nothing throws for this container's overflows, and its contents are simply cut
  /// short. A copy that is made of it later is the same. Ordered. Throws `cuda_error`.
  void allow_overflow() {
    const named_call call = detail::not_hearing("allow_overflow");
    if (!state_.empty()) slot_in_state() = nullptr;
    faults_.allow();
  }

  /// Withdraws only an overflow whose contents no other work has used. So it withdraws nothing in a
  /// capture, or once the container has been copied. Ordered. Throws `cuda_error`.
  void clear() {
    const named_call call = detail::not_hearing("clear");
    if (!state_.empty() && !detail::is_replayed(own_stream())) {
      if (!own_stream().in_scope().is_ordered)
        detail::refuse_wait("clear", wait_reason::blocking_call);
      faults_.queue_withdrawal();
    }
    set_contents({});
  }

  /// Grows the capacity to exactly `count`, which invalidates views, and keeps the elements that
  /// fitted. Waits for the stream if it has had a capacity. Growth errors.
  void reserve(size_type count) {
    const named_call call = detail::not_hearing("reserve");
    if (count > capacity() || !detail::is_replayed(own_stream())) accept_contents();
    grow_to(count);
  }

  /// A view that can be passed to a kernel. Never waits. Throws `std::logic_error` for a container
  /// that was default-constructed or moved from, and has not been given a capacity since.
  [[nodiscard]] View view() {
    detail::expect_faults(faults_.slot());
    return {places_.view(), {state(), faults_.slot()}};
  }
  /// The same, to read.
  [[nodiscard]] ConstView view() const { return {places_.view(), {state(), nullptr}}; }

  /// Never throws or waits.
  [[nodiscard]] iterator begin() noexcept { return View(places_.view(), {}).begin(); }
  /// Never throws or waits.
  [[nodiscard]] const_iterator begin() const noexcept {
    return ConstView(places_.view(), {}).begin();
  }
  /// A host read.
  [[nodiscard]] iterator end() { return detail::advanced(begin(), size()); }
  /// A host read.
  [[nodiscard]] const_iterator end() const { return detail::advanced(begin(), size()); }

  /// Replaces the elements with the values of any other range. Ordered, but for a host read of a
  /// bounded source. Throws `append_overflow`, with nothing changed, and as `copy` does.
  template <class Range, if_ranges<Range> = nullptr>
  void assign_range(Range&& range) {
    const size_type count = detail::length_of(range);
    assign_with(count, [&](const auto& places) {
      const iterator_range counted(detail::first_of(range), count);
      detail::copy_on({}, counted, places);
    });
  }

  /// As a vector's. In a capture it exchanges the contents on the device instead, so that each
  /// launch does, and each container keeps its capacity and its views. It is then ordered, needs
  /// nvcc, and throws `cuda_error` and `out_of_memory`.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  void swap(bounded_storage& other) {
    if (this == &other) return;
    if (detail::is_replayed(own_stream()))
      return detail::swap_contents(own_stream(), view(), other.view());
    places_.swap(other.places_);
    state_.swap(other.state_);
    faults_.swap(other.faults_);
  }

  /// Never throws or waits.
  [[nodiscard]] A get_allocator() const noexcept { return places_.get_allocator(); }

  /// Compares the elements. It is a host read of both.
  template <class Other, class = this_build>
  bool operator==(const bounded_storage<Other, View, ConstView>& other) const {
    const size_type count = size();
    bool are_equal = count == other.size();
    if (!are_equal || count == 0) return are_equal;
    detail::for_each_column(view().storage().first(count), other.view().storage().first(count),
                            [&](const auto& a, const auto& b) {
                              are_equal = are_equal && detail::has_same_elements(a, b);
                            });
    return are_equal;
  }
  /// Waits and throws as `==` does.
  template <class Other, class = this_build>
  bool operator!=(const bounded_storage<Other, View, ConstView>& other) const {
    return !(*this == other);
  }

 protected:
  /// `write(places)` gives the first `count` their values.
  template <class Write>
  void assign_with(size_type count, const Write& write) {
    detail::check_fault(fault::beyond(count, capacity()), this->label());
    const named_call call = detail::not_hearing("assigning a bounded container");
    if (count != 0) write(view().storage().first(count));
    set_contents({count, {}});
  }

  /// `write(places)` gives the new ones their values.
  template <class Write>
  void resize_with(size_type count, const Write& write) {
    const named_call call = detail::not_hearing("resize");
    const size_type kept = accept_contents();
    grow_to(count);
    if (count > kept) write(view().storage().subspan(kept, count - kept));
    set_contents({count, {}});
  }

  template <class... Ts, class = this_build>
  void append(const Ts&... values) {
    const bound_stream on = own_stream().in_scope();
    const View to = view();
    const auto work = [&] {
      detail::for_each_index(on, 1, append_one<View, Ts...>{to, {values...}});
    };
    detail::run_call(on, work, to.begin(), detail::device_operand(state(), own_stream()));
  }

  Places places_;

 private:
  friend stream_owner<bounded_storage, allocator_traits<A, memory_space::device>::space>;

  [[nodiscard]] bound_stream own_stream() const noexcept {
    return gpucontainers_stream_of_owner(state_);
  }
  void note_use_if_empty() const { gpucontainers_note_use_if_empty(places_); }
  [[nodiscard]] label_ref own_label() const noexcept { return gpucontainers_label_of(places_); }
  void relabel(const label_ref& label) {
    gpucontainers_relabel(places_, label);
    gpucontainers_relabel(state_, label);
    faults_.follow(own_stream(), label);
  }
  void rebind_stream(const bound_stream& to) {
    gpucontainers_move_to_stream(state_, places_, to);
    faults_.follow(own_stream(), own_label());
  }

  [[nodiscard]] bounded_state* state() const {
    if (state_.empty())
      detail::throw_error<std::logic_error>("this bounded container has not been given a capacity");
    return const_cast<bounded_state*>(state_.data().get());
  }
  [[nodiscard]] device_reference<bounded_contents> contents() const {
    return {state(), own_stream()};
  }
  [[nodiscard]] device_reference<fault_slot*> slot_in_state() const {
    return {&state()->slot, own_stream()};
  }

  [[nodiscard]] bounded_state fetch_state(const char* name, bool hears_faults) const {
    const named_call call(name, wait_reason::result, call_subject::ours, hears_faults);
    bounded_state now{};
    const device_guard guard(own_stream().device);
    detail::download_element(own_stream(), &now, state(), sizeof now);
    return now;
  }

  void set_contents(const bounded_contents& next) {
    if (!state_.empty()) contents() = next;
  }

  /// Takes the elements as they are, with any fault withdrawn, and returns how many there are.
  size_type accept_contents() {
    if (state_.empty()) return 0;
    const bounded_state now = fetch_state("reading a bounded size", false);
    const size_type count = std::min<size_type>(now.size, capacity());
    if (now.damage(capacity())) set_contents({count, {}});
    faults_.withdraw();
    return count;
  }

  void create_state() {
    if (!state_.empty()) return;
    fault_owner fresh = new_slot(faults_.is_allowed());
    state_.push_back({{}, fresh.slot()});
    faults_ = std::move(fresh);
  }

  [[nodiscard]] fault_owner new_slot(bool is_allowed) const {
    fault_owner fresh(own_stream(), own_label());
    if (is_allowed) fresh.allow();
    return fresh;
  }

  /// A copy has the damage of its source, whose stream alone reports that.
  void take_own_slot(const bounded_storage& source) {
    if (source.faults_.is_allowed()) faults_.allow();
    if (state_.empty()) return;
    source.faults_.note_copy();
    faults_ = new_slot(source.faults_.is_allowed());
    slot_in_state() = faults_.slot();
  }

  void grow_to(size_type count) {
    create_state();
    if (count <= capacity()) return;
    places_.reserve(count);
    if constexpr (is_own_vector<Places>) {
      vector_access::resize_as_is(places_, count);
    } else {
      places_.resize(count, no_init);
    }
  }

  /// It comes before the state, so that a blocking container has waited when it ends.
  fault_owner faults_;
  /// One element, or none before the first capacity.
  state_storage state_;
};

GPUCONTAINERS_DETAIL_END
