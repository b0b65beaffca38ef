#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "cli/evaluate/estimators.h"
#include "cli/logs/log_study.h"

namespace fedbandit {

struct PolicyResult {
  std::string_view kind;  // "logged", "uniform", "proposed" or "expert".
  std::string name;
  OffPolicyEstimates estimates;
};

// Judges every policy on the same events, as they are read.
class Evaluation {
 public:
  // The range grows to hold any reward outside it. Groups past `most_groups` are not judged.
  Evaluation(RewardRange range, bool has_proposal, std::size_t most_groups);

  // Throws Error if a number is too extreme to be summed.
  void add(const Review& review);

  // The logged policy, uniform choice, any proposal, and then the experts, surest to earn first.
  [[nodiscard]] std::vector<PolicyResult> results() const;
  [[nodiscard]] bool has_every_expert() const { return has_every_expert_; }

 private:
  struct Mean {
    double count = 0;
    double sum = 0;
  };
  struct JudgedGroup {
    std::vector<std::string> names;
    std::vector<OffPolicyEstimator> estimators;
    std::uint64_t last_event = 0;
  };

  Mean& mean_of(const Action& action) { return actions_[action.key % actions_.size()]; }
  [[nodiscard]] double overall_mean() const;
  void predict(const Query& query);
  void judge_whole_policies(const Review& review);
  void judge_advice(const GroupAdvice& advice, const Review& review);
  void judge_backing(const LoggedEvent::Backing& backing, const Review& review);
  template <class NameOf>
  JudgedGroup* claim_group(std::string_view name, std::size_t members, NameOf name_of_member);

  RewardRange range_;
  bool has_proposal_;
  std::size_t most_groups_;
  bool has_every_expert_ = true;
  std::uint64_t events_ = 0;

  // The model of the rewards: each action's mean so far. Rare collisions only blur it.
  Mean overall_;
  std::vector<Mean> actions_;
  std::vector<double> expected_;  // For each of the present event's actions.

  OffPolicyEstimator logged_;
  OffPolicyEstimator uniform_;
  OffPolicyEstimator proposed_;
  boost::unordered_flat_map<std::uint64_t, JudgedGroup> groups_;
};

}  // namespace fedbandit
