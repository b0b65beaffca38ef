#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/base/time.h"
#include "learner/definition/definition.h"
#include "learner/statistics/statistics.h"

namespace fedbandit {

// The one exchange between a node and the coordinator: what the node has learnt, for what the
// cluster has. Either message may be lost, repeated or delayed.

// Raise it with any change to these messages, or to what a sum means. Ends that differ exchange
// nothing.
constexpr std::uint32_t kMergeFormat = 1;

// Why they do not.
std::string describe_formats(std::uint32_t node_format, std::uint32_t coordinator_format);

// Names one unbroken line of learning in one model. A restore draws a new one.
using Epoch = std::uint64_t;
constexpr Epoch kNeverJoined = 0;

// What one node learnt between two merges. It is sealed on the node's disk before it is first
// sent, and sent unchanged until it is acknowledged.
struct Delta {
  struct Part {
    Epoch epoch = kNeverJoined;
    SufficientStatistics statistics;
  };

  std::uint64_t origin = 0;    // One run of one node.
  std::uint64_t sequence = 0;  // Counts from 1 within the origin.
  ByName<Part> models;
};

// A point in the ledger's history. A ledger that has not been through it has lost something.
struct LedgerPosition {
  std::uint64_t run = 0;  // One run of the coordinator; 0 before a node's first merge.
  std::uint64_t version = 0;

  bool operator==(const LedgerPosition&) const = default;
};

// Set in the version that a node has seen while its copy lacks the sums or definitions of that
// version. It is then sent everything, but only by a ledger that has been through the version.
constexpr std::uint64_t kIncompleteCopy = std::uint64_t{1} << 63;

// Sent until a merge succeeds on this connection, and left out after that to keep idle links quiet.
struct Introduction {
  std::string name;
  std::vector<std::uint64_t> restores;  // The restores of the whole cluster that the node knows of.
};

struct MergeRequest {
  std::uint64_t exchange = 0;  // Echoed in the reply.
  LedgerPosition seen;
  std::optional<Introduction> introduction;
  std::vector<std::shared_ptr<const Delta>> deltas;  // All that are unacknowledged, oldest first.
  std::uint64_t decisions = 0;                       // Made in this run, for the operator.
  std::uint32_t format = kMergeFormat;
};

struct ModelChange {
  Epoch epoch = kNeverJoined;
  std::optional<ModelSource> source;  // If present, `totals` holds every block.
  SufficientStatistics totals;        // The blocks that changed, with all nodes' learning summed.
};

struct Catalogue {
  std::vector<std::string> models;
  std::vector<std::uint64_t> restores;
};

// What brings a copy of the ledger from an earlier position to this one.
struct LedgerChanges {
  LedgerPosition position;
  std::optional<Catalogue> catalogue;  // Present if it may have changed.
  ByName<ModelChange> models;
};

enum class Verdict : std::uint8_t {
  merged,     // Every delta of the request is on the coordinator's disk.
  estranged,  // The ledger lacks history that the node has seen, so nothing was exchanged.
  refused,    // The request is at fault, and nothing was exchanged.
};

struct MergeReply {
  std::uint64_t exchange = 0;
  Verdict verdict = Verdict::merged;
  std::string reason;  // Why not.
  // The node was estranged, and starts over from a restore that has since been made.
  bool starts_over = false;
  LedgerChanges changes;
  Duration interval{};
  std::uint32_t busy_nodes = 1;    // How many have lately sent learning.
  std::string personalizer_model;  // The coordinator's setting, if it has one.
  std::uint32_t format = kMergeFormat;
};

// Whether a section of the statistics belongs to the model's learner or to one of its experts.
bool owns_section(const ModelDefinition& model, std::string_view section);

template <class Sections>
void drop_unowned_sections(Sections& statistics, const ModelDefinition& model) {
  std::erase_if(statistics,
                [&](const auto& section) { return !owns_section(model, section.first); });
}

}  // namespace fedbandit
