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

// Where one panel's advice lies in the columns of an AdviceRecord.
struct PanelRecord {
  std::uint32_t expert;  // An index into `experts`.
  std::uint32_t name_size;
  std::uint32_t members;
  std::uint32_t actions;  // How many actions it gave shares of, or 0 if it gave picks.
};

// As much of the advice as a reward needs, panel after panel. That is what was said of the chosen
// action, or with full feedback all that was said.
struct AdviceRecord {
  std::vector<std::uint64_t> experts;  // The fingerprint of each of the model's experts.
  std::vector<PanelRecord> panels;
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
  std::uint64_t ticket = 0;          // The random bits that drew the action.
  std::vector<float> probabilities;  // Of each of the query's actions, for the log.

  Terms terms;
  std::uint64_t ordinal = 0;  // How many decisions its node had made before it.
  std::uint64_t partition = 0;
  std::optional<double> centre;  // The scaled reward that was expected, if any was.
  double envy = 0;               // How much more the cluster earns than was expected here.
  double damping = 0;            // Added to the probability before a gain is divided by it.
  double disagreement = 0;       // S.
  // For the chosen action, or with full feedback for each: what each view gave it, then what their
  // mixture gave it before exploration.
  std::vector<double> support;
  AdviceRecord advice;
};

}  // namespace fedbandit
