@0xd92b6c3f7a18e054;
# What nodes and coordinators keep on disk. docs/storage.md gives the keys.

$import "/capnp/c++.capnp".namespace("fedbandit::wire");

using import "merge.capnp".ModelState;
using import "merge.capnp".Numbers;

struct StatisticsPart {
  section @0 :Data;
  name @1 :Data;
  union {
    basis @2 :Numbers;
    cache @3 :Data;
    sum :group {
      size @4 :UInt32;
      cluster @5 :Numbers;
      site @6 :Numbers;
      fresh @7 :Numbers;
    }
  }
}

struct NodeState {
  seenRun @0 :UInt64;
  seenVersion @1 :UInt64;
  restores @2 :List(UInt64);
  origin @3 :UInt64;
  sealed @4 :UInt64;

  run @5 :UInt64;             # The last one, whose records the spool may hold.
  journalStart @6 :UInt64;    # The oldest record kept.
  journalPending @7 :UInt64;  # The oldest decision still remembered.
  journalLearnt @8 :UInt64;   # The statistics hold every record before this, and none after.
  joiners @9 :List(Joiner);
  personalizerModel @10 :Text;  # The coordinator's.
  formerPersonalizerModel @11 :Text;

  struct Joiner {
    model @0 :Text;
    firstSerial @1 :UInt64;
    voidBefore @2 :UInt64;
  }
}

struct LedgerHistory {
  runs @0 :List(Run);
  restores @1 :List(UInt64);

  struct Run {
    id @0 :UInt64;
    version @1 :UInt64;
  }
}

struct Origin {
  id @0 :UInt64;
  owner @1 :Text;
  sequence @2 :UInt64;
  version @3 :UInt64;
}

struct Member {
  key @0 :Text;
  name @1 :Text;
  revoked @2 :Bool;
  lastSeenMs @3 :Int64;
}

struct CheckpointInfo {
  name @0 :Text;
  kind @1 :Kind;
  createdMs @2 :Int64;
  models @3 :List(Text);
  rewards @4 :UInt64;
  lacks @5 :List(Text);  # Nodes that had not merged lately.
  whole @6 :Bool;        # It holds every model that there was.

  enum Kind {
    named @0;
    periodic @1;
    safety @2;
  }
}

struct CheckpointEntry {
  info @0 :CheckpointInfo;
  serial @1 :UInt64;
  files @2 :List(Text);
}

struct Checkpoint {
  info @0 :CheckpointInfo;
  models @1 :List(ModelState);
}
