// The bodies of memory_report.hpp.
#pragma once

#include <gpucontainers/detail/memory/idle_allowance.hpp>
#include <gpucontainers/detail/memory/memory_report.hpp>
#include <gpucontainers/detail/memory/pools.hpp>
#include <gpucontainers/detail/runtime/labels.ipp>

#include <algorithm>
#include <string>
#include <tuple>

GPUCONTAINERS_RUNTIME_BEGIN

GPUCONTAINERS_DETAIL_COLD_BODY memory_report make_memory_report() {
  memory_report report;
  label_table::instance().for_each_holder([&](const holder& each) {
    const std::size_t bytes = each.bytes;
    // Another thread may have added bytes, and not yet raised the peak.
    const std::size_t peak = (std::max)(each.peak.load(), bytes);
    if (peak != 0)
      report.rows.push_back({each.label.text, each.space, each.device, bytes, peak, each.blocks});
  });
  std::sort(report.rows.begin(), report.rows.end(), [](const auto& a, const auto& b) {
    return std::tie(b.bytes, b.peak, a.label) < std::tie(a.bytes, a.peak, b.label);
  });
  const auto add_idle = [&](memory_space space, int device, const pool_statistics& pool) {
    report.idle.push_back({space, device, excess_over(pool.reserved, pool.in_use)});
  };
  const process_state& process = this_process();
  process.devices.for_each([&](device_memory& pool) {
    add_idle(memory_space::device, pool.device(), pool.statistics());
  });
  if (const host_memory* const pool = process.pinned_pool.find())
    add_idle(memory_space::pinned, unknown_device, pool->statistics());
  if (const host_memory* const pool = process.managed_pool.find())
    add_idle(memory_space::managed, unknown_device, pool->statistics());
  return report;
}

/// The label comes last, so that no text can shift a column.
GPUCONTAINERS_DETAIL_COLD_BODY std::string table_of(const memory_report& report) {
  std::string table;
  const auto add_line = [&](const std::string& bytes, const std::string& peak,
                            const std::string& blocks, const std::string& memory,
                            const std::string& label) {
    table += formatted("%10s %10s %8s  %-9s %s\n", bytes.c_str(), peak.c_str(), blocks.c_str(),
                       memory.c_str(), label.c_str());
  };
  const auto memory_of = [](const auto& each) {
    std::string name = detail::space_name(each.space);
    return each.device < 0 ? name : name + detail::formatted(" %d", each.device);
  };
  add_line("bytes", "peak", "blocks", "memory", "label");
  for (const memory_report::row& each : report.rows) {
    add_line(bytes_as_text(each.bytes), bytes_as_text(each.peak), formatted("%zu", each.blocks),
             memory_of(each), printable(each.label));
  }
  for (const memory_report::idle_pool& each : report.idle) {
    if (each.bytes != 0)
      add_line(bytes_as_text(each.bytes), "", "", memory_of(each), "(idle in the pool)");
  }
  return table;
}

GPUCONTAINERS_RUNTIME_END
