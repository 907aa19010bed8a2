// What a back end does. cuda/ and host/ each define these functions, and nothing else calls CUDA
// but for the launches of kernels. A `try_` function gives null or false when memory has run out,
// and any other failure throws. Where a function takes a stream, its device must be current.
#pragma once

#include <gpucontainers/detail/runtime/error.hpp>
#include <gpucontainers/detail/runtime/memory_advice.hpp>
#include <gpucontainers/detail/runtime/memory_space.hpp>

#include <cstddef>
#include <cstdint>

#if GPUCONTAINERS_CUDA_BACKEND
#include <cuda_runtime_api.h>
#endif

// The types behind CUDA's handles, so that both back ends have the same interface.
struct CUctx_st;
struct CUevent_st;
struct CUgraph_st;
struct CUmemPoolHandle_st;
struct CUstream_st;

GPUCONTAINERS_RUNTIME_BEGIN
namespace backend {

using native_event = CUevent_st*;
using native_graph = CUgraph_st*;
using native_pool = CUmemPoolHandle_st*;
using native_stream = CUstream_st*;

/// Whether the CPU can dereference device memory.
inline constexpr bool device_is_host = GPUCONTAINERS_CUDA_BACKEND == 0;

/// What CUDA promises of every allocation.
inline constexpr std::size_t allocation_alignment = 256;

inline constexpr unsigned long long unknown_capture = ~0ULL;

/// What a thread had current: a device, and on it the primary context, one of the user's or none.
struct selection {
  int device = 0;
  CUctx_st* context = nullptr;
};

/// One life of a device's context. `cudaDeviceReset` keeps the handle and changes the id.
struct context {
  CUctx_st* handle;
  unsigned long long id;

  friend bool operator==(const context& a, const context& b) noexcept { return a.id == b.id; }
};

// The process and its threads.

/// Whether CUDA may already be shut down. From then on resources are left to the process's end.
bool is_exiting() noexcept;
const char* error_text(int status);
int exchange_capture_mode(int mode);

/// While it lives, this thread may allocate, free and wait although some other stream is being
/// captured. Such calls would otherwise spoil a global-mode capture, even another thread's.
class relaxed_capture_mode {
 public:
  explicit relaxed_capture_mode(bool is_needed = true)
      : outer_(is_needed ? exchange_capture_mode(relaxed) : relaxed) {}
  relaxed_capture_mode(const relaxed_capture_mode&) = delete;
  relaxed_capture_mode& operator=(const relaxed_capture_mode&) = delete;
  ~relaxed_capture_mode() {
    if (outer_ != relaxed) exchange_capture_mode(outer_);
  }

