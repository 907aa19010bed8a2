// One pointer for each column: a tuple that is sure to be trivially copyable.
#pragma once

#include <gpucontainers/detail/runtime/config.hpp>

GPUCONTAINERS_DETAIL_BEGIN

template <std::size_t Index, class T>
struct column_pointer {
  T* first = nullptr;
};

template <class Indices, class... Ts>
struct indexed_pointers;

template <std::size_t... Index, class... Ts>
struct indexed_pointers<std::index_sequence<Index...>, Ts...> : column_pointer<Index, Ts>... {};

template <class... Ts>
using column_pointers = indexed_pointers<std::index_sequence_for<Ts...>, Ts...>;

template <std::size_t Index, class T>
GPUCONTAINERS_HOST_DEVICE T* column_at(const column_pointer<Index, T>& columns) noexcept {
  return columns.first;
}

GPUCONTAINERS_DETAIL_END
