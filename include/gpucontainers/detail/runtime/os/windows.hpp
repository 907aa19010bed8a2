// The calls to the operating system, on 64-bit Windows. They are declared here, as <windows.h> has
// them, so that its macros do not reach every file that uses a vector.
#pragma once

#include <gpucontainers/detail/runtime/namespace.hpp>

#include <atomic>
#include <bitset>
#include <cstddef>
#include <cstdint>
#include <cstdio>

struct _MEMORYSTATUSEX;
struct _SECURITY_ATTRIBUTES;
struct HINSTANCE__;

extern "C" {
__declspec(dllimport) void* __stdcall CreateFileMappingA(void*, _SECURITY_ATTRIBUTES*,
                                                         unsigned long, unsigned long,
                                                         unsigned long, const char*);
__declspec(dllimport) unsigned long __stdcall GetCurrentProcessId();
__declspec(dllimport) int __stdcall GetModuleHandleExA(unsigned long, const char*, HINSTANCE__**);
__declspec(dllimport) void* __stdcall MapViewOfFile(void*, unsigned long, unsigned long,
                                                    unsigned long, std::size_t);
__declspec(dllimport) int __stdcall GlobalMemoryStatusEx(_MEMORYSTATUSEX*);
__declspec(dllimport) void* __stdcall VirtualAlloc(void*, std::size_t, unsigned long,
                                                   unsigned long);
__declspec(dllimport) void* __stdcall GetCurrentProcess();
__declspec(dllimport) int __stdcall GetProcessAffinityMask(void*, unsigned long long*,
                                                           unsigned long long*);
__declspec(dllimport) int __stdcall VirtualFree(void*, std::size_t, unsigned long);
}

GPUCONTAINERS_RUNTIME_BEGIN
namespace os {

/// Laid out as `MEMORYSTATUSEX`.
struct memory_status {
  std::uint32_t own_bytes = sizeof(memory_status);
  std::uint32_t load = 0;
  std::uint64_t total_bytes = 0;
  std::uint64_t free_bytes = 0;
  std::uint64_t unused[5] = {};

  memory_status() noexcept { GlobalMemoryStatusEx(reinterpret_cast<_MEMORYSTATUSEX*>(this)); }
};

inline constexpr unsigned long mem_commit = 0x1000;
inline constexpr unsigned long mem_reserve = 0x2000;
inline constexpr unsigned long mem_decommit = 0x4000;
inline constexpr unsigned long mem_release = 0x8000;
inline constexpr unsigned long page_no_access = 1;
inline constexpr unsigned long page_read_write = 4;

/// The same on x64 and on Arm.
inline std::size_t page_bytes() noexcept { return 4096; }

inline unsigned long process_id() noexcept { return GetCurrentProcessId(); }

inline void call_in_forked_child(void (* /*function*/)()) noexcept {}

inline std::size_t free_bytes() noexcept { return memory_status().free_bytes; }

inline std::size_t total_bytes() noexcept { return memory_status().total_bytes; }

/// The cores of one processor group that the process may run on.
inline unsigned usable_cores() noexcept {
  unsigned long long allowed = 0;
  unsigned long long all = 0;
  GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all);
  // A process that spans groups has no mask, and at least a whole group.
  return allowed != 0 ? static_cast<unsigned>(std::bitset<64>(allowed).count()) : 64;
}

inline void* try_reserve(std::size_t bytes) noexcept {
  return VirtualAlloc(nullptr, bytes, mem_reserve, page_no_access);
}

inline void release(void* first, std::size_t /*bytes*/) noexcept {
  VirtualFree(first, 0, mem_release);
}

inline bool try_commit(void* first, std::size_t bytes) noexcept {
  return VirtualAlloc(first, bytes, mem_commit, page_read_write) != nullptr;
}

inline void decommit(void* first, std::size_t bytes) noexcept {
  VirtualFree(first, bytes, mem_decommit);
}

/// The first `offer` that any module of the process has made under `Key`. From then on the module
/// that holds `own_address` is never unloaded. DLLs meet in a page that is named after the process.
template <std::uint32_t Key>
void* first_offer(void* offer, const void* own_address) noexcept {
  constexpr unsigned long pin_by_address = 1 | 4;
  constexpr unsigned long file_map_write = 2;
  HINSTANCE__* module = nullptr;
  GetModuleHandleExA(pin_by_address, static_cast<const char*>(own_address), &module);
  char name[64];
  std::snprintf(name, sizeof name, "Local\\gpucontainers-%u-%lu", Key, GetCurrentProcessId());
  void* const no_file = reinterpret_cast<void*>(-1);
  void* const page = CreateFileMappingA(no_file, nullptr, page_read_write, 0, sizeof(void*), name);
  auto* const slot = static_cast<std::atomic<void*>*>(MapViewOfFile(page, file_map_write, 0, 0, 0));
  void* found = nullptr;
  return slot == nullptr || slot->compare_exchange_strong(found, offer) ? offer : found;
}

}  // namespace os
GPUCONTAINERS_RUNTIME_END
