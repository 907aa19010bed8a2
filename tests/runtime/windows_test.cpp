// The headers beside <windows.h> and its macros.
#ifdef _WIN32

#include <doctest/doctest.h>
#include <windows.h>

#include "support/test.hpp"

namespace os = gc::detail::os;

static_assert(sizeof(os::memory_status) == sizeof(MEMORYSTATUSEX));
static_assert(offsetof(os::memory_status, free_bytes) == offsetof(MEMORYSTATUSEX, ullAvailPhys));
static_assert(os::mem_commit == MEM_COMMIT && os::mem_reserve == MEM_RESERVE &&
              os::mem_decommit == MEM_DECOMMIT && os::mem_release == MEM_RELEASE &&
              os::page_no_access == PAGE_NOACCESS && os::page_read_write == PAGE_READWRITE);

TEST_CASE("the page size is the system's, and a vector grows in place over its pages") {
  SYSTEM_INFO system{};
  GetSystemInfo(&system);
  CHECK(os::page_bytes() == system.dwPageSize);
  gc::device_vector<int, gc::virtual_allocator<int>> v(1, 7);
  const auto first = v.data();
  v.resize(1'000'000, 8);
  CHECK((v.data() == first && v.front() == 7 && v.back() == 8));
}

#endif
