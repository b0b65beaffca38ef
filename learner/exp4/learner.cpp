#include "learner/exp4/learner.h"

#include <algorithm>
#include <cmath>

#include "learner/exp4/record.h"

namespace fedbandit {
namespace {

constexpr std::size_t kMixture = kViews;  // Its place in an action's support.
constexpr std::size_t kSupportWidth = kViews + 1;

std::span<const double> chosen_support(const Decision& decision) {
  const std::size_t row = decision.terms.full_feedback ? decision.action : 0;
  return std::span(decision.support).subspan(row * kSupportWidth, kSupportWidth);
}

// What a view or the mixture gains, given the support and the gain of some actions.
double gain_of(std::size_t column, std::span<const double> support, std::span<const double> gains) {
  double total = 0;
  for (std::size_t i = 0; i < gains.size(); ++i) {
    total += support[i * kSupportWidth + column] * gains[i];
  }
  return total;
}

double log_experts(const AdviceRecord& advice) {
  std::size_t experts = 0;
  for (const GroupRecord& group : advice.groups) experts += group.members;
  return std::log(static_cast<double>(std::max<std::size_t>(experts, 1)));
}

}  // namespace

template <class Visit>
void Learner::for_each_group_state(const Decision& decision, Visit&& visit) {
  for_each_group(decision, [&](const RecordedGroup& group) {
    if (ExpertState* const entry = state_.find_expert(group.expert)) {
      visit(group, entry->open(group.name, group.members));
    }
  });
}

void Learner::count_decision(const Query& query, const Decision& decision) {
  state_.totals.count_decision(query.action(decision.action), decision.disagreement);
  state_.partitions.at(decision.partition).count_decision();
}

void Learner::add(const Query& query, const Decision& decision, const Outcome& change,
                  bool reported) {
  state_.totals.count_outcome(change, reported);
  const bool learns = !decision.terms.frozen && (change.count != 0 || change.reward != 0);
  const std::span<const double> support = chosen_support(decision);
  // Even no change is added to the SNIPS sums, which list an expert from its first advice.
  for_each_group_state(decision, [&](const RecordedGroup& group, GroupState& group_state) {
    group_state.snips().add(group, decision, change);
    if (!learns) return;
    const std::span<double> gains = group_state.weights(decision.partition).gains();
    group.for_each_supporter(decision.action,
                             [gains, gain = change.gain](std::size_t member, double share) {
                               gains[member] += share * gain;
                             });
    gains.back() += support[kMixture] * change.gain;
  });
  if (!learns) return;
  learn_moments(decision, change, support, {&change.view_gain, 1});
  TrainingExample example{query,         decision.action,      change.count,
                          change.reward, decision.probability, decision.random_bits};
  if (reported) example.age = change.count == 0 ? decisions_since(decision) : 0;
  teach(decision, example);
}

std::uint64_t Learner::decisions_since(const Decision& decision) const {
  const std::uint64_t next = decision.ordinal + 1;
  return std::max(state_.totals.own_decisions(), next) - next;
}

void Learner::replace(const Query& query, const Decision& decision, const Outcome& counted,
                      const Feedback& feedback) {
  if (feedback.kind == Feedback::Kind::reward) {
    const Outcome outcome = outcome_of(decision, scale_reward(decision.terms, feedback.reward));
    add(query, decision, outcome - counted, true);
    return;
  }
  if (counted.count != 0) add(query, decision, Outcome{} - counted, false);
  if (feedback.kind == Feedback::Kind::every_reward) {
    spread_rewards(query, decision.terms, feedback, rewards_);
    add_every(query, decision);
  }
}

void Learner::add_every(const Query& query, const Decision& decision) {
  const Outcome outcome = outcome_of(decision, rewards_[decision.action]);
  state_.totals.count_outcome(outcome, true);
  const double mixture = gain_of(kMixture, decision.support, rewards_);
  for_each_group_state(decision, [&](const RecordedGroup& group, GroupState& group_state) {
    group_state.snips().add_every(group, decision, rewards_, scratch_);
    if (decision.terms.frozen) return;
    const std::span<double> gains = group_state.weights(decision.partition).gains();
    group.for_each_share([&](std::size_t member, ActionIndex action, double share) {
      gains[member] += share * rewards_[action];
    });
    gains.back() += mixture;
  });
  if (decision.terms.frozen) return;
  learn_moments(decision, outcome, decision.support, rewards_);
  for (std::size_t action = 0; action < rewards_.size(); ++action) {
    teach(decision, {query, static_cast<ActionIndex>(action), 1, rewards_[action], 1,
                     decision.random_bits, 0});
  }
}

void Learner::learn_moments(const Decision& decision, const Outcome& change,
                            std::span<const double> support, std::span<const double> gains) {
  Partition& partition = state_.partitions.at(decision.partition);
  partition.learn(change, decision.disagreement, log_experts(decision.advice));
  const double mixture = gain_of(kMixture, support, gains);
  partition.credit_views({gain_of(kCluster, support, gains) - mixture,
                          gain_of(kSite, support, gains) - mixture,
                          gain_of(kRecent, support, gains) - mixture});
}

// An expert that was added after the decision never counted it, so it is spared the corrections.
void Learner::teach(const Decision& decision, const TrainingExample& example) {
  for (const std::uint64_t fingerprint : decision.advice.experts) {
    if (ExpertState* const entry = state_.find_expert(fingerprint)) {
      entry->expert().learn(example);
    }
  }
}

}  // namespace fedbandit
