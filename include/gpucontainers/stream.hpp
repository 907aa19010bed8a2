// Streams, events, scopes and errors.
#pragma once

#include <gpucontainers/detail/runtime/streams/event.hpp>
#include <gpucontainers/detail/runtime/streams/stream.hpp>
#include <gpucontainers/detail/runtime/streams/stream_scope.hpp>
#include <gpucontainers/diagnostics.hpp>
