#pragma once

#include <span>

#include "node/node.h"
#include "storage/disk.h"

namespace fedbandit {

// Where a node meets its disk: what is written when, and what each answer waits for. An answered
// decision must survive the death of the process, and anything else a power cut.

// Submits all that the node has changed, with `batch`.
void commit_node(Node& node, Disk& disk, WriteBatch batch = {});

// Serves the calls, and starts whatever writes their answers need.
void serve_durably(Node& node, Disk& disk, std::span<Call> calls, Now now);

// Follows serve_durably(). Calls `done` once the answers to some of its calls may leave, which for
// decisions is usually from in here.
void when_answerable(const Node& node, Disk& disk, std::span<const Call> calls, Disk::Done done);

}  // namespace fedbandit
