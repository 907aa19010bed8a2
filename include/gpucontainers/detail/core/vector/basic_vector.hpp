// The interface that all the vectors share.
#pragma once

#include <gpucontainers/detail/core/span.hpp>
#include <gpucontainers/detail/core/stream_policy.hpp>
#include <gpucontainers/detail/core/vector/counted_source.hpp>
#include <gpucontainers/detail/core/vector/init_tags.hpp>
#include <gpucontainers/detail/core/vector/kernel_misuse.hpp>
#include <gpucontainers/detail/core/vector/other_vectors.hpp>
#include <gpucontainers/detail/core/vector/stream_owner.hpp>
#include <gpucontainers/detail/core/vector/vector_core.hpp>
#include <gpucontainers/detail/runtime/streams/misplaced_stream.hpp>

#include <cstddef>
#include <initializer_list>
#include <type_traits>
#include <utility>

GPUCONTAINERS_DETAIL_BEGIN

/// `std::vector`'s interface over the memory that `A` allocates, or `PlainSpace` if `A` does not
/// say. `stream_owner` has the stream members. The comments use two terms:
///
/// - **Ordered:** in a blocking vector the call has finished when it returns; in a stream-ordered
///   one it is queued on the stream. Host values have been read by then, which for elements that
///   are not trivially copyable means waiting for the stream. In host memory the work is plain CPU
///   code, but for copies from the device, and it waits for the stream before it moves or replaces
///   elements. A blocking vector waits for the whole device before it frees.
/// - **Growth errors:** `std::length_error`, `out_of_memory`, `cuda_error`, and whatever the
///   allocator or the elements throw. The vector is then unchanged wherever `std::vector` would be.
template <class T, class A, memory_space PlainSpace>
class basic_vector
    : public thrust_source<T, basic_vector<T, A, PlainSpace>>,
      public stream_owner<basic_vector<T, A, PlainSpace>, allocator_traits<A, PlainSpace>::space> {
  static_assert(std::is_same_v<T, typename A::value_type>,
                "gpucontainers: the allocator's value_type must be the element type");

  using traits = allocator_traits<A, PlainSpace>;
  using core_type = vector_core<A, traits::space>;

  template <class U, class Own>
  using pointer_for =
      std::conditional_t<std::is_pointer_v<Own>, space_pointer<U, traits::space>, Own>;
  template <class It>
  using if_iterator = require_per_compiler<is_iterator<It>>;
  template <class Range>
  using if_range = require_per_compiler<is_range<Range>>;
  template <class V>
  using if_other_vector = if_converts_from<V, basic_vector, T>;
  template <class U>
  using if_element = require_per_compiler<std::is_constructible_v<T, const U&>>;

 public:
  /// Where the elements are.
  static constexpr memory_space space = traits::space;

  using value_type = T;
  using allocator_type = A;
  using size_type = std::size_t;
  using difference_type = std::ptrdiff_t;
  using pointer = pointer_for<T, typename traits::pointer>;
  using const_pointer = pointer_for<const T, typename traits::const_pointer>;
  using iterator = vector_iterator<T, space>;
  using const_iterator = vector_iterator<const T, space>;
  using reverse_iterator = reversed<iterator>;
  using const_reverse_iterator = reversed<const_iterator>;
  using reference = typename iterator::reference;
  using const_reference = typename const_iterator::reference;
  using view_type = basic_span<T, space>;
  using const_view_type = basic_span<const T, space>;

  // Blocking vectors.

  /// Empty. Makes no CUDA call, and throws only what `A()` does.
  basic_vector() noexcept(noexcept(A())) : core_(bound_stream{}, A()) {}
  /// Empty. Never throws or waits.
  basic_vector(const A& allocator) noexcept : core_(bound_stream{}, allocator) {}

  /// `count` value-initialised elements. Waits. Growth errors.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  explicit basic_vector(size_type count, const A& allocator = A())
      : basic_vector(bound_stream{}, allocator, count, from_default{}) {}
  /// `count` copies of `value`. Waits. Growth errors.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  basic_vector(size_type count, const T& value, const A& allocator = A())
      : basic_vector(bound_stream{}, allocator, count, from_copies<T>{value}) {}
  /// `count` unwritten elements. Waits. Growth errors.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  basic_vector(size_type count, no_init_t /*tag*/, const A& allocator = A())
      : basic_vector(bound_stream{}, allocator, count, from_no_init<T>()) {}
  /// `count` default-initialised elements. Waits. Growth errors.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  basic_vector(size_type count, default_init_t /*tag*/, const A& allocator = A())
      : basic_vector(bound_stream{}, allocator, count, from_default_init<T>{}) {}
  /// The values of any host or device range. Waits. Growth errors.
  template <class It, if_iterator<It> = nullptr>
  basic_vector(It first, It last, const A& allocator = A()) : basic_vector(allocator) {
    assign(first, last);
  }
  /// Waits. Growth errors.
  basic_vector(std::initializer_list<listed<T>> values, const A& allocator = A())
      : basic_vector(allocator) {
    detail::with_counted_source<T>(values, assigner());
  }
  /// Waits. Growth errors.
  template <class U, if_bools<T, U> = 0>
  basic_vector(std::initializer_list<U> values, const A& allocator = A())
      : basic_vector(allocator) {
    assign(values);
  }
  /// Converts from `std::vector`, Thrust's vectors and our others. Waits. Growth errors.
  template <class V, if_other_vector<V> = nullptr>
  basic_vector(const V& other, const A& allocator = A()) : basic_vector(allocator) {
    assign_range(other);
  }
  /// A copy of a span's elements. Waits. Growth errors.
  template <class U, memory_space From, if_element<U> = nullptr>
  explicit basic_vector(const basic_span<U, From>& values, const A& allocator = A())
      : basic_vector(values.begin(), values.end(), allocator) {}
#ifdef __cpp_lib_containers_ranges
  /// The values of any host or device range. Waits. Growth errors.
  template <class Range, if_range<Range> = nullptr>
  basic_vector(std::from_range_t /*tag*/, Range&& range, const A& allocator = A())
      : basic_vector(allocator) {
    assign_range(range);
  }
#endif

  // Stream-ordered vectors. They keep a `gpucontainers::stream` alive; any other stream must
  // outlive the vector, or be given up first.

  /// Empty. Asks CUDA only whether the stream is being captured, and never throws.
  explicit basic_vector(stream_ref stream, const A& allocator = A()) noexcept
      : core_(bound_stream::ordered_on(stream), allocator) {
    core_.owned.note_capture();
  }
  /// `count` value-initialised elements. Ordered. Growth errors.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  basic_vector(stream_ref stream, size_type count, const A& allocator = A())
      : basic_vector(bound_stream::ordered_on(stream), allocator, count, from_default{}) {}
  /// `count` copies of `value`. Ordered. Growth errors.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  basic_vector(stream_ref stream, size_type count, const T& value, const A& allocator = A())
      : basic_vector(bound_stream::ordered_on(stream), allocator, count, from_copies<T>{value}) {}
  /// `count` unwritten elements. Ordered. Growth errors.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  basic_vector(stream_ref stream, size_type count, no_init_t /*tag*/, const A& allocator = A())
      : basic_vector(bound_stream::ordered_on(stream), allocator, count, from_no_init<T>()) {}
  /// `count` default-initialised elements. Ordered. Growth errors.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  basic_vector(stream_ref stream, size_type count, default_init_t /*tag*/, const A& allocator = A())
      : basic_vector(bound_stream::ordered_on(stream), allocator, count, from_default_init<T>{}) {}
  /// The values of any host or device range. Ordered. Growth errors.
  template <class It, if_iterator<It> = nullptr>
  basic_vector(stream_ref stream, It first, It last, const A& allocator = A())
      : basic_vector(stream, allocator) {
    assign(first, last);
  }
  /// Ordered. Growth errors.
  basic_vector(stream_ref stream, std::initializer_list<T> values, const A& allocator = A())
      : basic_vector(stream, allocator) {
    assign(values);
  }
  /// Converts from `std::vector`, Thrust's vectors and our others. Ordered. Growth errors.
  template <class V, if_other_vector<V> = nullptr>
  basic_vector(stream_ref stream, const V& other, const A& allocator = A())
      : basic_vector(stream, allocator) {
    assign_range(other);
  }
  /// A copy of a span's elements. Ordered. Growth errors.
  template <class U, memory_space From, if_element<U> = nullptr>
  basic_vector(stream_ref stream, const basic_span<U, From>& values, const A& allocator = A())
      : basic_vector(stream, values.begin(), values.end(), allocator) {}
  /// A copy on another stream. Ordered. Growth errors.
  basic_vector(stream_ref stream, const basic_vector& other)
      : basic_vector(stream, other, other.allocator_for_copy()) {}
  /// A copy on another stream. Ordered. Growth errors.
  basic_vector(stream_ref stream, const basic_vector& other, const A& allocator)
      : basic_vector(bound_stream::ordered_on(stream), allocator, other.size(), other.as_source()) {
  }
  /// Takes the elements and orders their old stream before `stream`. Throws as `set_stream` does,
  /// and then `other` keeps them. Never waits.
  basic_vector(stream_ref stream, basic_vector&& other) : basic_vector(moved_to(stream, other)) {}

  GPUCONTAINERS_DETAIL_NO_LATE_STREAM(basic_vector, T, A);
  GPUCONTAINERS_DETAIL_NO_LATE_STREAM(void assign, T, T);
  GPUCONTAINERS_DETAIL_NO_LATE_STREAM(void resize, T, T);
  GPUCONTAINERS_DETAIL_NO_LATE_STREAM(void insert, T, T);
  GPUCONTAINERS_DETAIL_NO_STREAM(void push_back, T);

  // Copies and moves inherit the mode and the stream; assignment keeps the destination's.

  /// Ordered. Growth errors.
  basic_vector(const basic_vector& other) : basic_vector(other, other.allocator_for_copy()) {}
  /// Ordered. Growth errors.
  basic_vector(const basic_vector& other, const A& allocator)
      : basic_vector(other.core_.owned.on(), allocator, other.size(), other.as_source()) {}
  /// Leaves `other` empty. Never throws or waits.
  basic_vector(basic_vector&& other) noexcept = default;
  /// Leaves `other` empty. If the allocators differ it moves each element: ordered, growth errors.
  basic_vector(basic_vector&& other, const A& allocator)
      : core_(other.core_.owned.on(), allocator) {
    core_.move_keeping_allocator(other.core_);
  }
  /// Ordered. Never throws.
  ~basic_vector() = default;

  /// Ordered. Growth errors.
  basic_vector& operator=(const basic_vector& other) {  // NOLINT(*-self-assignment)
    core_.copy_from(other.core_, other.as_source());
    return *this;
  }
  /// Leaves `other` empty. Ordered behind its stream, which a blocking destination waits for.
  /// It takes the mode and the stream of `other` if the elements are on another GPU, or if its own
  /// `gpucontainers::stream` is gone, or that and the vector were both moved from and the stream of
  /// `other` was assigned in its place. If the elements change their stream, iterators, references
  /// and views are invalidated. Never throws unless unequal allocators force it to move each
  /// element: then growth errors.
  // NOLINTNEXTLINE(performance-noexcept-move-constructor)
  basic_vector& operator=(basic_vector&& other) noexcept(core_type::always_takes_on_move) {
    core_.move_from(other.core_);
    return *this;
  }

  /// Ordered. Growth errors.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  void assign(size_type count, const T& value) { core_.assign(count, from_copies<T>{value}); }
  /// The range may be part of this vector. Ordered. Growth errors.
  template <class It, if_iterator<It> = nullptr>
  void assign(It first, It last) {
    detail::with_counted_source<T>(first, last, assigner());
  }
  /// Ordered. Growth errors.
  void assign(std::initializer_list<T> values) {
    detail::with_counted_source<T>(values, assigner());
  }
  /// Ordered. Growth errors.
  template <class Range, if_range<Range> = nullptr>
  void assign_range(Range&& range) {
    detail::with_counted_source<T>(range, assigner());
  }

  /// A copy as a `std::vector` or one of Thrust's vectors. Waits for the stream. Throws
  /// `cuda_error` and what `V` throws.
  template <class V, if_converts_to<V> = nullptr,
            require<std::is_constructible_v<typename V::value_type, const T&>> = 0>
  operator V() const {
    return detail::make_foreign_vector<std::remove_cv_t<V>>(view().begin(), size());
  }

  /// Never throws or waits.
  [[nodiscard]] A get_allocator() const noexcept { return core_.owned.allocator(); }

  // Access. Only `at` throws, as in checked mode the others that give an element do. Reading or
  // writing a device element through the reference both waits and throws.
  //
  // In pinned and managed memory, a member that gives an element may wait for the calls that have
  // queued work on the vector; a const one only for those that write. So do a pinned vector's
  // iterators when they are made, and a universal one's whenever the CPU reads through them.

  /// May wait as `[]` does. Throws `std::out_of_range`.
  [[nodiscard]] reference at(size_type index) {
    detail::check_index(index, size());
    return (*this)[index];
  }
  /// Throws `std::out_of_range`.
  [[nodiscard]] const_reference at(size_type index) const {
    detail::check_index(index, size());
    return (*this)[index];
  }
  GPUCONTAINERS_HOST_DEVICE reference operator[](size_type index) noexcept(!is_checked) {
    detail::check_access(index, size());
    detail::refuse_writes_to_a_copy<space>(this);
    return element_at<T>(index);
  }
  GPUCONTAINERS_HOST_DEVICE const_reference operator[](size_type index) const
      noexcept(!is_checked) {
    detail::check_access(index, size());
    return element_at<const T>(index);
  }
  GPUCONTAINERS_HOST_DEVICE reference front() noexcept(!is_checked) { return (*this)[0]; }
  GPUCONTAINERS_HOST_DEVICE const_reference front() const noexcept(!is_checked) {
    return (*this)[0];
  }
  GPUCONTAINERS_HOST_DEVICE reference back() noexcept(!is_checked) { return (*this)[size() - 1]; }
  GPUCONTAINERS_HOST_DEVICE const_reference back() const noexcept(!is_checked) {
    return (*this)[size() - 1];
  }

  // These never wait.

  GPUCONTAINERS_DETAIL_ANY_CALLEE
  GPUCONTAINERS_HOST_DEVICE pointer data() noexcept {
    refuse_device_code<space>();
    detail::refuse_writes_to_a_copy<space>(this);
    return pointer(core_.owned.memory().address);
  }
  GPUCONTAINERS_DETAIL_ANY_CALLEE
  GPUCONTAINERS_HOST_DEVICE const_pointer data() const noexcept {
    refuse_device_code<space>();
    return const_pointer(core_.owned.memory().address);
  }
  /// A view that can be passed to a kernel.
  GPUCONTAINERS_HOST_DEVICE view_type view() noexcept {
    detail::refuse_writes_to_a_copy<space>(this);
    return {at_offset(0), size()};
  }
  /// A view that can be passed to a kernel.
  GPUCONTAINERS_HOST_DEVICE const_view_type view() const noexcept {
    return {const_iterator(at_offset(0)), size()};
  }
  /// The elements as plain `T&`, with no stream, for code that runs where they are.
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE cuda::std::span<T> raw() noexcept { return view().raw(); }
  /// The same, to read.
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE cuda::std::span<const T> raw() const noexcept {
    return view().raw();
  }

  // Each may wait in pinned memory, as above.

  GPUCONTAINERS_HOST_DEVICE iterator begin() noexcept {
    detail::refuse_writes_to_a_copy<space>(this);
    return for_cpu(at_offset(0));
  }
  GPUCONTAINERS_HOST_DEVICE const_iterator begin() const noexcept {
    return for_cpu(const_iterator(at_offset(0)));
  }
  GPUCONTAINERS_HOST_DEVICE const_iterator cbegin() const noexcept { return begin(); }
  GPUCONTAINERS_HOST_DEVICE iterator end() noexcept {
    return begin() + static_cast<difference_type>(size());
  }
  GPUCONTAINERS_HOST_DEVICE const_iterator end() const noexcept {
    return begin() + static_cast<difference_type>(size());
  }
  GPUCONTAINERS_HOST_DEVICE const_iterator cend() const noexcept { return end(); }
  GPUCONTAINERS_HOST_DEVICE reverse_iterator rbegin() noexcept { return reverse_iterator(end()); }
  GPUCONTAINERS_HOST_DEVICE const_reverse_iterator rbegin() const noexcept { return crbegin(); }
  GPUCONTAINERS_HOST_DEVICE const_reverse_iterator crbegin() const noexcept {
    return const_reverse_iterator(end());
  }
  GPUCONTAINERS_HOST_DEVICE reverse_iterator rend() noexcept { return reverse_iterator(begin()); }
  GPUCONTAINERS_HOST_DEVICE const_reverse_iterator rend() const noexcept { return crend(); }
  GPUCONTAINERS_HOST_DEVICE const_reverse_iterator crend() const noexcept {
    return const_reverse_iterator(begin());
  }

  // Capacity.

  /// Never throws or waits.
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE bool empty() const noexcept { return size() == 0; }
  /// Never throws or waits.
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE size_type size() const noexcept {
    refuse_device_code<space>();
    return core_.owned.size();
  }
  /// Never throws or waits.
  [[nodiscard]] GPUCONTAINERS_HOST_DEVICE size_type capacity() const noexcept {
    return core_.owned.memory().capacity;
  }
  /// Never throws or waits.
  [[nodiscard]] size_type max_size() const noexcept { return core_.owned.max_size(); }
  /// Grows the capacity to exactly `count`. Ordered. Growth errors.
  void reserve(size_type count) {
    if (count > capacity()) core_.set_capacity(count);
  }
  /// Makes the capacity exactly the size. Ordered. Growth errors.
  void shrink_to_fit() {
    if (size() < capacity()) core_.set_capacity(size());
  }
  /// Value-initialises new elements. Ordered. Growth errors.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  void resize(size_type count) { core_.resize(count, from_default{}); }
  /// Ordered. Growth errors.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  void resize(size_type count, const T& value) { core_.resize(count, from_copies<T>{value}); }
  /// Leaves new elements unwritten. Ordered. Growth errors.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  void resize(size_type count, no_init_t /*tag*/) { core_.resize(count, from_no_init<T>()); }
  /// Default-initialises new elements. Ordered. Growth errors.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  void resize(size_type count, default_init_t /*tag*/) {
    core_.resize(count, from_default_init<T>{});
  }

  /// `count` value-initialised elements. The old ones are discarded, and their memory is freed
  /// before more is allocated. Ordered. Growth errors, after which the vector may be empty.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  void resize_discarding(size_type count) { core_.resize_discarding(count, from_default{}); }
  /// The same, with the elements left unwritten.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  void resize_discarding(size_type count, no_init_t /*tag*/) {
    core_.resize_discarding(count, from_no_init<T>());
  }

  // Passing memory in and out without a copy. The elements must be trivially copyable.

  /// Replaces the contents with `count` elements that were allocated elsewhere, in this vector's
  /// kind of memory, ordered behind the default stream. When it is done with them the vector waits
  /// for its work and calls `deleter(first)`. Waits as the destructor does. Throws
  /// `std::invalid_argument` for no elements, memory of another kind or on another GPU than the
  /// stream's, and `cuda_error`; the caller then still owns the memory.
  template <class Deleter, require<std::is_invocable_v<Deleter&, T*>> = 0>
  void adopt(T* first, size_type count, Deleter deleter) {
    check_passable();
    core_.owned.adopt(first, count, std::move(deleter));
  }
  /// Gives up the memory, with the deleter that frees it, and leaves the vector empty. Waits for
  /// the stream, or in a blocking vector for the device. Throws `cuda_error`.
  [[nodiscard]] unique_block<T> release() {
    check_passable();
    return core_.owned.release();
  }

  // Modifiers. Those that take a position throw `std::out_of_range` for one outside the vector.

  /// Keeps the capacity. Ordered. Never throws.
  void clear() noexcept {
    detail::quietly([this] { core_.owned.truncate(0); });
  }
  /// Ordered. Growth errors.
  void push_back(const T& value) { core_.append(1, from_value<const T>{value}); }
  /// Ordered. Growth errors.
  void push_back(T&& value) { core_.append(1, from_value<T>{value}); }
  /// Ordered. Growth errors.
  template <class... Args, require<std::is_constructible_v<T, Args...>> = 0>
  reference emplace_back(Args&&... args) {
    core_.append(1, from_arguments<Args...>{{args...}});
    return back();
  }
  /// Ordered. Growth errors.
  template <class Range, if_range<Range> = nullptr>
  void append_range(Range&& range) {
    insert_range(at_offset(size()), range);
  }
  /// Ordered. Throws `std::out_of_range` if the vector is empty, and `cuda_error`.
  void pop_back() {
    detail::check_index(0, size());
    core_.shrink_to(size() - 1);
  }

  /// Ordered. Growth errors.
  iterator insert(const_iterator position, const T& value) {
    return insert_at(index_of(position), 1, from_value<const T>{value});
  }
  /// Ordered. Growth errors.
  iterator insert(const_iterator position, T&& value) {
    return insert_at(index_of(position), 1, from_value<T>{value});
  }
  /// Ordered. Growth errors.
  GPUCONTAINERS_DETAIL_PER_COMPILER
  iterator insert(const_iterator position, size_type count, const T& value) {
    return insert_at(index_of(position), count, from_copies<T>{value});
  }
  /// The range may be part of this vector. Ordered. Growth errors.
  template <class It, if_iterator<It> = nullptr>
  iterator insert(const_iterator position, It first, It last) {
    return insert_values(position, first, last);
  }
  /// Ordered. Growth errors.
  iterator insert(const_iterator position, std::initializer_list<T> values) {
    return insert_values(position, values);
  }
  /// Ordered. Growth errors.
  template <class Range, if_range<Range> = nullptr>
  iterator insert_range(const_iterator position, Range&& range) {
    return insert_values(position, range);
  }
  /// Ordered. Growth errors.
  template <class... Args, require<std::is_constructible_v<T, Args...>> = 0>
  iterator emplace(const_iterator position, Args&&... args) {
    if constexpr (is_bytewise<T>) {
      // Built first, which spares the temporary block that arguments of unknown origin need.
      T value = std::make_from_tuple<T>(std::forward_as_tuple(std::forward<Args>(args)...));
      return insert(position, std::move(value));
    } else {
      return insert_at(index_of(position), 1, from_arguments<Args...>{{args...}});
    }
  }

  /// Ordered. Throws `cuda_error`, and `out_of_memory` with the vector unchanged.
  iterator erase(const_iterator position) { return erase(position, position + 1); }
  /// Ordered. Throws `cuda_error`, and `out_of_memory` with the vector unchanged.
  iterator erase(const_iterator first, const_iterator last) {
    const size_type index = index_of(first);
    const auto count = static_cast<size_type>(last - first);
    detail::check_slice(index, count, size());
    core_.erase(index, count);
    return returned_at(index);
  }

  /// Exchanges the elements, the modes and the streams. Never waits. Throws
  /// `std::runtime_error`, as Thrust's does, if the allocators differ and do not propagate.
  void swap(basic_vector& other) noexcept(core_type::always_swaps) { core_.swap(other.core_); }

 private:
  template <class, class, int>
  friend class basic_grid;
  friend struct vector_access;
  friend stream_owner<basic_vector, space>;

  [[nodiscard]] bound_stream own_stream() const noexcept { return core_.owned.stamped_stream(); }
  void note_use_if_empty() const { core_.owned.note_use_if_empty(); }
  [[nodiscard]] label_ref own_label() const noexcept { return core_.owned.label(); }
  void relabel(const label_ref& label) { core_.owned.set_label(label); }
  void rebind_stream(const bound_stream& to) { core_.owned.rebind_stream(to); }

  template <class Source>
  basic_vector(const bound_stream& on, const A& allocator, size_type count, const Source& source)
      : core_(on, allocator) {
    core_.assign_unrelated(count, source);
    if (count == 0) core_.owned.note_capture();
  }

  static constexpr void check_passable() {
    static_assert(is_bytewise<T>,
                  "gpucontainers: adopt and release need trivially copyable elements");
  }

  static basic_vector&& moved_to(stream_ref stream, basic_vector& other) {
    other.set_stream(stream);
    return std::move(other);
  }

  A allocator_for_copy() const {
    return traits::select_on_container_copy_construction(core_.owned.allocator());
  }

  from_iterator<const_iterator> as_source() const { return {detail::first_of(*this)}; }

  auto assigner() noexcept {
    return [this](size_type count, const auto& source) { core_.assign(count, source); };
  }

  GPUCONTAINERS_HOST_DEVICE iterator at_offset(size_type index) const noexcept {
    refuse_device_code<space>();
    return {core_.owned.memory().get() + index, core_.owned.stamped_stream()};
  }

  template <class It>
  GPUCONTAINERS_HOST_DEVICE It for_cpu(const It& position) const noexcept {
#ifndef __CUDA_ARCH__
    // Host algorithms copy between pinned iterators as between pointers, so these wait at once. A
    // universal one cannot, since device calls take it.
    [[maybe_unused]] const block_record* const record = core_.owned.memory().record;
    if constexpr (space == memory_space::managed) return position.watching(record);
    if constexpr (space == memory_space::pinned)
      return position.moved_to(detail::when_ready(record, detail::raw_address(position)));
#endif
    return position;
  }

  template <class Element>
  GPUCONTAINERS_HOST_DEVICE decltype(auto) element_at(size_type index) const noexcept {
#ifndef __CUDA_ARCH__
    if constexpr (is_shared_with_cpu(space)) {
      return detail::when_ready<Element>(core_.owned.memory().record,
                                         core_.owned.memory().get())[index];
    } else
#endif
    {
      return *vector_iterator<Element, space>(at_offset(index));
    }
  }

  size_type index_of(const_iterator position) const {
    detail::check_stamp_of(position);
    const auto index = static_cast<size_type>(position - const_iterator(at_offset(0)));
    detail::check_slice(index, 0, size());
    return index;
  }

  template <class Source>
  iterator insert_at(size_type index, size_type count, const Source& source) {
    core_.insert(index, count, source);
    return returned_at(index);
  }

  template <class... Range, class = this_build>
  iterator insert_values(const_iterator position, Range&... range) {
    const size_type index = index_of(position);
    detail::with_counted_source<T>(
        range..., [&](size_type count, const auto& source) { core_.insert(index, count, source); });
    return returned_at(index);
  }

  /// A copy from the device stays queued, so a pinned vector's iterator cannot wait for it.
  iterator returned_at(size_type index) const noexcept {
    return space == memory_space::managed ? for_cpu(at_offset(index)) : at_offset(index);
  }

  core_type core_;
};

struct vector_access {
  /// Takes the memory behind the end as it is, in checked mode too.
  template <class T, class A, memory_space PlainSpace>
  static void resize_as_is(basic_vector<T, A, PlainSpace>& vector, std::size_t count) {
    vector.core_.resize(count, from_nothing{});
  }

  /// Makes the new elements all zero bytes, whatever their type.
  template <class T, class A, memory_space PlainSpace>
  static void resize_zeroed(basic_vector<T, A, PlainSpace>& vector, std::size_t count) {
    vector.core_.resize(count, from_bytes<0>{});
  }

  template <class T, class A, memory_space PlainSpace>
  static const auto& buffer_of(const basic_vector<T, A, PlainSpace>& vector) noexcept {
    return vector.core_.owned;
  }
};

GPUCONTAINERS_DETAIL_END
