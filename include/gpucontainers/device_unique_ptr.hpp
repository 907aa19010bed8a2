// Smart pointers to one object that is built and destroyed on the device.
//
// Each maker takes an optional stream in front, and without one blocks. It is ordered like `copy`
// with the containers under any arguments that are views. The arguments are copied to a kernel, so
// they must be trivially copyable. From a host compiler `T` must be so too, and is built on the
// host. Each throws `out_of_memory`, `cuda_error` and `std::bad_alloc`.
#pragma once

#include <gpucontainers/detail/core/vector/stream_owner.hpp>
#include <gpucontainers/detail/runtime/streams/misplaced_stream.hpp>
#include <gpucontainers/detail/structures/device_object.hpp>
#include <gpucontainers/detail/structures/results/scalar_view.hpp>
#include <gpucontainers/detail/thrust/policy.hpp>
#include <gpucontainers/memory/device_allocator.hpp>
#include <gpucontainers/stream.hpp>

#include <cstddef>
#include <memory>
#include <ostream>
#include <stdexcept>
#include <type_traits>
#include <utility>

GPUCONTAINERS_NAMESPACE_BEGIN
namespace detail {

template <class Base, class Derived>
using cast_down = decltype(static_cast<const Derived*>(std::declval<Base*>()));

/// Finding a virtual base would read the object, which the host cannot.
template <class From, class To>
inline constexpr bool converts_on_host =
    std::is_convertible_v<From*, To*>&& is_detected<cast_down, To, From>;

/// A pointer that the host cannot follow, and the `Owner` of a `device_object`. The last owner
/// destroys the object in the order of its stream, or if it has none, waits as a vector's
/// destructor does. The stream belongs to the object, and goes where that goes. Null is blocking,
/// and to change that or to label it is a `std::logic_error`.
template <class T, class Owner>
class device_object_ptr : public stream_owner<device_object_ptr<T, Owner>> {
 public:
  using element_type = T;

  /// Null. Never throws or waits.
  device_object_ptr() = default;
  /// Null. Never throws or waits.
  device_object_ptr(std::nullptr_t /*null*/) noexcept {}
  /// For the makers. Never throws or waits.
  device_object_ptr(T* object, Owner owner) noexcept : object_(object), owner_(std::move(owner)) {}

  /// From a pointer to a derived class, or from unique to shared, which throws `std::bad_alloc`.
  /// Never waits.
  template <class U, class Other,
            require<converts_on_host<U, T> && std::is_convertible_v<Other, Owner>> = 0>
  device_object_ptr(device_object_ptr<U, Other>&& other)
      : object_(other.get()), owner_(std::move(other.owner_)) {}
  /// The same for a shared pointer that stays. Never throws or waits.
  template <class U, class Other,
            require<converts_on_host<U, T> && std::is_convertible_v<const Other&, Owner>> = 0>
  device_object_ptr(const device_object_ptr<U, Other>& other) noexcept
      : object_(other.get()), owner_(other.owner_) {}

  /// The address, for a kernel. Never throws or waits.
  [[nodiscard]] T* get() const noexcept { return owner_ ? object_ : nullptr; }
  /// Never throws or waits.
  explicit operator bool() const noexcept { return get() != nullptr; }
  /// A `scalar_view`, which carries the stream and lets the host read a trivially copyable object.
  /// Throws `std::logic_error` for null. Never waits.
  template <class U = T>
  [[nodiscard]] scalar_view<U> view() const {
    return scalar_view<U>({get(), owned().on()});
  }

  /// Lets go of the object. Ordered. Never throws.
  void reset() noexcept { owner_.reset(); }
  /// Never throws or waits.
  void swap(device_object_ptr& other) noexcept {
    std::swap(object_, other.object_);
    owner_.swap(other.owner_);
  }
  /// Never throws or waits.
  friend void swap(device_object_ptr& a, device_object_ptr& b) noexcept { a.swap(b); }
  /// How many shared pointers own the object. Never throws or waits.
  template <class Shared = Owner, class = typename Shared::weak_type>
  [[nodiscard]] long use_count() const noexcept {
    return owner_.use_count();
  }

  // These compare and print addresses, and never throw or wait.
  friend bool operator==(const device_object_ptr& a, const device_object_ptr& b) noexcept {
    return a.get() == b.get();
  }
  friend bool operator!=(const device_object_ptr& a, const device_object_ptr& b) noexcept {
    return a.get() != b.get();
  }
  friend std::ostream& operator<<(std::ostream& out, const device_object_ptr& pointer) {
    return out << static_cast<const void*>(pointer.get());
  }

 private:
  template <class, class>
  friend class device_object_ptr;

  friend stream_owner<device_object_ptr>;

