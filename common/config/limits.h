#pragma once

#include <cstddef>

namespace fedbandit {

// The `[limits]` table of the configuration. They belong to one process and do not travel.
struct Limits {
  std::size_t request_bytes = std::size_t{16} << 20;  // One HTTP body or stream frame.
  std::size_t upload_bytes = std::size_t{1} << 30;    // A checkpoint, a definition or a merge.
  std::size_t nesting = 16;                           // Depth of objects in a context.
  std::size_t actions = 10'000;                       // In one request; at most 65,535.
  std::size_t features = 2'000'000;                   // Values in one request, actions included.
  std::size_t named_experts = 10'000;                 // Supplied and constant, for each model.
  std::size_t partitions = 10'000;                    // Values of `partition_by`, for each model.
  std::size_t connections = 10'000;                   // For each port.
  std::size_t pending_decisions = 10'000'000;         // Remembered ids, for each model.
  std::size_t log_bytes = std::size_t{8} << 30;       // A node's journal.
};

}  // namespace fedbandit
