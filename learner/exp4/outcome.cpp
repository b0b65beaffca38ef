#include "learner/exp4/outcome.h"

#include <algorithm>
#include <format>

#include "common/base/error.h"
#include "common/base/number_text.h"

namespace fedbandit {
namespace {

bool in_range(const Terms& terms, double reward) {
  return reward >= terms.reward_min && reward <= terms.reward_max;
}

[[noreturn]] void refuse_reward(const Terms& terms, std::string_view field, double reward) {
  throw Error(std::format(
      "{} is {}, outside reward_range [{}, {}]; send a value within it or widen it", field,
      number_text(reward), number_text(terms.reward_min), number_text(terms.reward_max)));
}

void check_rewards(const Query& query, const Terms& terms, std::span<const ActionValue> rewards) {
  if (!terms.full_feedback) {
    throw Error("rewards needs a model with full_feedback = true; send one reward instead");
  }
  for (const auto& [action, reward] : rewards) {
    if (!query.find_action(hash(action))) {
      throw Error(std::format("rewards names {}, which the decision did not offer; leave it out",
                              quote(action)));
    }
    if (!in_range(terms, reward)) refuse_reward(terms, "the reward of " + quote(action), reward);
  }
}

}  // namespace

double importance(double probability) {
  constexpr double kLeastProbability = 1e-18;  // Rarer than 53 random bits can draw.
  return 1 / std::max(probability, kLeastProbability);
}

double scale_reward(const Terms& terms, double reward) {
  return (reward - terms.reward_min) / (terms.reward_max - terms.reward_min);
}

Outcome outcome_of(const Decision& decision, double scaled_reward) {
  const double excess = scaled_reward - decision.reward_baseline.value_or(scaled_reward);
  const double upside = std::max(excess, 0.0);
  const double weight = importance(decision.probability + decision.implicit_exploration);
  return {.count = 1,
          .reward = scaled_reward,
          .square = scaled_reward * scaled_reward,
          .upside = upside,
          .upside_square = upside * upside,
          .gain = excess * weight,
          .view_gain = (excess - decision.baseline_gap) * weight};
}

Outcome assumed_outcome(const Decision& decision) {
  const Terms& terms = decision.terms;
  if (!terms.default_reward) return {};
  return outcome_of(decision, scale_reward(terms, *terms.default_reward));
}

void check_feedback(const Query& query, const Decision& decision, const Feedback& feedback) {
  if (feedback.kind == Feedback::Kind::every_reward) {
    check_rewards(query, decision.terms, feedback.rewards);
  } else if (feedback.kind == Feedback::Kind::reward &&
             !in_range(decision.terms, feedback.reward)) {
    refuse_reward(decision.terms, "reward", feedback.reward);
  }
}

void spread_rewards(const Query& query, const Terms& terms, const Feedback& feedback,
                    std::vector<double>& rewards) {
  rewards.assign(query.action_count(),
                 scale_reward(terms, terms.default_reward.value_or(terms.reward_min)));
  for (const auto& [action, reward] : feedback.rewards) {
    rewards[*query.find_action(hash(action))] = scale_reward(terms, reward);
  }
}

}  // namespace fedbandit
