// The calls to the operating system, on Linux.
#pragma once

#include <gpucontainers/detail/runtime/namespace.hpp>

#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>

GPUCONTAINERS_RUNTIME_BEGIN
namespace os {

inline std::size_t page_bytes() noexcept { return static_cast<std::size_t>(sysconf(_SC_PAGESIZE)); }

inline unsigned long process_id() noexcept { return static_cast<unsigned long>(getpid()); }

inline void call_in_forked_child(void (*function)()) noexcept {
  pthread_atfork(nullptr, nullptr, function);
}

inline std::size_t free_bytes() noexcept {
  return static_cast<std::size_t>(sysconf(_SC_AVPHYS_PAGES)) * page_bytes();
}

inline std::size_t total_bytes() noexcept {
  return static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * page_bytes();
}

/// The cores that the calling thread, and so any that it starts, may run on.
inline unsigned usable_cores() noexcept {
  cpu_set_t allowed[8];  // Room for 8192, the most that Linux takes.
  if (sched_getaffinity(0, sizeof allowed, allowed) != 0) return 1;
  return static_cast<unsigned>(CPU_COUNT_S(sizeof allowed, allowed));
}

inline void* try_reserve(std::size_t bytes) noexcept {
  void* const first = mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return first == MAP_FAILED ? nullptr : first;  // NOLINT(performance-no-int-to-ptr)
}

inline void release(void* first, std::size_t bytes) noexcept { munmap(first, bytes); }

inline bool try_commit(void* first, std::size_t bytes) noexcept {
  return mprotect(first, bytes, PROT_READ | PROT_WRITE) == 0;
}

inline void decommit(void* first, std::size_t bytes) noexcept {
  madvise(first, bytes, MADV_DONTNEED);
  mprotect(first, bytes, PROT_NONE);
}

// Loaded modules. <link.h> would bring thousands of macros, so its few parts are spelled out here.

/// Laid out as `Elf64_Phdr`.
struct segment {
  std::uint32_t type, flags;
  std::uint64_t file_offset, address, physical_address, file_bytes, bytes, alignment;
};

/// Laid out as the start of `dl_phdr_info`.
struct loaded_module {
  char* base;
  const char* path;
  const segment* segments;
  std::uint16_t segment_count;
};

int for_each_module(int (*visit)(loaded_module*, std::size_t, void*),
                    void* argument) __asm__("dl_iterate_phdr");

/// Null in a program without libdl, which has no plug-ins either.
static void* open_module(const char* path, int flags) __attribute__((weakref("dlopen"), unused));

/// The ELF note by which a module tells the others where its slot is.
struct slot_note {
  std::uint32_t name_bytes, value_bytes, key;
  char name[16];
  std::int32_t offset_to_slot;
};

struct slot_search {
  std::uint32_t key;
  void* value;
  std::uintptr_t own_address;
  const char* own_path;
};

/// Takes the value of each slot that has one, and gives it to each that has none.
inline int visit_slots(loaded_module* module, std::size_t /*bytes*/, void* argument) noexcept {
  constexpr std::uint32_t note_segment = 4;
  auto& search = *static_cast<slot_search*>(argument);
  for (std::size_t i = 0; i < module->segment_count; ++i) {
    const segment& part = module->segments[i];
    const std::uintptr_t first = reinterpret_cast<std::uintptr_t>(module->base) + part.address;
    if (search.own_address - first < part.bytes) search.own_path = module->path;
    if (part.type != note_segment) continue;
    // Every note starts on a multiple of four bytes.
    for (auto at = first; at + sizeof(slot_note) <= first + part.bytes; at += 4) {
      auto* const note = reinterpret_cast<slot_note*>(at);  // NOLINT(performance-no-int-to-ptr)
      if (note->key != search.key || std::memcmp(note->name, "gpucontainers", 14) != 0) continue;
      auto* const slot = reinterpret_cast<std::atomic<void*>*>(
          reinterpret_cast<char*>(&note->offset_to_slot) + note->offset_to_slot);
      void* found = nullptr;
      if (!slot->compare_exchange_strong(found, search.value)) search.value = found;
    }
  }
  return 0;
}

/// The first `offer` that any module of the process has made under `Key`. From then on the module
/// that holds `own_address` is never unloaded.
///
/// A program exports no symbols to its plug-ins, so each module lists a slot in an ELF note, which
/// all can read. Modules are visited in the order of their loading, so all adopt the oldest slot.
template <std::uint32_t Key>
__attribute__((visibility("hidden"), noinline)) void* first_offer(
    void* offer, const void* own_address) noexcept {
  __asm__ volatile(
      ".pushsection .bss\n .balign 8\n .Lgpucontainers_slot%=: .zero 8\n .popsection\n"
      ".pushsection .note.gpucontainers, \"a\", %%note\n .balign 4\n .long 14, 4, %c0\n"
      ".asciz \"gpucontainers\"\n .balign 4\n .long .Lgpucontainers_slot%= - .\n .popsection"
      :
      : "i"(Key));
  slot_search search{Key, offer, reinterpret_cast<std::uintptr_t>(own_address), ""};
  for_each_module(visit_slots, &search);
  constexpr int keep_loaded = 0x1 | 0x4 | 0x1000;  // RTLD_LAZY, RTLD_NOLOAD and RTLD_NODELETE
  // The program itself has no path.
  if (*search.own_path != '\0' && &open_module != nullptr)
    open_module(search.own_path, keep_loaded);
  return search.value;
}

}  // namespace os
GPUCONTAINERS_RUNTIME_END
