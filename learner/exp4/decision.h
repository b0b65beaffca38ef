#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "learner/request/query.h"

namespace fedbandit {

// The settings under which a decision was made, and under which its reward is checked and learnt.
struct Terms {
  std::uint64_t learner_fingerprint = 0;
  double reward_min = 0;
  double reward_max = 1;
  std::optional<double> default_reward;
  bool full_feedback = false;
  bool frozen = false;
};

// Where one group's advice lies in the columns of an AdviceRecord.
struct GroupRecord {
  std::uint32_t expert;  // An index into `experts`.
  std::uint32_t name_size;
  std::uint32_t members;
  std::uint32_t actions;  // How many actions it gave shares of, or 0 if it gave picks.
};

// As much of the advice as a reward needs, group after group. That is what was said of the chosen
// action, or with full feedback all that was said.
struct AdviceRecord {
  std::vector<std::uint64_t> experts;  // The fingerprint of each of the model's experts.
  std::vector<GroupRecord> groups;
  std::string names;
  std::vector<std::uint64_t> agreed;  // A bit for each member that picked the chosen action.
  std::vector<float> shares;
  std::vector<ActionIndex> actions;  // With full feedback: the picks, or the actions shared.
};

// An answer, with all that is needed to learn from its reward however the model changes meanwhile.
// Deciding or decoding into a used one allocates nothing.
struct Decision {
  ActionIndex action = 0;
  double probability = 0;
  std::uint64_t random_bits = 0;     // Those that drew the action.
  std::vector<float> probabilities;  // Of each of the query's actions, for the log.

  Terms terms;
  std::uint64_t ordinal = 0;  // How many decisions its node had made before it.
  std::uint64_t partition = 0;
  // A reward x is learnt as the gain (x - b) / (probability + gamma). The baseline b is the scaled
  // reward that was expected, if any was. gamma is implicit exploration, as in EXP3-IX.
  std::optional<double> reward_baseline;
  double implicit_exploration = 0;
  double baseline_gap = 0;  // By how much the best view's mean reward exceeds b.
  double disagreement = 0;  // S, the sum over the actions of the largest share that each was given.
  // For the chosen action, or with full feedback for each: what each view gave it, then what their
  // mixture gave it before exploration.
  std::vector<double> support;
  AdviceRecord advice;
};

}  // namespace fedbandit
