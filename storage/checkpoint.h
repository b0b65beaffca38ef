#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/time.h"
#include "common/wire/stored.capnp.h"
#include "learner/definition/definition.h"
#include "learner/statistics/statistics.h"

namespace fedbandit {

enum class CheckpointKind : std::uint8_t {
  named,     // Kept until it is deleted.
  periodic,  // Taken on a timer, and at shutdown.
  safety,    // Taken just before learning is dropped.
};

std::string_view name_of(CheckpointKind kind);

struct CheckpointInfo {
  std::string name;
  CheckpointKind kind = CheckpointKind::named;
  WallTime created;
  std::vector<std::string> models;
  std::uint64_t rewards = 0;
  std::vector<std::string> lacks;  // Nodes that had not merged lately.
  bool whole = true;               // It holds every model that there was.
};

struct Checkpoint {
  struct Part {
    ModelSource source;
    SufficientStatistics statistics;
  };

  CheckpointInfo info;
  std::vector<Part> models;
};

// The file that `checkpoint export` writes: a line with the version, a checksum, and one message.
std::string encode_checkpoint(const Checkpoint& checkpoint);
// Throws Error if the bytes are not a checkpoint, are damaged, or come from a newer release.
Checkpoint decode_checkpoint(std::string_view file);

void encode(const CheckpointInfo& info, wire::CheckpointInfo::Builder out);
CheckpointInfo decode(wire::CheckpointInfo::Reader in);

}  // namespace fedbandit