 private:
  static constexpr int relaxed = 2;  // cudaStreamCaptureModeRelaxed
  int outer_;
};

// Devices and contexts.

int device_count();
int current_device();
void set_device(int device);
selection current_selection();
void restore(const selection& saved);
bool can_access_peer(int device, int owner);
bool is_in_use(int device);
/// Whether this thread has a context that is not the dead primary one that a reset leaves current.
bool has_context();
/// Whether the process has any context, without starting one.
bool has_started();
context current_context();
/// The context that owns the memory and the events made under the `current` one. That is itself,
/// or for a green context the primary one, which outlives it. A wait for the device covers all the
/// contexts that have one owner, and no others.
context owning_context(const context& current = current_context());
/// A stream that exists without being made and that no capture bars: the thread's own. A green
/// context has none, so there it is the legacy stream.
native_stream spare_stream() noexcept;
void set_context(const context& chosen);
/// Whether the streams, events and memory of a context still exist. Using their handles after a
/// reset, or while the process exits, can crash inside the driver.
bool is_alive(const context& noted) noexcept;
int device_of(native_stream stream);
memory_space space_of_address(const void* address);
/// False only if two addresses are sure to lie in different allocations. The driver knows nothing
/// of pageable memory, or of a graph's before it runs.
bool may_share_allocation(const void* a, const void* b);
int device_of_memory(const void* address);
/// The other GPU that holds `address` where the current one has no mapping of it, or else -1. The
/// address may be the end of its block.
int unmapped_owner(const void* address);

// Streams and events.

native_stream create_stream(bool non_blocking);
void destroy(native_stream stream) noexcept;
/// Whether it runs beside the legacy stream. Not in a capture.
bool is_non_blocking(native_stream stream);
/// Unlike a handle, it is never issued again and tells the default streams apart. Not in a capture.
unsigned long long stream_id(native_stream stream);
/// True for the legacy stream too while a stream that orders itself with it is being captured.
bool is_capturing(native_stream stream);
/// Zero outside a capture; else a number that no other capture has.
unsigned long long capture_id(native_stream stream);
/// `capture_id`, or `unknown_capture` where asking would start CUDA or fails.
unsigned long long peek_capture_id(native_stream stream) noexcept;
/// Calls `callback(payload)` on some thread once the graph that `stream` is capturing has no use
/// left, or now if the stream has no graph of its own.
void call_when_graph_ends(native_stream stream, void (*callback)(void*), void* payload);
[[noreturn]] void fail_in_capture(const char* action);
/// Throws before `action` can spoil a capture in progress.
void refuse_capture(native_stream stream, const char* action);
void synchronize(native_stream stream);
bool is_done(native_stream stream);
native_event create_event(bool timing);
void destroy(native_event event) noexcept;
void record(native_event event, native_stream stream);
void wait(native_stream stream, native_event event);
void synchronize(native_event event);
bool is_done(native_event event);
float elapsed_milliseconds(native_event start, native_event stop);

// Device memory and pools.

/// `cudaMalloc` through the driver, whose failure leaves the runtime's last error as it is.
void* try_allocate_device(std::size_t bytes);
void* try_allocate_pitched(std::size_t rows, std::size_t width, std::size_t& pitch);
void free_device(void* block);
/// The size of the `cudaMalloc` block of the current context that starts at `address`, or else
/// zero.
std::size_t bytes_of_malloc(const void* address);
/// While one small block is alive, the driver need not map and unmap a page for each other one.
void keep_small_block();
void free_small_block();
/// Waits for the device by freeing a block made for the purpose. That takes a few microseconds more
/// than `cudaDeviceSynchronize`, which spoils any capture in progress and can crash if another
/// thread is working on it. False, with no wait, when device and pinned memory have both run out.
/// Unless it `is_relaxed`, it fails during a capture wherever the caller's own `cudaFree` would.
bool try_synchronize_device(bool is_relaxed = true);
/// The wait above shows a pool no free, and a pool gives back only what it has seen freed. This one
/// shows it those of every stream, and spoils any capture in progress.
void show_frees_to_pools();
std::size_t free_device_bytes();
std::size_t total_device_bytes();
void set_release_threshold(native_pool pool, std::size_t bytes);
/// A pool that keeps all its idle memory; null where the device has no pools.
native_pool create_pool(int device);
/// Lets kernels on `peer`, which must be current, use all the memory of `owner`, whose pool may be
/// null.
void grant_access(native_pool pool, int owner, int peer);
void* try_allocate_pooled(native_pool pool, std::size_t bytes, native_stream stream);
void free_pooled(void* block, native_stream stream);
void trim_pool(native_pool pool, std::size_t keep_bytes);
std::size_t reserved_bytes(native_pool pool);
std::size_t used_bytes(native_pool pool);

// Pinned and managed memory.

/// `flags` are those of `cudaHostAlloc`. Null when memory has run out.
void* try_allocate_pinned(std::size_t bytes, unsigned flags);
void free_pinned(void* block);
/// Null when memory has run out. `free_device` frees it.
void* try_allocate_managed(std::size_t bytes);
void pin(void* first, std::size_t bytes);
void unpin(void* first);
bool is_pageable(const void* address);
/// Where the current device sees pinned memory. For registered and write-combined memory that need
/// not be where the host does.
void* device_address(const void* pinned) noexcept;
/// Without it the CPU faults on managed memory while any kernel runs, and hints are refused.
bool has_concurrent_managed_access(int device);
void prefetch(const void* first, std::size_t bytes, int device, bool to_host, native_stream stream);
void advise(const void* first, std::size_t bytes, memory_advice advice, int device);

// Address ranges and the pages behind them. None of this is stream-ordered.

/// What mapped sizes and addresses are multiples of. Throws where the device cannot map pages.
std::size_t page_bytes(int device);
/// Null when address space has run out.
char* try_reserve_addresses(std::size_t bytes);
void free_addresses(char* first, std::size_t bytes);
/// Takes exactly what one `try_map_pages` mapped.
void unmap_pages(char* first, std::size_t bytes);
/// Lets kernels on `device` use mapped pages. False when memory has run out.
bool try_grant_pages(char* first, std::size_t bytes, int device);
/// Maps pages that no device may use yet. False when memory has run out.
bool try_map_pages(char* first, std::size_t bytes, int device);

// Copies and fills.

/// The ranges must not overlap. A pageable one may still be in use when this returns.
void copy(void* to, const void* from, std::size_t bytes, native_stream stream);
/// Queues many copies between pinned and device memory in one call, where CUDA has one. The
/// sources are read in stream order.
bool try_copy_batch(void* const* to, const void* const* from, const std::size_t* bytes,
                    std::size_t count, native_stream stream);
void copy_rows(char* to, std::size_t to_pitch, const char* from, std::size_t from_pitch,
               std::size_t width, std::size_t height, native_stream stream);
void set_rows(char* to, std::size_t pitch, unsigned char byte, std::size_t width,
              std::size_t height, native_stream stream);
/// Repeats a word of 1, 2 or 4 bytes `count` times. `to` must be aligned to `width`.
void set_words(void* to, std::uint32_t word, std::size_t width, std::size_t count,
               native_stream stream);

#if GPUCONTAINERS_CUDA_BACKEND

/// The two default streams have these handles whatever a file's flags.
inline native_stream legacy_stream() noexcept { return cudaStreamLegacy; }
inline bool is_per_thread(native_stream stream) noexcept { return stream == cudaStreamPerThread; }

inline constexpr const char* spoiled_capture =
    "gpucontainers: the body made a CUDA call that cannot be captured in a graph, such as a wait, "
    "cudaMalloc or a use of the default stream";
inline constexpr const char* unfit_for_a_branch =
    "gpucontainers: cudaMallocAsync, events and host functions cannot be captured in a graph's "
    "branch or loop";

/// Takes a failure of our own call out of the runtime's last-error slot, where CUB would find it
/// and report it. Any other error there is the caller's, and stays.
void forget_failure(cudaError_t status) noexcept;
/// For what the runtime did not return, and so did not note as its last error.
[[noreturn]] void fail(cudaError_t status, const char* call);
[[noreturn]] void fail_in_runtime(cudaError_t status, const char* call);
/// Throws and clears the error that the caller's own code has left, as Thrust's calls do.
void check_last_error();
/// Goes through the runtime, so that programs need not link to the driver.
void* driver_address(const char* name, unsigned version);

/// Declares a member that points to a driver function. One name can stand for several signatures,
/// so the version that is asked for also picks the type.
#define GPUCONTAINERS_DETAIL_DRIVER_FUNCTION(member, name, version) \
  PFN_##name##_v##version member =                                  \
      reinterpret_cast<PFN_##name##_v##version>(driver_address(#name, version))
int device_attribute(cudaDeviceAttr attribute, int device);
/// Whether `address` is in memory that the graph being captured on `stream` allocates. Until that
/// graph runs, the driver takes such an address for one of pageable memory.
bool is_graph_memory(native_stream stream, const void* address);

inline void check(cudaError_t status, const char* call) {
  if (status != cudaSuccess) backend::fail_in_runtime(status, call);
}

#else

inline native_stream legacy_stream() noexcept { return nullptr; }
inline bool is_per_thread(native_stream /*stream*/) noexcept { return false; }

#endif

}  // namespace backend
GPUCONTAINERS_RUNTIME_END
