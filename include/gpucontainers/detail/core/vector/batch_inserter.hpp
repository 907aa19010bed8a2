// Filling a device vector from a host loop.
#pragma once

#include <gpucontainers/detail/core/vector/basic_vector.hpp>

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <memory>
#include <new>
#include <utility>
#include <vector>

GPUCONTAINERS_NAMESPACE_BEGIN

/// An output iterator that collects values on the host and appends them to a vector in batches.
/// Copies share one batch. The last values arrive at `flush()` or when the last copy is destroyed;
/// until then nothing else may use the vector.
///
///     std::copy(std::istream_iterator<int>(in), {}, batch_inserter(v));
template <class Vector>
class batch_inserter {
  using T = typename Vector::value_type;

 public:
  using iterator_category = std::output_iterator_tag;
  using value_type = void;
  using difference_type = std::ptrdiff_t;
  using pointer = void;
  using reference = void;

  /// Throws `std::bad_alloc`. Never waits.
  explicit batch_inserter(Vector& container) : batch_(std::make_shared<batch>(container)) {}

  /// Waits and throws as the vector's `push_back` does, but only once a batch. After an error the
  /// earlier values are still on their way, and this one is not.
  batch_inserter& operator=(T value) {  // NOLINT(misc-unconventional-assign-operator)
    if (batch_->values.size() == batch_->room) batch_->start_next();
    batch_->values.push_back(std::move(value));
    return *this;
  }

  /// Appends what has been collected. Waits and throws as the vector's `append_range` does.
  void flush() { batch_->flush(); }

  // These do nothing, as in any insert iterator.
  batch_inserter& operator*() noexcept { return *this; }
  batch_inserter& operator++() noexcept { return *this; }
  batch_inserter& operator++(int) noexcept { return *this; }

 private:
  struct batch {
    explicit batch(Vector& container) noexcept : target(container) {}
    batch(const batch&) = delete;
    batch& operator=(const batch&) = delete;
    ~batch() {
      detail::quietly([this] { flush(); });
    }

    void flush() {
      target.insert(target.end(), std::make_move_iterator(values.begin()),
                    std::make_move_iterator(values.end()));
      values.clear();
      room = 0;
    }

    /// Makes room in the vector before taking values, so that the destructor has nothing to
    /// allocate and no value is dropped for want of memory.
    GPUCONTAINERS_DETAIL_OUTLINED void start_next() {
      constexpr std::size_t least =
          std::max<std::size_t>(detail::threshold::first_batch_bytes / sizeof(T), 1);
      constexpr std::size_t most =
          std::max<std::size_t>(detail::threshold::largest_batch_bytes / sizeof(T), 1);
      flush();
      detail::backend::refuse_capture(target.stream().get(), "a batch of host values");
      if (target.size() == target.capacity()) grow((std::max)(target.size(), least));
      room = (std::min)(target.capacity() - target.size(), most);
    }

    /// Settles for less where `extra` more elements do not fit.
    void grow(std::size_t extra) {
      for (const std::size_t size = target.size();; extra = detail::divide_up(extra, 4)) {
        try {
          return target.reserve((std::max)((std::min)(size + extra, target.max_size()), size + 1));
        } catch (const std::bad_alloc&) {
          if (extra == 1) throw;
        }
      }
    }

    Vector& target;
    std::vector<T> values;
    std::size_t room = 0;
  };

  std::shared_ptr<batch> batch_;
};

GPUCONTAINERS_NAMESPACE_END
