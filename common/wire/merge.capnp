@0xc4f0e7a2815b6d39;
# The exchange between a node and the coordinator. learner/merge/merge.h says what the fields mean.

$import "/capnp/c++.capnp".namespace("fedbandit::wire");

using Numbers = Data;  # Little-endian 64-bit floats, which are copied in one step.

struct Block {
  name @0 :Data;
  size @1 :UInt32;
  values @2 :Numbers;
}

struct Section {
  name @0 :Data;
  basis @1 :Numbers;
  blocks @2 :List(Block);
}

struct ModelSource {
  name @0 :Text;
  toml @1 :Text;
  files @2 :List(File);

  struct File {
    name @0 :Text;
    content @1 :Data;
  }
}

struct ModelState {
  name @0 :Text;
  epoch @1 :UInt64;
  source @2 :ModelSource;
  statistics @3 :List(Section);
}

struct Delta {
  origin @0 :UInt64;
  sequence @1 :UInt64;
  models @2 :List(ModelState);
}

struct MergeRequest {
  exchange @0 :UInt64;
  seenRun @1 :UInt64;
  seenVersion @2 :UInt64;
  decisions @3 :UInt64;
  introduction @4 :Introduction;
  deltas @5 :List(Delta);
  format @6 :UInt32 = 1;  # Every format keeps this field, `exchange` and `introduction`.

  struct Introduction {
    format @0 :UInt32;  # Where release 0.1 looks for it.
    name @1 :Text;
    restores @2 :List(UInt64);
  }
}

struct MergeReply {
  exchange @0 :UInt64;
  verdict @1 :Verdict;
  reason @2 :Text;
  run @3 :UInt64;
  version @4 :UInt64;
  catalogue @5 :Catalogue;
  models @6 :List(ModelState);
  intervalMs @7 :UInt64;
  busyNodes @8 :UInt32;
  startsOver @9 :Bool;
  personalizerModel @10 :Text;
  format @11 :UInt32 = 1;  # Every format keeps this field.

  enum Verdict {
    merged @0;
    estranged @1;
    refused @2;
  }

  struct Catalogue {
    models @0 :List(Text);
    restores @1 :List(UInt64);
  }
}
