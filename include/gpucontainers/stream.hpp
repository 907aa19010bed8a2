// Streams, events, scopes, errors, and the count of what the library has done.
#pragma once

#include <gpucontainers/detail/runtime/streams/event.hpp>
#include <gpucontainers/detail/runtime/streams/stream.hpp>
#include <gpucontainers/detail/runtime/streams/stream_scope.hpp>
