@0x994c1d20c00e6671;
# A decision as the journal stores it. See learner/exp4/decision.h for what the fields mean.
# Each Data field is a little-endian array, so that it is written and read with one copy.

$import "/capnp/c++.capnp".namespace("fedbandit::wire");

struct Decision {
  action @0 :UInt16;
  probability @1 :Float64;
  randomBits @2 :UInt64;
  probabilities @3 :Data;  # Float32.

  learnerFingerprint @4 :UInt64;
  rewardMin @5 :Float64;
  rewardMax @6 :Float64;
  defaultReward @7 :Float64;  # NaN for "skip".
  fullFeedback @8 :Bool;
  frozen @9 :Bool;

  partition @10 :UInt64;
  rewardBaseline @11 :Float64;  # NaN if there was none.
  baselineGap @12 :Float64;
  implicitExploration @13 :Float64;
  disagreement @14 :Float64;

  # The arrays that only learning reads, end to end in the order of their lengths below.
  columns @15 :Data;
  support @16 :UInt32;  # Float64.
  experts @17 :UInt32;  # UInt64.
  groups @18 :UInt32;   # Four UInt32 each.
  agreed @19 :UInt32;   # UInt64.
  shares @20 :UInt32;   # Float32.
  actions @21 :UInt32;  # UInt16.
  names @22 :UInt32;    # Bytes.

  ordinal @23 :UInt64;
}