  [[nodiscard]] bound_stream own_stream() const noexcept {
    return owner_ ? owner_->on() : bound_stream{};
  }
  [[nodiscard]] label_ref own_label() const noexcept {
    return owner_ ? owner_->label() : label_ref();
  }
  void relabel(const label_ref& label) { owned().set_label(label); }
  void rebind_stream(const bound_stream& to) { owned().rebind_stream(to); }
  [[nodiscard]] device_object& owned() const {
    if (!owner_) throw_error<std::logic_error>("this pointer to a device object is null");
    return *owner_;
  }

  /// Counts only while there is an owner.
  T* object_ = nullptr;
  Owner owner_;
};

inline namespace GPUCONTAINERS_DETAIL_BUILD {

template <class T, class A, class... Args>
device_object_ptr<T, std::unique_ptr<device_object>> make_object(const bound_stream& on,
                                                                 const A& allocator,
                                                                 const Args&... arguments) {
  static_assert(!std::is_array_v<T>, "gpucontainers: for an array, use a device_vector");
  static_assert((is_bytewise<Args> && ...),
                "gpucontainers: the arguments go to a kernel, so they must be trivially copyable; "
                "pass a view and not the container");
  using own_allocator =
      typename std::allocator_traits<A>::template rebind_alloc<std::remove_const_t<T>>;
  auto made = std::make_unique<typed_device_object<own_allocator>>(on, own_allocator(allocator),
                                                                   arguments...);
  T* const object = made->get();
  return {object, std::move(made)};
}

}  // namespace GPUCONTAINERS_DETAIL_BUILD

template <class... Args>
struct leading_stream : std::false_type {};
template <class First, class... Rest>
struct leading_stream<First, Rest...> : std::bool_constant<is_stream<First>> {};

template <class... Args>
using if_no_stream = require_per_compiler<!leading_stream<Args...>::value>;

}  // namespace detail

/// The one owner of an object in device memory. `detail::device_object_ptr` has the members.
///
///     device_unique_ptr<shape> s = make_device_unique<circle>(2.f);
///     measure<<<1, 1>>>(s.get());  // calls s->area()
template <class T>
using device_unique_ptr = detail::device_object_ptr<T, std::unique_ptr<detail::device_object>>;

/// One of several owners, which are counted on the host as by `std::shared_ptr`.
template <class T>
using device_shared_ptr = detail::device_object_ptr<T, std::shared_ptr<detail::device_object>>;

/// `T(arguments...)` in memory from `allocator`. Waits.
template <class T, class A, class... Args, detail::if_no_stream<A> = nullptr>
[[nodiscard]] device_unique_ptr<T> allocate_device_unique(const A& allocator,
                                                          const Args&... arguments) {
  return detail::make_object<T>({}, allocator, arguments...);
}

/// The same on a stream.
template <class T, class A, class... Args, detail::if_no_stream<A> = nullptr>
[[nodiscard]] device_unique_ptr<T> allocate_device_unique(stream_ref stream, const A& allocator,
                                                          const Args&... arguments) {
  return detail::make_object<T>(detail::bound_stream::ordered_on(stream), allocator, arguments...);
}

/// `T(arguments...)` in pooled memory. Waits.
template <class T, class... Args, detail::if_no_stream<Args...> = nullptr>
[[nodiscard]] device_unique_ptr<T> make_device_unique(const Args&... arguments) {
  return gpucontainers::allocate_device_unique<T>(device_allocator<char>(), arguments...);
}

/// The same on a stream.
template <class T, class... Args, class = detail::this_build>
[[nodiscard]] device_unique_ptr<T> make_device_unique(stream_ref stream, const Args&... arguments) {
  return gpucontainers::allocate_device_unique<T>(stream, device_allocator<char>(), arguments...);
}

/// `T(arguments...)` in memory from `allocator`. Waits.
template <class T, class A, class... Args, detail::if_no_stream<A> = nullptr>
[[nodiscard]] device_shared_ptr<T> allocate_device_shared(const A& allocator,
                                                          const Args&... arguments) {
  return detail::make_object<T>({}, allocator, arguments...);
}

/// The same on a stream.
template <class T, class A, class... Args, detail::if_no_stream<A> = nullptr>
[[nodiscard]] device_shared_ptr<T> allocate_device_shared(stream_ref stream, const A& allocator,
                                                          const Args&... arguments) {
  return detail::make_object<T>(detail::bound_stream::ordered_on(stream), allocator, arguments...);
}

/// `T(arguments...)` in pooled memory. Waits.
template <class T, class... Args, detail::if_no_stream<Args...> = nullptr>
[[nodiscard]] device_shared_ptr<T> make_device_shared(const Args&... arguments) {
  return gpucontainers::allocate_device_shared<T>(device_allocator<char>(), arguments...);
}

/// The same on a stream.
template <class T, class... Args, class = detail::this_build>
[[nodiscard]] device_shared_ptr<T> make_device_shared(stream_ref stream, const Args&... arguments) {
  return gpucontainers::allocate_device_shared<T>(stream, device_allocator<char>(), arguments...);
}

GPUCONTAINERS_NAMESPACE_END
