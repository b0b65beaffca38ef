#include "node/durable.h"

#include <algorithm>
#include <utility>

namespace fedbandit {
namespace {

bool is_decision(const Call& call) { return !call.refusal && call.kind == Call::Kind::decide; }

bool is_outcome(const Call& call) {
  return !call.refusal && (call.kind == Call::Kind::reward || call.kind == Call::Kind::activate);
}

}  // namespace

void commit_node(Node& node, Disk& disk, WriteBatch batch) {
  disk.submit(node.take_writes(disk.unwritten_bytes(), std::move(batch)));
}

void serve_durably(Node& node, Disk& disk, std::span<Call> calls, Now now) {
  node.serve(calls, now);
  node.spool_records(disk.unwritten_bytes());
  if (node.writes_due() || std::ranges::any_of(calls, is_outcome)) commit_node(node, disk);
}

void when_answerable(const Node& node, Disk& disk, std::span<const Call> calls, Disk::Done done) {
  if (std::ranges::any_of(calls, is_outcome))
    return disk.after(Durability::synced, std::move(done));
  if (node.spooled() || std::ranges::none_of(calls, is_decision)) return done(std::nullopt);
  disk.after(Durability::written, std::move(done));
}

}  // namespace fedbandit
