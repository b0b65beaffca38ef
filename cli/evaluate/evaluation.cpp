#include "cli/evaluate/evaluation.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <numeric>
#include <tuple>

#include "common/base/number_text.h"

namespace fedbandit {
namespace {

constexpr std::size_t kMeanSlots = std::size_t{1} << 16;
// An action's mean starts as if it had earned the overall mean this many times.
constexpr double kPriorEvents = 10;
constexpr double kLargestReward = 1e100;  // Its square times a weight's still sums safely.

}  // namespace

Evaluation::Evaluation(RewardRange range, bool has_proposal, std::size_t most_groups)
    : range_(range), has_proposal_(has_proposal), most_groups_(most_groups), actions_(kMeanSlots) {}

void Evaluation::add(const Review& review) {
  if (std::abs(review.reward) > kLargestReward) {
    throw Error(
        std::format("the reward {} is too large; use a larger unit", number_text(review.reward)));
  }
  ++events_;
  range_ = {std::min(range_.least, review.reward), std::max(range_.most, review.reward)};
  predict(review.query);
  judge_whole_policies(review);
  for (const GroupAdvice& advice : review.advice) judge_advice(advice, review);
  for (const auto& backing : review.event.backings) judge_backing(backing, review);
  for (Mean* mean : {&overall_, &mean_of(review.query.action(review.decision.action))}) {
    mean->count += 1;
    mean->sum += review.reward;
  }
}

double Evaluation::overall_mean() const { return overall_.sum / std::max(overall_.count, 1.0); }

void Evaluation::predict(const Query& query) {
  const double prior = kPriorEvents * overall_mean();
  expected_.resize(query.action_count());
  for (std::size_t i = 0; i < expected_.size(); ++i) {
    const Mean& mean = mean_of(query.action(i));
    expected_[i] = (mean.sum + prior) / (mean.count + kPriorEvents);
  }
}

void Evaluation::judge_whole_policies(const Review& review) {
  const Decision& decision = review.decision;
  const double inverse = importance(decision.probability);
  const double expected = expected_[decision.action];
  logged_.add({1, review.reward, expected, expected});

  const auto actions = static_cast<double>(expected_.size());
  uniform_.add({inverse / actions, review.reward, expected,
                std::accumulate(expected_.begin(), expected_.end(), 0.0) / actions});
  proposed_.add({inverse * decision.probabilities[decision.action], review.reward, expected,
                 std::inner_product(expected_.begin(), expected_.end(),
                                    decision.probabilities.begin(), 0.0)});
}

// Null if there is no room for the group, or if it has been judged on this event already.
template <class NameOf>
Evaluation::JudgedGroup* Evaluation::claim_group(std::string_view name, std::size_t members,
                                                 NameOf name_of_member) {
  const std::uint64_t key = hash(name, members);
  if (groups_.size() >= most_groups_ && !groups_.contains(key)) {
    has_every_expert_ = false;
    return nullptr;
  }
  JudgedGroup& group = groups_[key];
  if (group.last_event == events_) return nullptr;
  group.last_event = events_;
  group.estimators.resize(members);
  while (group.names.size() < members) group.names.push_back(name_of_member(group.names.size()));
  return &group;
}

void Evaluation::judge_advice(const GroupAdvice& advice, const Review& review) {
  const ExpertGroup& group = *advice.group;
  JudgedGroup* const judged =
      claim_group(group.name, group.members, [&](std::size_t i) { return advice.name(i); });
  if (judged == nullptr) return;
  const ActionIndex chosen = review.decision.action;
  const double inverse = importance(review.decision.probability);
  for (std::size_t member = 0; member < group.members; ++member) {
    double expected_of_policy = group.picks.empty() ? 0 : expected_[group.picks[member]];
    for (std::size_t k = 0; k < group.actions.size(); ++k) {
      expected_of_policy += group.shares[k * group.members + member] * expected_[group.actions[k]];
    }
    judged->estimators[member].add({inverse * share_of(group, member, chosen), review.reward,
                                    expected_[chosen], expected_of_policy});
  }
}

// The rest of this expert's advice is unknown, so every action is expected to earn the same.
void Evaluation::judge_backing(const LoggedEvent::Backing& backing, const Review& review) {
  JudgedGroup* const judged =
      claim_group(backing.expert, 1, [&](std::size_t) { return backing.expert; });
  if (judged == nullptr) return;
  judged->estimators.front().add({backing.share * importance(review.decision.probability),
                                  review.reward, overall_mean(), overall_mean()});
}

std::vector<PolicyResult> Evaluation::results() const {
  std::vector<PolicyResult> results{{"logged", "logged", logged_.estimates(range_)},
                                    {"uniform", "uniform", uniform_.estimates(range_)}};
  if (has_proposal_) results.push_back({"proposed", "proposed", proposed_.estimates(range_)});
  const auto first_expert = std::ssize(results);
  for (const auto& [key, group] : groups_) {
    for (std::size_t i = 0; i < group.names.size(); ++i) {
      results.push_back({"expert", group.names[i], group.estimators[i].estimates(range_)});
    }
  }
  std::sort(results.begin() + first_expert, results.end(), [](const auto& a, const auto& b) {
    return std::tie(b.estimates.snips.low, a.name) < std::tie(a.estimates.snips.low, b.name);
  });
  return results;
}

}  // namespace fedbandit
